import getpass
import os
import shutil
import socket
import subprocess
import time

import pytest

from tests.fleet import bare_repository, clone_of
from tests.git_server import GitServer
from tests.machine import Machine

PASSWORD = "teal" + "-kiln-77"
SSHD = os.environ.get("SSHD") or shutil.which("sshd", path=f"{os.defpath}:/usr/sbin")


@pytest.fixture
def server(memory, tmp_path):
    bare_repository(memory, tmp_path / "served/memory.git")
    with GitServer(tmp_path / "served", f"owner:{PASSWORD}") as server:
        server.url = f"http://owner:{PASSWORD}@{server.address}/memory.git"
        yield server


def test_a_password_in_the_address_works_and_is_never_shown(memory, server, tmp_path):
    memory.run("note", "Shelves washed")
    said = [
        memory.run(*command) for command in (("remote", "set", server.url), ["sync"], ["remote"])
    ]
    second = clone_of(server.url, tmp_path / "second")
    assert second.head() == memory.head()
    server.login = "owner:changed"
    said += [memory.run(command, status=1) for command in ("sync", "status")]
    assert "Authentication failed" in said[-1].stdout
    assert not any(PASSWORD in done.stdout + done.stderr for done in said)
    for machine in (memory, second):
        files = (path for path in machine.root.rglob("*") if path.is_file())
        (holder,) = [path for path in files if PASSWORD.encode() in path.read_bytes()]
        assert holder.name == "remote.json" and holder.stat().st_mode & 0o077 == 0


def test_a_credential_helper_is_used_and_without_one_nothing_prompts(memory, server):
    url = f"http://{server.address}/memory.git"
    assert "prompts disabled" in memory.run("remote", "set", url, status=1).stderr
    (memory.home / ".git-credentials").write_text(server.url + "\n")
    memory.git("config", "--global", "credential.helper", "store")
    assert not memory.run("remote", "set", url).stderr
    memory.run("push")


def test_a_remote_that_anybody_can_read_is_refused(memory, server):
    memory.run("remote", "set", server.url)
    server.login = ""
    state = memory.root / ".git/gitmem/remote.json"
    state.write_text(state.read_text().replace('"checked": "20', '"checked": "19'))
    for command in (["push"], ["remote", "set", server.url]):
        assert "without credentials" in memory.run(*command, status=1).stderr
    assert not memory.git("for-each-ref", cwd=server.folder / "memory.git")


def test_an_ssh_address_on_a_forge_is_judged_by_its_https_twin(memory, server):
    memory.git("config", f"url.http://{server.address}/.insteadOf", "https://github.com/me/")
    memory.git("config", "core.sshCommand", "false")
    url = "git@github.com:me/memory.git"
    assert "Cannot read" in memory.run("remote", "set", url, status=1).stderr
    server.login = ""
    assert "without credentials" in memory.run("remote", "set", url, status=1).stderr


def test_a_silent_remote_does_not_hold_up_a_capture(memory, server):
    memory.run("remote", "set", server.url)
    server.answering.clear()
    memory.say("We decided to fire the kiln on Monday.")
    assert "no answer" in memory.run("capture", env={"GITMEM_REMOTE_TIMEOUT": "1"}).stderr
    server.answering.set()
    memory.run("push")
    memory.assert_clean()


@pytest.mark.parametrize(
    "url", ["", "ftp://127.0.0.1/memory.git", "helper::memory", "http://me:a/b@127.0.0.1/m"]
)
def test_other_addresses_are_refused(memory, url):
    memory.run("remote", "set", url, status=2)


@pytest.fixture
def ssh_port(tmp_path):
    if os.geteuid() == 0 and not os.path.isdir("/run/sshd"):
        pytest.skip("as root, sshd needs the folder /run/sshd")
    for name in ("host", "user"):
        subprocess.run(
            ["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", tmp_path / name], check=True
        )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {tmp_path}/user.pub\nPermitUserRC no\nSetEnv HOME={tmp_path}\n"
    )
    command = [SSHD, "-D", "-E", tmp_path / "sshd.log", "-f", tmp_path / "sshd_config"]
    with subprocess.Popen(command) as sshd:
        log = tmp_path / "sshd.log"
        while sshd.poll() is None and not (log.exists() and "listening" in log.read_text()):
            time.sleep(0.02)
        assert sshd.poll() is None, log.read_text()
        yield port
        sshd.terminate()


@pytest.mark.skipif(not SSHD, reason="needs sshd")
def test_ssh(memory, ssh_port, tmp_path):
    folder = bare_repository(memory, tmp_path / "memory.git")
    url = f"ssh://{getpass.getuser()}@127.0.0.1:{ssh_port}{folder}"
    known = tmp_path / "known_hosts"
    ssh = f"ssh -F none -o IdentityAgent=none -o UserKnownHostsFile={known} -i {tmp_path}/user"
    second = Machine(tmp_path / "second")
    for machine in (memory, second):
        machine.git("config", "--global", "core.sshCommand", ssh, cwd=machine.home)
    assert "Host key verification failed" in memory.run("remote", "set", url, status=1).stderr
    known.write_text(f"[127.0.0.1]:{ssh_port} {(tmp_path / 'host.pub').read_text()}")
    assert "Cannot tell" in memory.run("remote", "set", url).stderr
    memory.run("note", "Zorblax called")
    memory.run("push")
    second.run("clone", url, second.root)
    second.run("forget", "zorblax", "--yes")
    memory.run("sync")
    assert memory.head() == second.head() and b"Zorblax" not in memory.everything_in_git()
