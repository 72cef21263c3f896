"""A language model, asked for one JSON object at a time."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from gitmem import tokens
from gitmem.capture.model_command import run_command
from gitmem.capture.model_endpoint import Endpoint
from gitmem.capture.model_reply import (
    AllowanceSpent,
    BadReply,
    ModelUnavailable,
    Reply,
)
from gitmem.errors import GitmemError

_LONGEST_REPLY = 200_000
_LONGEST_ERROR = 400
_OBJECT_START = re.compile(r'\{\s*["}]')


@dataclass
class Model:
    """An OpenAI-compatible endpoint or, with `command`, a program. It reads no key by itself."""

    name: str
    base_url: str = ""
    api_key: str = field(default="", repr=False)
    command: str = ""
    timeout: float = 120
    allowance: int | None = None
    env: Mapping[str, str] = field(default_factory=dict, repr=False)  # for the command
    redact: Callable[[str], str] = field(kw_only=True, repr=False)
    tokens_spent: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        self._endpoint = Endpoint(self.name, self.base_url, self.api_key, self.timeout)

    @property
    def is_sealed(self) -> bool:
        """Whether it sees nothing but the prompt. Codex always adds the owner's AGENTS.md."""
        return self.command.split()[:1] != ["codex"]

    def ask(self, system: str, user: str, schema: dict[str, Any] | None = None) -> dict[str, Any]:
        """The JSON object in the reply. `schema` may be ignored, so give the shape in words too."""
        try:
            reply = self._send(self._clean(system), self._clean(user), schema)
            return dict(self._clean_value(json_object(reply)))
        except RecursionError:
            raise BadReply(f"Model {self.name}: the reply is nested too deeply.") from None
        except (ModelUnavailable, BadReply) as error:
            cause = " ".join(self._clean(str(error)).split())[:_LONGEST_ERROR]
            raise type(error)(f"Model {self.name}: {cause}") from None

    def _send(self, system: str, user: str, schema: dict[str, Any] | None) -> str:
        size = tokens.count(system) + tokens.count(user)
        if self.allowance is not None and self.tokens_spent + size > self.allowance:
            left = max(self.allowance - self.tokens_spent, 0)
            raise AllowanceSpent(f"the next call needs {size:,} tokens and {left:,} are allowed.")
        try:
            if self.command:
                reply = Reply(
                    run_command(self.command, f"{system}\n\n{user}", self.timeout, self.env)
                )
            else:
                reply = self._endpoint.complete(system, user, schema)
        except ModelUnavailable as error:
            self.tokens_spent += size if error.may_be_billed else 0
            raise
        written = reply.tokens_written or tokens.count(reply.text[:_LONGEST_REPLY])
        self.tokens_spent += (reply.tokens_read or size) + written
        reply.check(size)
        if any(len(sent) > 100 and sent[:300] in reply.text for sent in (system, user)):
            raise BadReply("the reply is an echo of the prompt.")
        return reply.text

    def _clean_value(self, value: Any) -> Any:
        """Redact after decoding: JSON's escapes can hide a secret, and a mark can break JSON."""
        if isinstance(value, str):
            return self._clean(value)
        if isinstance(value, list):
            return [self._clean_value(item) for item in value]
        if isinstance(value, dict):
            return {self._clean(key): self._clean_value(item) for key, item in value.items()}
        return value

    def _clean(self, text: str) -> str:
        text = re.sub("[\ud800-\udfff]", "\ufffd", text)
        if len(self.api_key) >= 12:  # A shorter one is a placeholder, such as "ollama".
            text = text.replace(self.api_key, "[REDACTED]")
        return self.redact(text)


def json_line(value: object) -> str:
    """One line, whatever the text holds, so that nothing said can pass for a message or a note."""
    unescaped_breaks = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
    return json.dumps(value, ensure_ascii=False).translate(unescaped_breaks)


def json_object(reply: str) -> dict[str, Any]:
    """The last object in the reply, whatever fences, thoughts or remarks surround it."""
    if len(reply) > _LONGEST_REPLY:
        raise BadReply(f"the reply is over {_LONGEST_REPLY:,} characters long.")
    if not reply.lstrip().startswith(("{", "```")):
        reply = re.sub(r"(?s)\A.*?</think>|\A\s*<think>.*", "", reply)
    found = None
    end = 0
    while start := _OBJECT_START.search(reply, end):
        try:
            candidate, end = json.JSONDecoder(strict=False).raw_decode(reply, start.start())
        except ValueError:
            # Looking further would find an object nested in this one, and take it for all.
            raise BadReply(f"the reply is not valid JSON: {reply}") from None
        found = candidate or found or {}
    if found is None:
        raise BadReply(f"the reply holds no JSON object: {reply.strip() or '(empty)'}")
    return found


def load_prompt(name: str, overrides: Path) -> str:
    """The user's own `overrides/NAME.md`, or else the one that comes with gitmem."""
    own = overrides / f"{name}.md"
    prompt = own if own.is_file() else files("gitmem.prompts") / f"{name}.md"
    try:
        return prompt.read_text(encoding="utf-8-sig").strip()
    except UnicodeDecodeError:
        raise GitmemError(f"Cannot read {prompt}. Save it as UTF-8.") from None
