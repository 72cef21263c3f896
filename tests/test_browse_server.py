"""Who may reach `browse`, and what it serves."""

import re
import signal
import socket

import pytest

from tests.browsing import browsing
from tests.machine import Machine


@pytest.fixture(scope="module")
def noted(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("noted"))
    machine.init()
    machine.run("remember", "The oven is electric.")
    for path in (".env", "notes.md", "memory/.hidden/a.md", "memory/a.json", "../outside.md"):
        machine.write(path, "KEPT=out\n")
    (machine.root / "memory/link.md").symlink_to(machine.home / "outside.md")
    (machine.root / "memory/folder").symlink_to(machine.home)
    machine.git("add", "--force", "notes.md", "memory/a.json")
    machine.git("commit", "-m", "Add other files")
    return machine


@pytest.fixture(scope="module")
def site(noted):
    with browsing(noted) as site:
        yield site


def test_the_first_line_is_a_loopback_address_with_a_new_token(noted, site):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{32}/", site.address)
    with browsing(noted) as other:
        site.get(other.base, 403)
        other.process.send_signal(signal.SIGINT)
        assert other.process.wait(30) == 0
        assert other.base not in other.process.stderr.read()


@pytest.mark.parametrize("path", ["/", "/memory", "/style.css", "/icon.svg", "/%C3%A9/", "//"])
def test_nothing_is_served_without_the_token(site, path):
    assert site.base not in str(site.get(path, 403))


@pytest.mark.parametrize("host", ["example.com:@", "127.0.0.1.example.com:@", "127.0.0.1:1", ""])
def test_a_foreign_host_is_refused(site, host):
    site.get("memory", 403, Host=host.replace("@", str(site.port)))
    site.get("memory", Host=f"localhost:{site.port}")


@pytest.mark.parametrize("path", ["", "style.css", "elsewhere", "/"])
def test_the_token_stays_out_of_cookies_referrers_and_caches(site, path):
    headers = site.get(path, None).headers
    assert "Set-Cookie" not in headers
    assert (headers["Referrer-Policy"], headers["Cache-Control"]) == ("no-referrer", "no-store")
    assert headers["Content-Security-Policy"].startswith("default-src 'none'; ")


@pytest.mark.parametrize(
    "path",
    [
        *(".env", ".git/config", "notes.md", "memory/.hidden/a.md", "memory/a.json"),
        *("../outside.md", "memory/../notes.md", "memory/%2e%2e/notes.md", "memory/a%00.md"),
        *("memory/link.md", "memory/folder/outside.md", f"memory/{'a' * 300}.md"),
    ],
)
def test_only_memory_files_are_served(site, path):
    for query in ("", "?at=HEAD"):
        assert "KEPT" not in site.get(f"file/{path}{query}", 404).text
    assert "KEPT" not in site.get(f"change/HEAD?file={path}").text


def test_it_only_reads(site):
    site.get("memory", 405, method="POST")


def test_idle_connections_hold_nobody_up(site):
    address = ("127.0.0.1", site.port)
    with socket.create_connection(address), socket.create_connection(address) as half:
        half.sendall(b"GET / HT")
        assert "oven" in site.get("memory").text


def test_the_port_can_be_chosen_and_a_busy_one_is_named(noted):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in noted.run("browse", "--port", port, status=1).stderr
    with browsing(noted, "--port", port, "--no-open") as site:
        assert site.port == port


def test_the_browser_gets_an_address_that_works_once(noted):
    browser = noted.home / "bin/browser"
    browser.write_text('#!/bin/sh\necho "$1"\n')
    browser.chmod(0o755)
    with browsing(noted, "--port", 0, env={"BROWSER": str(browser)}) as site:
        ticket = site.process.stdout.readline().strip().partition(str(site.port))[2]
        assert site.get(ticket, 303).headers["Location"] == site.address
        site.get(ticket, 403)
    with browsing(noted, env={"BROWSER": str(browser)}) as site:
        site.get()
        site.process.terminate()
        assert site.process.stdout.read() == ""
