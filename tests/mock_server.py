"""An OpenAI-compatible server on the loopback interface.

Its `script` holds what it does for each request: a reply, a whole message, an HTTP status, alone or
with its text, raw bytes, `HANG` or `TOO_LONG`. A function in it chooses one of those from the body, for
every request from then on.
"""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from envtune_gym.models import endpoint

HANG, TOO_LONG = object(), object()
LOCAL_SERVER = "http://localhost:8000/v1"


def completion(message, finish_reason="stop", **usage):
    return json.dumps(
        {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}
    ).encode()


def api_calls(*calls):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}} for name, arguments in calls]}


def with_server(sample, server):
    """A sample of the manual, pointed at this server. It looks around once for each request, and answers."""
    look = {"role": "assistant", **api_calls(("ls", "{}"))}
    look["tool_calls"][0] |= {"id": "look", "type": "function"}
    server.script.append(lambda body: "Done." if body["messages"][-1]["role"] == "tool" else look)
    return sample.replace(LOCAL_SERVER, server.url)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        script = self.server.script
        step = 500 if not script else script[0](body) if callable(script[0]) else script.pop(0)
        if step is HANG:
            self.server.released.wait(30)
            return
        if step is TOO_LONG:
            status, content = 400, b'{"error": {"code": "context_length_exceeded"}}'
        elif isinstance(step, int):
            status, content = step, f"Refused {self.headers['Authorization']}".encode()
        elif isinstance(step, tuple):
            status, content = step[0], json.dumps({"error": {"message": step[1]}}).encode()
        elif isinstance(step, bytes):
            status, content = 200, step
        else:
            message = step if isinstance(step, dict) else {"content": step}
            status, content = 200, json.dumps({"choices": [{"message": message}]}).encode()
        self.send_response(status)
        self.send_header("Retry-After", "7" if status == 429 else "0.001")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.script, server.requests, server.waits, server.released = [], [], [], threading.Event()
    server.url = f"http://127.0.0.1:{server.server_port}/v1"
    monkeypatch.setattr(endpoint, "sleep", server.waits.append)
    monkeypatch.setattr(
        "openai._base_client.time", SimpleNamespace(**vars(time) | {"sleep": server.waits.append})
    )
    endpoint._connect.cache_clear()  # an earlier server may have had this port
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()
