"""`browse` in a real browser."""

import os
import select
import shutil
import socket

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browsing import HOSTILE, browsing

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# Playwright adds --no-sandbox by itself, unless it is asked for the sandbox.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")


@pytest.fixture(scope="module")
def browser(lived):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=FLAGS, env=lived.env, chromium_sandbox=os.geteuid() != 0
        )


@pytest.fixture
def page(browser, site):
    """The console must stay silent: it names whatever the policy had to block."""
    page, complaints = browser.new_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    expect.set_options(timeout=30_000)
    page.goto(site.address)
    yield page
    page.close()
    assert not complaints


def test_from_a_fact_to_the_message_that_it_quotes(page):
    page.get_by_role("link", name="Long-term").click()
    page.get_by_text("flour supplier is Molino Rossi").click()
    evidence = page.get_by_role("complementary", name="Evidence")
    expect(evidence.locator("mark")).to_contain_text("flour supplier is Molino Rossi")
    expect(evidence.locator("del")).to_have_text("Hofer Mill.")
    evidence.get_by_role("link", name="The van was late").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Transcript")
    expect(page.locator("#here")).to_contain_text("Mara")


def test_search_by_keyboard(page):
    for _ in ("skip", "home", "search"):
        page.keyboard.press("Tab")
    page.keyboard.type("wood-fired ovens\n")
    expect(page.locator("mark").first).to_have_text("oven")
    page.get_by_role("button", name="Search").press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("complementary", name="Evidence")).to_contain_text("electric")


def test_travel_in_time_and_back(page):
    page.get_by_label("As it stood on").fill("2024-04-01")
    page.get_by_role("button", name="Go").click()
    expect(page.get_by_role("status")).to_contain_text("1 March 2024")
    page.get_by_role("link", name="Long-term").click()
    expect(page.locator(".fact .prose")).to_have_text(["The oven is electric."])
    page.get_by_role("link", name="Back to now").click()
    expect(page.locator(".fact").first).to_contain_text("wood-fired")


def test_a_phone_needs_no_sideways_scrolling_and_follows_the_theme(page, site):
    page.set_viewport_size({"width": 390, "height": 800})
    for view in ("", "memory", "change/HEAD", "tasks", "search?q=flour", "briefing", "health"):
        page.goto(site.address + view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, view
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).not_to_have_css("background-color", light)


def test_stored_text_does_nothing(page, memory):
    with socket.create_server(("127.0.0.1", 0)) as listener, browsing(memory) as site:
        memory.run("note", HOSTILE.replace("@PORT@", str(listener.getsockname()[1])))
        page.goto(site.address + "day/today")
        expect(page.locator(".prose")).to_contain_text("<script>")
        expect(page.locator(".prose").locator("a, img, script, meta")).to_have_count(0)
        assert page.title() != "ran"
        assert select.select([listener], [], [], 0)[0] == []
