import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from tests.agents.stand_in import StandIn
from tests.machine import Machine

# Read now, before each test's environment is cleared.
PROGRAMS = Path(os.environ.get("AGENTS", ""), "node_modules/.bin")
NODE = shutil.which("node")


class AgentMachine(Machine):
    def __init__(self, folder, model):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "Use tests/agents/run.sh"
        super().__init__(folder / "it's 100% mine")
        self.model = model
        self.project = self.home / "shop"
        self.project.mkdir()
        self.git("init", cwd=self.project)
        (folder / "tmp").mkdir()
        self.env |= {
            "PATH": os.pathsep.join([str(PROGRAMS), os.path.dirname(NODE), self.env["PATH"]]),
            **dict.fromkeys(["TMPDIR", "CLAUDE_CODE_TMPDIR"], str(folder / "tmp")),
            "ANTHROPIC_BASE_URL": model.url.removesuffix("/v1"),
            "ANTHROPIC_API_KEY": "stand-in",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def agent(self, *command, stdin=""):
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture
def machine(tmp_path):
    with StandIn() as model:
        yield AgentMachine(tmp_path, model)
