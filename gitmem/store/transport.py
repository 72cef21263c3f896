"""Talk to a remote through git, so that keys and credential helpers work. Nothing prompts."""

import os
import re
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from gitmem.errors import GitmemError, UsageError
from gitmem.store.git import Git, GitError

Exposure = Literal["private", "public", "unknown"]

_FORGES = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "git.sr.ht", "gitea.com")
_SCHEMES = ("https", "http", "ssh", "git+ssh", "git", "file")
_SSH = re.compile(
    r"(?i)(?:git\+)?ssh://(?:[^/]*@)?([^/:]+)(?::\d+)?/(.*)|(?:[^/]*@)?([^/:]{2,}):(.*)"
)
_PROGRESS = re.compile(r"(?m)^(?:hint:|(?:remote: )?(?:\w+ (?:objects|deltas)|Total|Delta)\b).*")
_FETCH = (
    "--progress",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-auto-gc",
    "--no-recurse-submodules",
    "--refmap=",
)
_SILENT = {"SSH_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}


class Outpaced(GitmemError):
    """Somebody else pushed first."""


def checked(typed: str) -> str:
    """The address to store. A folder's is made absolute."""
    url = typed.strip()
    scheme, has_scheme, rest = url.partition("://")
    is_odd = not url.isprintable() or url[:1] in "-" or re.match(r"[\w+.-]+::", url)
    if is_odd or (has_scheme and scheme.lower() not in _SCHEMES):
        raise UsageError("A remote is an ssh or https address, or the folder of a bare repository.")
    if has_scheme and re.match(r"[^/@]*:(?!\d+/)[^@]*[/?#].*@", rest):
        raise UsageError("In a password, write / as %2F, ? as %3F and # as %23.")
    if has_scheme:
        return f"{scheme.lower()}://{rest}"
    return url if _SSH.fullmatch(url) else os.path.abspath(os.path.expanduser(url))


def shown(url: str) -> str:
    """Without the login, since a token may stand in place of the user's name."""
    if url.startswith("http"):
        return re.sub(r"(?<=://)[^/]*@", "", url, count=1)
    return re.sub(r":[^/@]+@", "@", url)


class Transport:
    def __init__(self, git: Git, url: str, patience: int) -> None:
        self._git, self._url, self._patience = git, url, patience

    @property
    def folder(self) -> Path | None:
        path = Path(self._url.removeprefix("file://"))
        return path if path.is_absolute() else None

    def refs(self) -> dict[str, str]:
        """The remote's branches and tags, each with its id; HEAD with the name of its branch."""
        listed = self._run("ls-remote", "--symref", "--", self._url, "HEAD", "heads/*", "tags/*")
        pairs = (line.removeprefix("ref: ").split("\t") for line in reversed(listed.splitlines()))
        return {name: value for value, name in pairs}

    def fetch(self, branch: str, into: str) -> str | None:
        """None if the remote has no such branch."""
        try:
            self._run("fetch", *_FETCH, "--", self._url, f"+{branch}:{into}")
        except GitmemError as error:
            if "couldn't find remote ref" not in str(error):
                raise
            return None
        return self._git.resolve(into)

    def push(self, commit: str, branch: str, expected: str | None, rewrites: bool) -> None:
        """A rewrite holds a lease: it fails unless the branch is still at `expected`."""
        options = ["--progress", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"]
        options += [f"--force-with-lease={branch}:{expected}"] if rewrites else []
        try:
            self._run("push", *options, "--", self._url, f"{commit}:{branch}")
        except GitmemError as error:
            if self.refs().get(branch) != expected:
                raise Outpaced(str(error)) from None
            raise

    def exposure(self) -> Exposure:
        """Whether a stranger could read it, found by asking without any credential."""
        url = self._resolved(self._url)
        if url.startswith("file://") or os.path.isabs(url):
            return "private"
        if url.startswith("git://"):
            return "public"
        if twin := _https_twin(self._url) or _https_twin(url):
            url = resolved if (resolved := self._resolved(twin)).startswith("http") else twin
        if not re.match("https?://", url):
            return "unknown"
        return _ask_anonymously(shown(url), self._patience)

    def _resolved(self, url: str) -> str:
        return self._git.text("ls-remote", "--get-url", "--", url)

    def _run(self, command: str, *args: str) -> str:
        # Without the check, a fetched tree could name `..` or `.git`.
        options = ("-c", "fetch.fsckObjects=true", "-c", "fetch.fsck.zeroPaddedFilemode=ignore")
        try:
            output = self._git.run(
                *options, command, *args, env=_SILENT, timeout=self._patience, remote=self.folder
            )
        except GitError as error:
            verb = "push to" if command == "push" else "read"
            raise GitmemError(f"Cannot {verb} {shown(self._url)}: {self._cause(error)}") from None
        return output.decode(errors="replace")

    def _cause(self, error: GitError) -> str:
        """What git and the remote said, without progress lines and logins."""
        rejections = re.findall(r"(?m)^!\t.*\t(.*)", error.stdout)
        said = "\n".join([error.stderr, *rejections]).replace("\r", "\n")
        said = " ".join(_PROGRESS.sub("", said).split())
        said = re.sub(r"(?<=\w) (?=fatal: |error: )", ". ", said)
        said = re.sub(r"(?<=://)[^/\s]*@", "", said.replace(self._url, shown(self._url)))
        for password in re.findall(r"://[^/:]*:([^/]+)@", self._url):
            said = said.replace(password, "…").replace(unquote(password), "…")
        return said[-600:]


def _https_twin(url: str) -> str | None:
    """Of an ssh address on a known forge."""
    if re.match("https?://", url) or not (found := _SSH.fullmatch(url)):
        return None
    host, path = (part for part in found.groups() if part is not None)
    forge = re.sub(r"^\w*ssh\.", "", host.lower())
    return f"https://{forge}/{path.lstrip('/')}" if forge in _FORGES else None


def _ask_anonymously(url: str, patience: int) -> Exposure:
    """Not through git, which would bring .netrc, stored headers and certificates along."""
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import Request, urlopen

    address = f"{url.rstrip('/')}/info/refs?service=git-upload-pack"
    try:
        with urlopen(Request(address, headers={"User-Agent": "git/2"}), timeout=patience) as reply:
            return "unknown" if reply.headers.get_content_type() == "text/html" else "public"
    except HTTPError as error:
        error.close()
        return "private" if error.code in (401, 404) else "unknown"
    except (OSError, HTTPException, ValueError):
        return "unknown"
