"""What a call to a model comes back with, and the ways in which it fails."""

import re
from dataclasses import dataclass
from typing import Any

from gitmem.errors import GitmemError

# It stops a model that loops, and leaves room for hidden reasoning.
MOST_TOKENS_WRITTEN = 8_192

# A model's own vocabulary may need fewer tokens than o200k_base, above all for Chinese.
_LEAST_SHARE_READ = 0.7
_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window)|maximum context|too many input tokens"
    r"|(?:prompt|input) (?:is )?too long|request too large",
    re.IGNORECASE,
)


class ModelUnavailable(GitmemError):
    """Down, refusing or out of quota. It says nothing about the window: try again later."""

    def __init__(self, cause: str, may_be_billed: bool = False) -> None:
        super().__init__(cause)
        self.may_be_billed = may_be_billed


class AllowanceSpent(ModelUnavailable):
    """Nothing was sent."""


class BadReply(GitmemError):
    """The model answered, but with nothing that may become memory."""


class PromptTooLong(BadReply):
    """The model refused the prompt for its size, or silently read only a part of it."""


@dataclass(frozen=True)
class Reply:
    text: str
    tokens_read: int = 0
    tokens_written: int = 0
    finish_reason: str = ""
    refusal: str = ""

    def check(self, tokens_sent: int) -> None:
        if self.tokens_read and _was_cut(self.tokens_read, tokens_sent):
            raise PromptTooLong(
                f"the server read {self.tokens_read:,} of about {tokens_sent:,} tokens. "
                "Give it a larger context (for Ollama, set OLLAMA_CONTEXT_LENGTH)."
            )
        if self.refusal or self.finish_reason == "content_filter":
            raise BadReply(f"the request was declined: {self.refusal or 'content filter'}")
        if self.finish_reason == "length" and 0 < self.tokens_written < MOST_TOKENS_WRITTEN:
            raise PromptTooLong("the prompt left no room in the server's context for the reply.")
        if self.finish_reason == "length":
            raise BadReply("the reply was cut off at the server's limit.")


def _was_cut(read: int, sent: int) -> bool:
    # A prompt that was only a little too long shows by filling a context of a round size.
    fills_a_context = read >= 2048 and (read % 1024 == 0 or (read + 1) % 2048 == 0)
    return read < sent * _LEAST_SHARE_READ or fills_a_context


def object_schema(**fields: object) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def text_schema(longest: int) -> dict[str, Any]:
    """Bounded, because a small model under an unbounded schema writes until it is stopped."""
    return {"type": "string", "maxLength": longest}


def says_too_long(error: str) -> bool:
    return _TOO_LONG.search(error) is not None
