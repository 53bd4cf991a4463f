"""A proxy in front of a real exchange that fails as it is told to, one request at a time."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def error(code):
    return {"code": code, "message": "made up by the test"}


class FaultyProxy:
    """Each fault takes the request as a function that sends it on, and gives what to answer:
    a status, a body and headers, or None to hang up. With no fault left, requests pass.
    """

    def __init__(self, exchange):
        self.faults = []
        self.seen = []  # The time, Authorization header and body of each request.
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            def handle_any(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                key, method, path = self.headers.get("Authorization"), self.command, self.path
                proxy.seen.append((time.monotonic(), key, body))

                def forward(content=body):
                    headers = {"Authorization": key} if key else None
                    return exchange.http.request(method, path, content=content, headers=headers)

                forward.body = body
                if answer := (proxy.faults.pop(0) if proxy.faults else passes)(forward):
                    status, content, headers = answer
                    self.send_response(status)
                    for name, value in {**headers, "Content-Length": len(content)}.items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(content)

            do_GET = do_POST = do_DELETE = handle_any

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


def passes(forward):
    response = forward()
    return response.status_code, response.content, {}


def refuses(status, code, retry_after=0):
    body = json.dumps({"error": error(code)}).encode()
    return lambda forward: (status, body, {"Retry-After": retry_after})


times_out = refuses(504, "OUTCOME_UNKNOWN")
is_unavailable = refuses(503, "UNAVAILABLE")


def runs_and_times_out(forward):
    forward()
    return times_out(forward)


def runs_and_hangs_up(forward):
    forward()


def is_unavailable_for(index):
    """Runs a batch but for one of its messages, as a matcher with a backlog does."""

    def fault(forward):
        messages = json.loads(forward.body)
        del messages[index]
        replies = forward(json.dumps(messages)).json()
        replies.insert(index, {"type": "ERROR", "payload": error("UNAVAILABLE")})
        return 200, json.dumps(replies).encode(), {}

    return fault
