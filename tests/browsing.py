"""A running `gitmem browse`, and a memory with a history to look at."""

import re
from contextlib import closing, contextmanager
from html import unescape
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.machine import minutes_ago

HOSTILE = (
    "<script>document.title='ran'</script> <img src=x onerror=\"document.title='ran'\"> "
    "[press](javascript:document.title='ran') ![pixel](http://127.0.0.1:@PORT@/pixel.png) "
    "<meta http-equiv=refresh content='0;url=http://127.0.0.1:@PORT@/'>"
)


class Reply(NamedTuple):
    status: int
    headers: dict
    html: str

    @property
    def text(self):
        return unescape(re.sub(r"<[^>]*>", "", self.html))

    def links(self, holding=""):
        found = map(unescape, re.findall(r'<a [^>]*?href="([^"]*)"', self.html))
        return [link for link in found if holding in link]


class Site:
    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().rstrip("\n")
        assert self.address, process.stderr.read()
        self.port, self.base = urlsplit(self.address).port, urlsplit(self.address).path

    def get(self, path="", status=200, method="GET", **headers):
        """A path that starts with a slash is sent as it is; any other gets the token."""
        target = path if path.startswith("/") else self.base + path
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=45)) as connection:
            connection.request(method, target.partition("#")[0], headers=headers)
            response = connection.getresponse()
            reply = Reply(response.status, dict(response.headers), response.read().decode())
        assert status in (None, reply.status), f"{reply.status} for {path}: {reply.text}"
        return reply

    def crawl(self):
        """Every page that links lead to, apart from the endless days before and after."""
        pages, waiting = {}, [self.base]
        for link in waiting:
            if link not in pages:
                pages[link] = reply = self.get(link)
                if "no notes for this day" not in reply.html and "at=" not in link:
                    waiting += (each.partition("#")[0] for each in reply.links(self.base))
        return pages


@contextmanager
def browsing(machine, *args, env=None):
    with machine.start("browse", *(args or ["--no-open"]), env=env) as process:
        try:
            yield Site(process)
        finally:
            process.terminate()


def commit_on(machine, day, path, text):
    machine.write(path, text)
    machine.git("add", path)
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T12:00:00Z")
    machine.git("commit", "-m", f"Write {path}", env=dates)


def live_a_while(machine):
    """A fact from 2024, two conversations that were distilled, a group, a task and a topic."""
    machine.root.mkdir()
    machine.git("init")
    commit_on(machine, "2024-03-01", "MEMORY.md", "# Memory\n\n## Shop\n- The oven is electric.\n")
    commit_on(
        machine, "2024-06-01", "MEMORY.md", "# Memory\n\n## Shop\n- The oven is wood-fired.\n"
    )
    machine.init()
    for days, supplier in ((3, "Hofer Mill"), (2, "Molino Rossi")):
        when = minutes_ago(days * 1440)
        said = f"The van was late. Remember that our flour supplier is {supplier}."
        machine.say(said, when, speaker="Mara", channel="bakery")
        machine.run("capture")
        machine.run("distill")
    machine.say("Our stall moves to pitch 12.", minutes_ago(1440), channel="crew", shared=True)
    machine.run("capture")
    machine.run("task", "add", "Order kraft boxes", "--actor", "Pip")
    machine.run("context", "blocked", "Waiting for the backup")
    machine.run("topic", "add", "sourdough", "It holds its shape overnight.")
    return machine
