"""The listening socket, and who may come in.

The token is the first part of every path. A cookie would also go to whatever else listens on
this host, since cookies know no ports.
"""

import secrets
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from socketserver import TCPServer, ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer
from wsgiref.types import StartResponse, WSGIEnvironment
from wsgiref.util import shift_path_info

from gitmem.errors import GitmemError
from gitmem.web import app

_HOSTS = ("127.0.0.1", "localhost")
_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'",
    ),
    ("Referrer-Policy", "no-referrer"),
    ("Cache-Control", "no-store"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("X-DNS-Prefetch-Control", "off"),
]
_REFUSAL = b"Open the address that `gitmem browse` printed. It changes with every start.\n"


class _Handler(WSGIRequestHandler):
    timeout = 60

    def log_message(self, format: str, *args: Any) -> None:
        """Every path holds the token."""


class Server(ThreadingMixIn, WSGIServer):
    """Each connection waits in a thread of its own, and one thread makes all pages in turn."""

    daemon_threads = True
    request_queue_size = 64
    allow_reuse_address = sys.platform != "win32"  # there it would let two servers share a port

    def __init__(self, root: Path, port: int, warn: Callable[[str], None]) -> None:
        try:
            super().__init__((_HOSTS[0], port), _Handler)
        except OSError as error:
            raise GitmemError(
                f"Cannot listen on port {port}: {error.strerror}. Leave out --port for a free one."
            ) from None
        self._token = secrets.token_urlsafe(24)
        self._tickets: set[str] = set()
        self._pages = app.build(root, f"/{self._token}/", warn)
        self._worker = ThreadPoolExecutor(1)
        self.set_app(self._admit)

    @property
    def address(self) -> str:
        return self._address(self._token)

    def ticket(self) -> str:
        """An address that works once, for a command line, which other users can read."""
        self._tickets.add(ticket := secrets.token_urlsafe(24))
        return self._address(ticket)

    def server_bind(self) -> None:
        """Without the look-up of the host's name, which would ask a name server."""
        TCPServer.server_bind(self)
        self.server_name, self.server_port = self.socket.getsockname()
        self.setup_environ()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # a browser that hung up, or never spoke
            super().handle_error(request, client_address)

    def _address(self, secret: str) -> str:
        return f"http://{_HOSTS[0]}:{self.server_port}/{secret}/"

    def _admit(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        def respond(status: str, headers: list[tuple[str, str]], *error: Any) -> Any:
            return start(status, [*headers, *_HEADERS], *error)

        name, _, port = environ.get("HTTP_HOST", "").lower().partition(":")
        given = shift_path_info(environ) or ""
        if name in _HOSTS and (port or "80") == str(self.server_port):
            if secrets.compare_digest(given.encode(), self._token.encode()):
                page: Iterable[bytes] = self._worker.submit(self._pages, environ, respond).result()
                return page
            if given in self._tickets:
                self._tickets.remove(given)
                respond("303 See Other", [("Location", self.address)])
                return []
        respond("403 Forbidden", [("Content-Type", "text/plain; charset=utf-8")])
        return [_REFUSAL]
