"""Ask the model about conversations, and decide what its failures mean."""

import json
from collections import Counter
from contextlib import suppress

from gitmem.capture import model_summary
from gitmem.capture.model import Model
from gitmem.capture.model_reply import AllowanceSpent, BadReply, ModelUnavailable
from gitmem.capture.summary import Background, Summary
from gitmem.capture.windows import Conversation
from gitmem.memory.memory import Memory
from gitmem.store.disk import write_atomically

_STRIKES = 3  # bad replies, after which a conversation gets the built-in summary
_OUTAGE = 3  # unanswered calls in a row, after which the rest wait for the next run


class Consultant:
    def __init__(self, memory: Memory, model: Model) -> None:
        self.model = model
        self.errors: list[str] = []
        self.warnings: list[str] = []
        self._prompts = memory.prompts
        self._path = memory.cache / "strikes.json"
        self._strikes: Counter[str] = Counter()
        with suppress(OSError, ValueError, TypeError):
            self._strikes.update(json.loads(self._path.read_bytes()))
        self._unanswered: list[str] = []
        self._in_a_row = 0
        self._has_answered = False

    def takes(self, conversation: Conversation) -> bool:
        """If not, the conversation gets the built-in summary."""
        is_safe = self.model.is_sealed or not conversation.shared
        return is_safe and self._strikes[conversation.entry_id] < _STRIKES

    def try_again(self) -> None:
        """So that old windows which the server chokes on do not hold up new ones."""
        self._in_a_row = min(self._in_a_row, _OUTAGE - 1)

    def summarise(self, conversation: Conversation, background: Background) -> Summary | None:
        if self._in_a_row >= _OUTAGE:
            return None
        try:
            summary = model_summary.summarise(
                conversation.messages, background, self.model, self._prompts
            )
        except AllowanceSpent:
            self.warnings.append(
                "The daily token cap is reached, so windows wait for tomorrow. "
                "To raise it: gitmem config set daily_token_cap N"
            )
        except ModelUnavailable as error:
            self.errors.append(str(error))
            self._unanswered.append(conversation.entry_id)
            self._in_a_row += 1
        except BadReply as error:
            self.errors.append(f"{conversation.end:%Y-%m-%d %H:%M}: {error}")
            self._strikes[conversation.entry_id] += 1
        else:
            self._in_a_row, self._has_answered = 0, True
            del self._strikes[conversation.entry_id]
            return summary
        return None

    def finish(self) -> None:
        """A server that answered others but not this conversation has, in effect, replied badly."""
        if self._has_answered:
            self._strikes.update(self._unanswered)
        if self._strikes or self._path.exists():
            write_atomically(self._path, json.dumps(self._strikes).encode())
