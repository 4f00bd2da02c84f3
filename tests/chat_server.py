"""A loopback stand-in for an OpenAI-compatible API, whose replies a test scripts."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

MODULE_SET = """
endpoint = "{url}"
model = "{model}"
{more}
[modules.compression]
arity = 1
prompts = ["Shorten this sentence: {{0}}"]
guards = ["shorter", "invents-nothing"]

[modules.fusion]
arity = 2
prompts = ["Join these two sentences into one: {{0}} and {{1}}"]
"""


class Raw(NamedTuple):
    status: int
    body: object
    headers: tuple = ()


def completion(content, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Raw(200, {"id": "1", "object": "chat.completion", "choices": [choice]})


def failure(status, message="No.", code=None, wait_ms=1):
    body = {"error": {"message": message, "type": "error", "code": code}}
    return Raw(status, body, (("retry-after-ms", str(wait_ms)),))


def module_set_file(folder, url, model="tiny", more=""):
    path = folder / "llm.toml"
    path.write_text(MODULE_SET.format(url=url, model=model, more=more), encoding="utf-8")
    return path


def quotes_in(prompt):
    """Return the JSON strings of a prompt, decoded."""
    found, at = [], 0
    while (at := prompt.find('"', at)) >= 0:
        text, at = json.JSONDecoder().raw_decode(prompt, at)
        found.append(text)
    return found


def editing(prompt):
    """Answer the prompts of `MODULE_SET` as a dull but sound model would."""
    texts = [text.rstrip(".") for text in quotes_in(prompt)]
    return f"{' and '.join(texts) if texts[1:] else ' '.join(texts[0].split()[:5])}."


class ChatServer(ThreadingHTTPServer):
    """`reply` turns a request's last message into a text or a `Raw` response."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reply, self.requests, self.keys = editing, [], set()
        self.lock, self.open_now, self.most_open = threading.Lock(), 0, 0

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(request | {"path": self.path})
            server.keys.add(self.headers["Authorization"])
            server.open_now += 1
            server.most_open = max(server.most_open, server.open_now)
        reply = server.reply(request["messages"][-1]["content"])
        with server.lock:
            server.open_now -= 1
        status, body, headers = reply if isinstance(reply, Raw) else completion(reply)
        is_text = isinstance(body, str)
        with suppress(ConnectionError):  # The client may have given up.
            self.send_response(status)
            self.send_header("Content-Type", "text/html" if is_text else "application/json")
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write((body if is_text else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@contextmanager
def running_chat_server():
    with ChatServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
