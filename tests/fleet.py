"""Machines that share a remote. Pytest loads this as a plugin too: PYTEST_DONT_REWRITE"""

import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.machine import Machine


def bare_repository(machine, path):
    machine.git("init", "--bare", path, cwd=machine.home)
    return path


def clone_of(url, folder):
    machine = Machine(folder)
    machine.chat.touch()
    machine.said = 1000 * (1 + sum(Path(folder).name.encode()))
    machine.run("clone", url, machine.root, "--source", f"jsonl:{machine.chat}")
    return machine


@pytest.fixture
def remote(memory, tmp_path):
    """The bare repository that `memory` has pushed to."""
    path = bare_repository(memory, tmp_path / "remote.git")
    memory.run("remote", "set", path)
    memory.run("push")
    return path


@pytest.fixture
def other(remote, tmp_path):
    return clone_of(remote, tmp_path / "other")


@contextmanager
def offline(remote):
    """While it lasts, no machine reaches the remote."""
    away = remote.rename(remote.with_suffix(".away"))
    try:
        yield
    finally:
        away.rename(remote)


def sync_all(*machines):
    for machine in (*machines, *machines[:-1]):
        machine.run("sync")
    assert len({machine.head() for machine in machines}) == 1
    for machine in machines:
        machine.assert_clean()


def all_bytes(folder):
    """Every object of the repository, reachable or not, and every file with its name."""
    command = ["git", "cat-file", "--batch-all-objects", "--batch"]
    objects = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    files = (path for path in folder.rglob("*") if path.is_file())
    named = b"".join(bytes(path.relative_to(folder)) + path.read_bytes() for path in files)
    return (objects + named).lower()
