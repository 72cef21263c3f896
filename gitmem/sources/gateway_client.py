"""Talk to an OpenClaw gateway over HTTP. Its token grants everything, so it goes nowhere else."""

from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, Request

import msgspec

from gitmem.sources.openclaw_config import section
from gitmem.sources.records import BadRecord, decode_any
from gitmem.sources.scan import unreachable

TIMEOUT_SECONDS = 20
LARGEST_REPLY = 64 << 20
SCHEMES = {"http": "http", "https": "https", "ws": "http", "wss": "https"}


class Refused(Exception):
    """The gateway answered, but not with what was asked. The cause never quotes it."""


class Gateway:
    def __init__(self, url: str, token: str, agent: str) -> None:
        self._agent = agent
        try:
            parts = urlsplit(url.strip())
            host = parts.netloc.rpartition("@")[2]
            self.url = f"{SCHEMES[parts.scheme]}://{host}{parts.path.rstrip('/')}"
        except (ValueError, KeyError):
            raise unreachable(
                "the gateway", "its URL must start with http:// or https://"
            ) from None
        self._headers = {"Content-Type": "application/json"}
        if token := token.strip():
            self._headers["Authorization"] = f"Bearer {token}"
        # With these handlers alone, urllib uses no proxy and follows no redirect.
        self._opener = OpenerDirector()
        self._opener.add_handler(HTTPHandler())
        self._opener.add_handler(HTTPSHandler())

    def get(self, path: str) -> dict[str, Any]:
        return self._request(path, None)

    def invoke(self, tool: str, **args: Any) -> dict[str, Any]:
        # Where several agents have no default, the gateway must be told whose tool to run.
        call = {"tool": tool, "args": args} | ({"agentId": self._agent} if self._agent else {})
        reply = self._request("/tools/invoke", msgspec.json.encode(call))
        details = section(reply, "result", "details")
        if details.get("status") == "forbidden":
            raise Refused(f"{tool} is forbidden; widen OpenClaw's tools.sessions.visibility")
        if details.get("status") == "error" or not reply.get("ok"):
            raise Refused(f"{tool} reported an error")
        return details

    def _request(self, path: str, body: bytes | None) -> dict[str, Any]:
        try:
            request = Request(self.url + path, body, self._headers)
            with self._opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                status, data = response.status, response.read(LARGEST_REPLY + 1)
        except OSError as error:
            raise unreachable(self.url, getattr(error, "reason", error)) from None
        except HTTPException:
            raise unreachable(self.url, "it gave no valid HTTP reply") from None
        except ValueError:
            raise unreachable(self.url, "the URL or the token has a stray character") from None
        if status == 401:
            raise unreachable(self.url, "it refused the token in OPENCLAW_GATEWAY_TOKEN")
        if status == 400 and not self._agent:
            raise Refused("HTTP 400; if it has several agents, add the source with --agent ID")
        if status != 200:
            raise Refused(f"HTTP {status}")
        if len(data) > LARGEST_REPLY:
            raise Refused(f"a reply of more than {LARGEST_REPLY >> 20} MB")
        try:
            return section(decode_any(data))
        except BadRecord:
            raise Refused("a reply that is not JSON") from None
