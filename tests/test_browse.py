"""What the views of `browse` show."""

import re
import shlex
from datetime import UTC, datetime, timedelta
from html import unescape
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem import tokens
from gitmem.web.links import Links
from gitmem.web.markup import compared, markup
from tests.browsing import HOSTILE, browsing, live_a_while
from tests.machine import fake_token


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).date()


def test_every_link_leads_somewhere_and_nothing_is_changed(lived, site):
    head = lived.head()
    pages = site.crawl()
    views = {re.split("[/?]", link.removeprefix(site.base))[0] for link in pages}
    assert views >= {"", "day", "change", "memory", "file", "tasks", "topics", "briefing", "health"}
    assert not any("<!-- gitmem" in page.text for page in pages.values())
    assert lived.head() == head
    lived.assert_clean()


def test_a_capture_is_on_the_day_that_it_captured(site):
    assert f"<title>{days_ago(3)}: 1 change</title>" in site.get().html
    assert "Hofer Mill" in site.get(f"day/{days_ago(3)}").text


@pytest.mark.parametrize(
    ("query", "shown", "hidden"),
    [
        ("channel=crew", "1 message in crew", "Hofer"),
        ("kind=topic", "sourdough", "kraft"),
        ("actor=Pip", "kraft", "sourdough"),
        ("until=2024-12-31", "Write MEMORY.md", "kraft"),
    ],
)
def test_the_timeline_is_filtered(site, query, shown, hidden):
    text = site.get(f"?{query}").text
    assert shown in text
    assert hidden not in text


def test_an_adopted_folder_has_its_days_in_the_calendar(machine):
    for back in (5, 40):
        machine.write(f"memory/{days_ago(back)}.md", "# Notes\n\n1. First\n2. Second\n")
    machine.init()
    with browsing(machine) as site:
        assert site.get().links(f"day/{days_ago(40)}")
        assert '<ol start="2">' in site.get(f"day/{days_ago(5)}").html


def test_facts_have_their_age_and_author(site):
    text = " ".join(site.get("memory").text.split())
    assert re.search(r"\d years agoOwner The oven is wood-fired", text)
    assert re.search(r"(?i)2 days agogitmem \(built-in\) our flour supplier is Molino", text)


def test_an_entry_leads_to_its_transcript_and_a_pointer_to_its_log(site):
    (link,) = site.get(f"day/{days_ago(2)}").links(".txt?id=")
    assert re.search(r'(?s)id="here".*Molino Rossi', site.get(link).html)
    (link,) = site.get(f"day/{days_ago(1)}").links("channel_log")
    assert site.get(link).links(".txt?id=")


def test_a_distillation_is_a_diff_with_a_command_that_undoes_it(machine):
    live_a_while(machine)
    commit = machine.json("log", "--kind", "distill")[0]["commit"]
    with browsing(machine) as site:
        html = site.get(f"change/{commit}").html
        assert "<del>Hofer Mill." in html
        assert "<ins>Molino Rossi." in html
        machine.run(*shlex.split(re.search(r'class="command">gitmem ([^<]*)', html)[1]))
        assert "Hofer Mill" in site.get("memory").text


def test_the_first_commit_offers_no_undo(lived, site):
    text = site.get(f"change/{lived.git('rev-list', '--max-parents=0', 'HEAD')}").text
    assert "cannot be undone" in text
    assert "gitmem undo" not in text


@pytest.mark.parametrize("channel", ["", "bakery", "crew", "never-seen"])
def test_the_briefing_is_the_one_that_the_channel_gets(lived, site, channel):
    reply = site.get(f"briefing?channel={channel}&at={lived.head()}")
    shown = unescape(re.search(r"(?s)<pre>(.*)</pre>", reply.html)[1])
    options = ["--channel", channel] if channel else []
    assert shown == lived.out("bootstrap", "--at", lived.head(), *options)
    assert f"{tokens.count(shown)} tokens" in reply.text
    assert ("Molino" in shown) == (channel in ("", "bakery"))


def test_health_has_every_check_of_status(lived, site):
    names = re.findall("<dt>(.*)</dt>", site.get("health").html)
    assert sorted(names) == sorted(check["name"] for check in lived.json("status", status=None))


@pytest.mark.parametrize(
    ("view", "now"),
    [
        ("", "kraft"),
        ("memory", "wood-fired"),
        ("tasks", "kraft"),
        ("tasks", "Waiting for the backup"),
        ("topics", "sourdough"),
        ("search", "wood-fired"),
        ("briefing", "wood-fired"),
    ],
)
def test_every_view_goes_back_in_time(site, view, now):
    assert now in site.get(f"{view}?q=oven").text
    assert now not in site.get(f"{view}?q=oven&at=2024-04-01").text


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("memory?at=soonish", 400, "Cannot read"),
        ("memory?at=2001-01-01", 404, "history begins after"),
        ("day/0001-01-02", 400, "0001-01-02"),
        ("change/nothing", 404, "no commit"),
        ("file/MEMORY.md?page=x", 400, "whole number"),
        ("file/memory/missing.md", 404, "does not exist"),
        ("briefing?budget=1", 400, "budget"),
        ("search?q=oven&kind=dreams", 400, "not a kind"),
        ("elsewhere", 404, "no such page"),
    ],
)
def test_a_wrong_address_names_the_cause(site, path, status, cause):
    assert cause in site.get(path, status).text


