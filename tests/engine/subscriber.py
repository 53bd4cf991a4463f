"""A reader of the public streams, which knows only what they have said."""

from collections import defaultdict


class Subscriber:
    def __init__(self):
        self.latest = {}
        self._levels = defaultdict(dict)
        self._books = {}  # By market and seq.

    def read(self, stream, data):
        previous = self.latest.get(stream, {"seq": 0})
        assert data["seq"] == previous["seq"] + 1
        self.latest[stream] = data
        kind, _, market = stream.partition("@")
        if kind == "ticker":
            assert data != previous | {"seq": data["seq"]}
            if (chance := data["chance"]) is not None:
                assert 0 <= chance <= 1
        if kind == "depth":
            bids = self._update(market, "b", data)[::-1]
            asks = self._update(market, "a", data)
            assert not (bids and asks) or float(bids[0][0]) < float(asks[0][0]), "crossed"
            self._books[market, data["seq"]] = bids, asks

    def book(self, market, seq):
        return self._books[market, seq] if seq else ([], [])

    def _update(self, market, side, data):
        levels = self._levels[market, side]
        for level in data[side]:
            levels[float(level[0])] = level
        return [level for _, level in sorted(levels.items()) if level[1] != "0"]
