"""Name the project that a folder belongs to, the same way on every machine."""

import os
from functools import cache


@cache
def project_name(folder: str) -> str:
    """The remote of the folder's repository, else that repository's path, else the folder."""
    if "\0" in folder or not (os.path.isabs(folder) or os.path.isdir(folder)):
        return folder  # recorded on another kind of system
    folder = os.path.realpath(folder)
    root = folder
    while not (git_dir := _git_dir(root)):
        if (parent := os.path.dirname(root)) == root:
            return folder
        root = parent
    if common := _read(git_dir, "commondir"):  # a worktree
        git_dir = os.path.realpath(os.path.join(git_dir, common))
        root = os.path.dirname(git_dir) if os.path.basename(git_dir) == ".git" else git_dir
    return remote_name(_remote_url(_read(git_dir, "config"))) or root


def _git_dir(root: str) -> str:
    link = _read(root, ".git").removeprefix("gitdir:").strip()
    path = os.path.join(root, link or ".git")
    return path if os.path.isfile(os.path.join(path, "HEAD")) else ""


def _read(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), encoding="utf-8-sig", errors="replace") as file:
            return file.read().strip()
    except OSError:
        return ""


def _remote_url(config: str) -> str:
    """The URL of `origin`, else of the first remote."""
    urls: dict[str, str] = {}
    remote = ""
    for line in map(str.strip, config.splitlines()):
        if line.startswith("["):
            header, _, line = line[1:].partition("]")
            section, _, name = header.partition(" ")
            remote = name.strip(' "') if section.lower() == "remote" else ""
        key, _, value = line.partition("=")
        if remote and key.strip().lower() == "url":
            urls.setdefault(remote, value.split(" #")[0].split(" ;")[0].strip(' \t"'))
    return urls.get("origin") or next(iter(urls.values()), "")


def remote_name(url: str) -> str:
    """`host/path`, without credentials or port. Empty for a remote on this machine."""
    scheme, is_url, rest = url.partition("://")
    if is_url:
        host, _, path = rest.rpartition("@")[2].partition("/")
        host = host.partition(":")[0]
    else:
        host, _, path = url.rpartition("@")[2].partition(":")
    if scheme == "file" or len(host) < 2 or "/" in host or not path:
        return ""
    path = path.partition("?")[0].strip("/").removesuffix(".git")
    return f"{host}/{path}".lower()
