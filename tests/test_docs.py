"""The manual and the help say what the program does."""

import re
import shlex
from pathlib import Path

import pytest

from docs import generate
from tests.agent_files import claude_session
from tests.machine import minutes_ago

PROJECT = Path(__file__).parents[1]
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]


def shell_lines(page):
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", page.read_text(encoding="utf-8"))
    lines = (re.sub(r" -C \S+", "", line) for block in blocks for line in block.splitlines())
    return [shlex.split(line, comments=True) for line in lines if line.startswith("gitmem ")]


@pytest.mark.parametrize("path", generate.FILES)
def test_generated_files_have_not_drifted(path):
    assert (PROJECT / path).read_text(encoding="utf-8") == generate.FILES[path](), "Run: make docs"


def test_every_help_has_an_example():
    helps = {context.command_path: each.get_help(context) for each, context in generate.commands()}
    assert len(helps) > 50
    assert [name for name, text in helps.items() if "Example: " not in text] == []


@pytest.mark.parametrize("group", ["", "source", "channel", "config", "task", "topic", "remote"])
def test_no_command_is_described_in_half_a_sentence(machine, group):
    listed = machine.out(*group.split(), "--help", env={"COLUMNS": "80"}).partition("Commands:")[2]
    assert listed
    assert "..." not in listed


def test_the_readmes_commands_work_in_an_empty_home(machine):
    claude_session(machine.home / ".claude", [(minutes_ago(5), "user", "Price the rye at 3.40.")])
    printed = {words[1]: machine.out(*words[1:]) for words in shell_lines(PAGES[0])}
    assert "rye at 3.40" in printed["bootstrap"]
    assert all("Tuesdays" in printed[name] for name in ("search", "why", "log", "blame"))
    assert "capture" in (machine.home / "crontab").read_text()
    assert not (machine.root / "memory/topics/garden.md").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual_names_only_commands_options_and_files_that_exist(page):
    known = {context.command_path: command for command, context in generate.commands()}
    for words in shell_lines(page):
        command = known.get(" ".join(words[:3])) or known[" ".join(words[:2])]
        options = {name for parameter in command.params for name in parameter.opts}
        assert {word for word in words if re.fullmatch(r"--[\w-]+", word)} <= options, words
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize(
    ("typed", "offered"), [("gitmem boo", "bootstrap"), ("gitmem topic su", "summarize")]
)
def test_shell_completion(machine, typed, offered):
    words = {"COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert machine.out(env={"_GITMEM_COMPLETE": "complete_bash", **words}).split() == [offered]


def test_the_demo_touches_nothing(machine):
    before = sorted(machine.home.rglob("*"))
    shown = machine.out("demo")
    assert "$ gitmem log" in shown and "Molino Rossi" in shown and "</gitmem-briefing>" in shown
    assert sorted(machine.home.rglob("*")) == before