def test_an_empty_memory_shows_how_to_begin(memory):
    with browsing(memory) as site:
        assert "gitmem capture" in site.get().text
        assert "gitmem remember" in site.get("memory").text
        site.crawl()


def test_files_and_settings_may_change_while_it_runs(memory):
    memory.run("remember", "The oven is electric.")
    with browsing(memory) as site:
        (link,) = site.get("memory").links("why=")
        memory.write("MEMORY.md", "- A new first line.\n" + memory.read("MEMORY.md"))
        assert "not committed" in site.get("memory").text
        assert re.search(r'claim"[^>]*><p>The oven', site.get(link).html)
        memory.run("config", "set", "budget", "1234")
        assert "of 1,234" in site.get("briefing").text
        memory.write("memory/pending_tasks.json", "{")
        assert "cannot be read" in site.get("tasks").text


def test_nothing_that_the_server_has_kept_outlives_a_forget(memory):
    memory.run("remember", "The safe is behind the painting.")
    memory.run("topic", "add", "house", "Moved the painting to the hall.")
    earlier, today = memory.head(), datetime.now(UTC).date()
    views = ("memory?", "briefing?", "search?q=safe+hall&", "file/memory/topics/house.md?")
    with browsing(memory) as site:

        def pages(*moments):
            return [site.get(f"{view}at={at}", None).text for view in views for at in moments]

        assert all("painting" in page for page in pages("", "HEAD", today, earlier))
        memory.run("forget", "painting", "--yes")
        assert not any("painting" in page for page in pages("", "HEAD", today, earlier))


def test_a_huge_transcript_is_paged_and_nothing_is_left_out(memory):
    said = [f"Message {number}." for number in range(450)] + ["word " * 50_000 + "The end."]
    records = (
        f"09:00:00 +0000 [user] | shop | {n:016x}\n{text}\n---\n" for n, text in enumerate(said)
    )
    memory.write("memory/transcripts/2026-03-02.txt", "".join(records))
    path = "file/memory/transcripts/2026-03-02.txt"
    with browsing(memory) as site:
        last = int(re.search(r"Page 1 of (\d+)", site.get(path).text)[1])
        pages = [site.get(f"{path}?page={number + 1}").html for number in range(last)]
        assert "Page 2 of" in site.get(f"{path}?id={300:016x}").text
    assert max(map(len, pages)) < 150_000
    assert "".join(re.findall(r'verbatim" dir="auto">([^<]*)', "".join(pages))) == "".join(said)


def test_no_view_shows_a_secret_or_obeys_stored_text(memory):
    hostile, secret = HOSTILE.replace("@PORT@", "1"), fake_token()
    name = "<i>\"'&"
    memory.say(f"Remember that {hostile}", str(days_ago(1)), speaker=name, channel=name)
    memory.run("capture")
    for command in (["remember"], ["task", "add"], ["context", "blocked"], ["topic", "add", "x"]):
        memory.run(*command, hostile, "--actor", name)
    memory.write(f"memory/{secret}.md", "A page.\n")
    memory.write("memory/a #?%&'.md", f"# {hostile}\n\n{hostile}\n\nThe token is {secret}\n")
    with browsing(memory) as site:
        pages = [*site.crawl().values(), site.get(f"search?q={quote(hostile)}")]
        pages.append(site.get(f"?actor={quote(name)}&until={quote(name)}", 400))
        assert secret not in site.get(f"?at={secret}", 400).text
    assert sum("[REDACTED" in page.text for page in pages) > 1
    for page in pages:
        assert secret not in page.html
        assert not re.search(r'<(script|i>|img src=x|meta http)|(href|src)="(java|http)', page.html)


PIECES = ["<b>", "[a](", "![a](", "javascript:x", "//host", "data:,", ")", "<", ">", '"', "&#106;"]
PIECES += ["\n", "`", "```", "*", "> ", "- ", "[a]: ", "[a]", "|", "../", "x.md", " ", "https://a/"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
HARMLESS = (
    r"</?(p|em|strong|del|ins|code|pre|ul|ol|li|blockquote|[bh]r /|a|t\w+)>|<code class=[^<>]*>"
)


@given(TEXTS)
def test_markdown_makes_only_harmless_tags(text):
    html = markup(Links("/token/", "", {}), text, "memory/note.md")
    links = r'<a href="(/token/file/[^"<>]*|https://[^"<>]*" rel="noreferrer)">'
    assert "<" not in re.sub(f"{HARMLESS}|{links}", "", html)


@given(TEXTS, TEXTS)
def test_a_comparison_keeps_both_texts(old, new):
    assert [unescape(re.sub("</?(ins|del)>", "", side)) for side in compared(old, new)] == [
        old,
        new,
    ]


@pytest.mark.parametrize("piece", ["> ", "- ", "[", "*a ", "![[", "1. "])
def test_deeply_nested_markdown_is_shown(piece):
    assert "end" in markup(Links("/", "", {}), piece * 2_000 + "end")
