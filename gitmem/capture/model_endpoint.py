"""One call to the chat API of OpenAI or a compatible server."""

import json
import os
import re
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property
from threading import Thread
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from gitmem.capture.model_reply import (
    MOST_TOKENS_WRITTEN,
    BadReply,
    ModelUnavailable,
    PromptTooLong,
    Reply,
    says_too_long,
)

if TYPE_CHECKING:
    from openai import OpenAI

OPENAI_URL = "https://api.openai.com/v1"

_ADDRESS = r"(?i)https?://(?:[^\s/@]+@)?(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?(?:/[!-~]*)?"
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_ADVICE = {
    401: "Check the key.",
    402: "Check the account's credit.",
    403: "Check the key.",
    404: "Check `gitmem config get model` and `gitmem config get base_url`.",
}


def is_openai(base_url: str) -> bool:
    """Whether a key meant for OpenAI may go to this address."""
    return not base_url or bool(re.match(r"(?i)https://(\w+\.)?api\.openai\.com(/|$)", base_url))


class _Rejected(Exception):
    def __init__(self, status: int, said: str) -> None:
        self.status = status
        self.said = said


@dataclass
class Endpoint:
    model: str
    base_url: str
    api_key: str = field(repr=False)
    timeout: float
    _unsupported: set[str] = field(default_factory=set)

    def complete(self, system: str, user: str, schema: dict[str, Any] | None) -> Reply:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        while True:
            options = self._options(schema)
            try:
                return _reply(self._post_in_time({"messages": messages, **options}))
            except _Rejected as rejection:
                unsupported = _blamed_option(rejection, options)
                if not unsupported:
                    raise _failure(rejection) from None
                self._unsupported.add(unsupported)

    def _options(self, schema: dict[str, Any] | None) -> dict[str, Any]:
        """No option works everywhere, so each is dropped once this server objects to it."""
        is_new = is_openai(self.base_url) or "max_tokens" in self._unsupported
        limit = "max_completion_tokens" if is_new else "max_tokens"
        options: dict[str, Any] = {"store": False, limit: MOST_TOKENS_WRITTEN}
        if schema:
            shape = {"name": "reply", "schema": schema}
            options["response_format"] = {"type": "json_schema", "json_schema": shape}
        if "//openrouter.ai/" in self.base_url:  # Or it cuts the middle out of a long prompt.
            options["extra_body"] = {"plugins": [{"id": "context-compression", "enabled": False}]}
        return {name: value for name, value in options.items() if name not in self._unsupported}

    def _post_in_time(self, request: dict[str, Any]) -> str:
        """The client's timeout starts again with each byte and each retry. This one does not."""
        client = self._client
        body: Future[str] = Future()

        def post() -> None:
            try:
                body.set_result(self._post(client, request))
            except Exception as error:
                body.set_exception(error)

        Thread(target=post, daemon=True).start()
        try:
            return body.result(self.timeout)
        except TimeoutError:
            self.__dict__.pop("_client").close()
            raise ModelUnavailable(
                f"no reply within {self.timeout:g} seconds.", may_be_billed=True
            ) from None

    def _post(self, client: "OpenAI", request: dict[str, Any]) -> str:
        import openai

        try:
            call = client.chat.completions.with_raw_response.create
            return str(call(model=self.model, **request).text)
        except openai.APIStatusError as error:
            raise _Rejected(error.status_code, error.response.text) from None
        except openai.APIConnectionError as error:
            host = urlsplit(str(client.base_url)).hostname
            raise ModelUnavailable(f"cannot reach {host}: {error.__cause__ or error}") from None

    @cached_property
    def _client(self) -> "OpenAI":
        import openai

        address = self.base_url or OPENAI_URL
        if not re.fullmatch(_ADDRESS, address):
            raise ModelUnavailable("base_url must look like http://localhost:11434/v1.")
        if not re.fullmatch("[!-~]*", self.api_key):
            raise ModelUnavailable("the key holds a space or a character that no key has.")
        # The client helps itself to OPENAI_* variables, and has no switch to stop that.
        for_openai = [] if is_openai(self.base_url) else list(os.environ)
        hidden = {name: os.environ.pop(name) for name in for_openai if name.startswith("OPENAI_")}
        try:
            return openai.OpenAI(
                base_url=address,
                api_key=self.api_key or "none",
                timeout=openai.Timeout(self.timeout + 1, connect=5),
                # A redirect, or a proxy for a local server, is a host that nobody named.
                http_client=openai.DefaultHttpxClient(
                    follow_redirects=False,
                    trust_env=urlsplit(address).hostname not in _THIS_MACHINE,
                ),
            )
        finally:
            os.environ.update(hidden)


def _blamed_option(rejection: _Rejected, options: dict[str, Any]) -> str | None:
    if rejection.status not in (400, 422):
        return None
    said = re.sub("json_schema|schema|grammar", "response_format", rejection.said)
    if says_too_long(said):
        # vLLM counts the output limit against the context.
        said = "max_tokens max_completion_tokens" if str(MOST_TOKENS_WRITTEN) in said else ""
    return next((name for name in options if re.search(rf"\b{name}\b", said)), None)


def _failure(rejection: _Rejected) -> ModelUnavailable | BadReply:
    advice = _ADVICE.get(rejection.status, "")
    cause = " ".join(
        filter(None, [f"the server answered {rejection.status}.", advice, rejection.said])
    )
    if rejection.status == 413 or says_too_long(rejection.said):
        return PromptTooLong(cause)
    is_about_this_text = re.search(r"content.(?:filter|policy)|invalid_prompt|flagged", cause)
    return BadReply(cause) if is_about_this_text else ModelUnavailable(cause)


def _reply(body: str) -> Reply:
    try:
        completion = json.loads(body)
    except ValueError:
        completion = None
    match completion:
        case {"error": error} | {"choices": [{"error": error}, *_]} if error:
            raise _Rejected(200, json.dumps(error, ensure_ascii=False))
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            return Reply(
                text=_text(message.get("content")),
                tokens_read=_usage(completion, "prompt_tokens"),
                tokens_written=_usage(completion, "completion_tokens"),
                finish_reason=str(choice.get("finish_reason")),
                refusal=str(message.get("refusal") or ""),
            )
    raise ModelUnavailable(f"the answer is no chat completion. Check base_url. It was: {body}")


def _text(content: object) -> str:
    match content:
        case str(text) | {"type": "text", "text": str(text)}:
            return text
        case list(parts):
            return "".join(map(_text, parts))
    return ""


def _usage(completion: Any, name: str) -> int:
    usage = completion.get("usage")
    counted = usage.get(name) if isinstance(usage, dict) else None
    return max(counted, 0) if isinstance(counted, int) else 0
