"""A reader of the public streams, which knows only what they have said."""

from collections import defaultdict


class Subscriber:
    def __init__(self):
        self.latest = {}
        self.recorded = set()  # The markets that have a whole book on record.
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

    def check_record(self, messages, feed, now_ms):
        """A commit's `depth_messages`, as JSON, against the feed that has just been read."""
        told = [
            [stream.removeprefix("depth@"), data["seq"], data["T"], data["b"], data["a"]]
            for stream, data in feed
            if data["e"] == "depth"
        ]
        # One with no changes is never sent. It records a book that had no record.
        assert [row[:5] for row in messages if row[3] or row[4]] == told
        for market, seq, time_ms, bids, asks, whole_book in messages:
            assert time_ms == now_ms
            if whole_book:
                assert tuple(whole_book) == self.book(market, seq)
                self.recorded.add(market)
            assert whole_book or ((bids or asks) and market in self.recorded)

    def book(self, market, seq):
        return self._books[market, seq] if seq else ([], [])

    def _update(self, market, side, data):
        levels = self._levels[market, side]
        for level in data[side]:
            levels[float(level[0])] = level
        return [level for _, level in sorted(levels.items()) if level[1] != "0"]
