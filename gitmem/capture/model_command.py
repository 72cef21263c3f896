"""A program as the model: it reads a prompt on stdin and prints a reply."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from gitmem.capture.model_reply import ModelUnavailable, PromptTooLong, says_too_long
from gitmem.files.text import decode

# An agent that runs as the summariser is known by these, so that it is never captured itself.
MARK = "[gitmem summariser]"
VARIABLE = "GITMEM_SUMMARISER"
_MAX_OUTPUT_BYTES = 16 * 2**20

# Even with no tools, Claude Code would attach each file that the conversation names as @path.
_ENVIRONMENT = {VARIABLE: "1", "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}

_CODEX_FEATURES_OFF = (
    "hooks shell_tool unified_exec apps plugins multi_agent goals view_image image_generation"
    " browser_use computer_use sleep_tool tool_suggest memories code_mode_host"
)
PRESETS = {
    # Not --bare, which would also shut out a subscription's sign-in.
    "claude": "claude -p --tools '' --safe-mode --strict-mcp-config --no-session-persistence",
    "codex": "codex exec --ephemeral --ignore-user-config --skip-git-repo-check --sandbox read-only"
    " -c web_search=disabled -c project_doc_max_bytes=0 -c agents.enabled=false"
    " -c skills.include_instructions=false"
    + "".join(f" -c features.{feature}=false" for feature in _CODEX_FEATURES_OFF.split()),
}


def run_command(command: str, prompt: str, timeout: float, env: Mapping[str, str]) -> str:
    program, *arguments = _words(command)
    with (
        TemporaryDirectory(prefix="gitmem-summariser-", ignore_cleanup_errors=True) as folder,
        TemporaryFile() as stdin,
        TemporaryFile() as stdout,
        TemporaryFile() as stderr,
    ):
        stdin.write(f"{MARK}\n{prompt}".encode(errors="replace"))
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                [program, *arguments],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env={**os.environ, **env, **_ENVIRONMENT},
                start_new_session=True,
            )
        except OSError as error:
            raise ModelUnavailable(f"cannot start {program}: {error.strerror}") from None
        with process:
            try:
                reply, errors = _await(process, (stdout, stderr), timeout)
            finally:
                _end(process)
    if process.returncode == 0:
        return reply
    # Agents echo the prompt to stderr, so only the last line is their own for sure.
    last_words = " ".join(text.strip().rpartition("\n")[2] for text in (reply, errors)).strip()
    failure = PromptTooLong if says_too_long(last_words) else ModelUnavailable
    raise failure(f"{program} exited with {process.returncode}. {last_words}")


def _await(
    process: "subprocess.Popen[bytes]", outputs: Sequence[IO[bytes]], timeout: float
) -> list[str]:
    deadline = time.monotonic() + timeout
    while process.returncode is None:
        if time.monotonic() > deadline:
            raise ModelUnavailable(f"no reply within {timeout:g} seconds.", may_be_billed=True)
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.05)
        if any(os.fstat(output.fileno()).st_size > _MAX_OUTPUT_BYTES for output in outputs):
            cause = f"it printed over {_MAX_OUTPUT_BYTES >> 20} MB."
            raise ModelUnavailable(cause, may_be_billed=True)
    for output in outputs:
        output.seek(0)
    return [decode(output.read()) for output in outputs]


def _words(command: str) -> list[str]:
    """A preset's name, alone or followed by options, stands for the whole preset."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = "" if sys.platform == "win32" else "\\"
    try:
        name, *arguments = lexer
    except ValueError as error:
        raise ModelUnavailable(f"cannot read the command: {error}") from None
    if name in PRESETS:
        preset = shlex.split(PRESETS[name])[1:]
        arguments = preset + [word for word in arguments if word != preset[0]]
    program = shutil.which(os.path.expanduser(name))
    if not program:
        raise ModelUnavailable(f"there is no program {name} on the PATH.")
    return [os.path.abspath(program), *arguments]


def _end(process: "subprocess.Popen[bytes]") -> None:
    """End it with its children, if it still runs."""
    if process.returncode is not None:
        return
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
