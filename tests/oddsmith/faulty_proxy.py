"""Proxies in front of a real exchange that fail as they are told to."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect
from websockets.sync.server import serve


def error(code):
    return {"code": code, "message": "made up by the test"}


class FaultyProxy:
    """Each fault takes the request as a function that sends it on, and gives what to answer:
    a status, a body and headers, or None to hang up. With no fault left, requests pass.
    """

    def __init__(self, exchange):
        self.faults = []
        self.seen = []  # The time, Authorization header and body of each request.
        self.stream_url = None  # If set, clients are sent there for their WebSockets.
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
                if proxy.stream_url and path == "/v1/exchange":
                    about = forward().json() | {"streamUrl": proxy.stream_url}
                    answer = 200, json.dumps(about).encode(), {}
                else:
                    answer = (proxy.faults.pop(0) if proxy.faults else passes)(forward)
                if answer:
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


class FaultySocketProxy:
    """Relays WebSockets. It hangs up in place of the next answer of each type in `loses`."""

    def __init__(self, exchange):
        self.loses = []
        self.is_down = False
        self.seen = []  # What clients have sent.
        self.connections = []
        self._target = exchange.stream_url()
        self._server = serve(self._relay, "127.0.0.1", 0, process_request=self._admit)
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    def go_down(self):
        self.is_down = True
        for client in self.connections:
            client.close()

    def _admit(self, client, request):
        return client.respond(503, "down") if self.is_down else None

    def _relay(self, client):
        self.connections.append(client)
        with connect(self._target, proxy=None) as gateway, suppress(ConnectionClosed):
            threading.Thread(target=self._answer, args=(gateway, client), daemon=True).start()
            for text in client:
                self.seen.append(json.loads(text))
                gateway.send(text)

    def _answer(self, gateway, client):
        with suppress(ConnectionClosed):
            for text in gateway:
                if (kind := json.loads(text).get("type")) in self.loses:
                    self.loses.remove(kind)
                    break
                client.send(text)
        client.close()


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
