"""A loopback stand-in for OpenClaw's gateway."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

TOKEN = "invented-gateway-token"


def tool_reply(**details):
    return 200, {"ok": True, "result": {"details": details}}


@contextmanager
def serve(answer):
    """`answer(name, args)` gives a status and a body, for a tool or for `history`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            key = unquote(url.path.removeprefix("/sessions/").removesuffix("/history"))
            self.reply("history", {"sessionKey": key, **dict(parse_qsl(url.query))})

        def do_POST(self):
            call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.reply(call["tool"], call["args"])

        def reply(self, name, args):
            allowed = self.headers["Authorization"] == f"Bearer {TOKEN}"
            status, body = answer(name, args) if allowed else (401, {})
            self.send_response(status)
            self.send_header("Location", "/sessions/redirected/history")
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
