"""A stand-in for Ollama's chat endpoint on a loopback port of its own, for answers that no real model gives on cue."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class FakeOllama:
    """`answer` is JSON to give, text to give, bytes to send as the whole body, or a function of the handler."""

    def __init__(self):
        self.answer, self.requests, self.closing = {"summary": "", "proposals": []}, [], threading.Event()
        # What the server says of its model.
        self.shown = {}
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.give(json.dumps({"models": [{"model": "tiny:latest", **fake.shown}]}).encode())

            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if self.path == "/api/show":
                    self.give(json.dumps({"model_info": {}, **fake.shown}).encode())
                    return
                fake.requests.append(request)
                with suppress(OSError):
                    fake.answer(self) if callable(fake.answer) else self.give(fake.answer)

            def give(self, answer, status=200):
                self.send_response(status)
                self.end_headers()
                if isinstance(answer, bytes):
                    self.wfile.write(answer)
                else:
                    self.part(answer if isinstance(answer, str) else json.dumps(answer), done=True)

            def part(self, text, done=False):
                line = {"message": {"role": "assistant", "content": text}, "done": done}
                self.wfile.write(json.dumps(line).encode() + b"\n")

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def sent(self):
        """The material of each request."""
        return [request["messages"][-1]["content"] for request in self.requests]

    def close(self):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()
