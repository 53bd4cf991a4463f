"""A plain WebSocket client for tests, which holds each stream to its sequence."""

import json
import time
from contextlib import contextmanager
from decimal import Decimal

from websockets.sync.client import connect


class Socket:
    def __init__(self, connection):
        self.connection = connection
        self.seqs = {}
        self.bids, self.asks = {}, {}

    def send(self, **message):
        self.connection.send(json.dumps(message))

    def receive(self):
        message = json.loads(self.connection.recv(timeout=30))
        stream, data = message.get("stream"), message.get("data")
        if stream and stream != "heartbeat":
            if not data.get("snapshot") and data["e"] != "gap" and stream in self.seqs:
                assert data["seq"] == self.seqs[stream] + 1, "a silent gap"
            self.seqs[stream] = data["seq"]
            if data["e"] == "depth":
                self._apply(data)
        return message

    def until(self, is_wanted):
        give_up_at = time.monotonic() + 45  # Heartbeats would keep a vain wait going for ever.
        while not is_wanted(message := self.receive()):
            assert time.monotonic() < give_up_at, "the message never came"
        return message

    def data(self, stream):
        return self.until(lambda message: message.get("stream") == stream)["data"]

    def ask(self, **message):
        """Send, and return the answer's type and payload."""
        self.send(**message)
        answer = self.until(lambda message: "type" in message)
        return answer["type"], answer["payload"]

    def subscribe(self, *streams):
        answer = self.ask(method="subscribe", streams=streams)
        assert answer == ("SUBSCRIBED", {"streams": list(streams)})

    def follow_to(self, depth):
        """Read up to a reply of GET_DEPTH, and check that the rebuilt book equals it."""

        def has_arrived(_message=None):
            return self.seqs.get(f"depth@{depth['market']}", -1) >= depth["seq"]

        if not has_arrived():
            self.until(has_arrived)
        assert (self.bids, self.asks) == (dict(depth["bids"]), dict(depth["asks"]))

    def _apply(self, data):
        for side, levels in ((self.bids, data["b"]), (self.asks, data["a"])):
            if data.get("snapshot"):
                side.clear()
            for price, size in levels:
                side[price] = size
                if size == "0":
                    del side[price]
        if self.bids and self.asks:
            assert max(map(Decimal, self.bids)) < min(map(Decimal, self.asks)), "a crossed book"


@contextmanager
def socket_to(exchange, user=None, name=None, options=None, **auth):
    with connect(
        exchange.stream_url(name), proxy=None, close_timeout=1, **(options or {})
    ) as connection:
        socket = Socket(connection)
        if user:
            assert socket.ask(method="auth", key=user.key, **auth)[0] == "AUTHENTICATED"
        yield socket
