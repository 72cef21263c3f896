"""A loopback stand-in for the chat API, which follows a script and records its requests.

    with ModelServer({"entry": "- Chose teal."}, error(500)) as server:
        Model("m", base_url=server.url, redact=str).ask("system", "user")
        assert server.requests[0].user == "user"

Each step answers one request, and the last answers all that follow. A step is a dict (a reply of
that JSON), a str (a reply of that text), a `Response`, or a function from a `Request` to a step.
The openai client tries a 408, 409, 429 or 5xx three times, and each try takes a step.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread


@dataclass
class Request:
    path: str
    headers: dict[str, str]  # Names are in lower case.
    body: dict

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def user(self):
        return self.body["messages"][-1]["content"]


@dataclass
class Response:
    body: dict | str
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    trickle: bool = False  # Send blanks for ever instead.


def completion(content, finish_reason="stop", usage=None, **message):
    message = {"role": "assistant", "content": content, **message}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Response({"object": "chat.completion", "choices": [choice], "usage": usage})


def error(status, message="It went wrong.", **details):
    return Response({"error": {"message": message, **details}}, status, {"retry-after-ms": "1"})


class ModelServer(ThreadingHTTPServer):
    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = list(script) or [{"entry": "- The stand-in's summary."}]
        self.requests = []
        self.closing = Event()

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def respond(self, request):
        self.requests.append(request)
        step = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        step = step(request) if callable(step) else step
        if isinstance(step, Response):
            return step
        return completion(step if isinstance(step, str) else json.dumps(step))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.respond(Request(self.path, headers, body))
        text = response.body if isinstance(response.body, str) else json.dumps(response.body)
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in {"Content-Type": "application/json", **response.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            while response.trickle and not self.server.closing.wait(0.02):
                self.wfile.write(b" ")
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
