"""Checks each stream's numbering, so that nothing out of sequence is ever passed on."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from oddsmith.client import updates
from oddsmith.client.updates import AnyUpdate, Stale

_SHAPES = {
    "depth": updates.DepthUpdate,
    "trade": updates.TradeUpdate,
    "ticker": updates.TickerUpdate,
    "status": updates.StatusUpdate,
    "market": updates.MarketUpdate,
    "user": updates.UserUpdate,
}
_DECODERS = {kind: msgspec.json.Decoder(shape, strict=False) for kind, shape in _SHAPES.items()}


class _Header(msgspec.Struct):
    e: str
    seq: Any = None


_decode_header = msgspec.json.Decoder(_Header).decode


class Sequencer:
    def __init__(self, names: Sequence[str], on_update: Callable[[AnyUpdate], None]) -> None:
        self._names, self._on_update = names, on_update
        self._seqs: dict[str, int] = {}  # Of the streams that are in step.
        self.wanted: set[str] = set()  # To subscribe to again, which brings a snapshot.

    def take(self, name: str, data: msgspec.Raw) -> None:
        header = _decode_header(data)
        if header.e == "heartbeat":
            for stream in self._names:
                self._expect(stream, header.seq.get(stream))
        elif header.e == "gap":
            self._seqs[name] = header.seq
            self._on_update(Stale(name, "the gateway missed messages"))
        elif decoder := _DECODERS.get(header.e):
            update: Any = decoder.decode(data)
            if update.snapshot or self._expect(name, update.seq - 1):
                self._seqs[name] = update.seq
                self._on_update(msgspec.structs.replace(update, stream=name))

    def lose_all(self, reason: str) -> None:
        # One with no snapshot keeps its place, to tell afterwards whether anything was missed.
        self._seqs = {name: seq for name, seq in self._seqs.items() if has_no_snapshot(name)}
        self.wanted.update(self._names)
        for name in self._names:
            self._on_update(Stale(name, reason))

    def _expect(self, name: str, seq: int | None) -> bool:
        """Whether the stream can go on from `seq`."""
        held = self._seqs.get(name)
        if has_no_snapshot(name):
            if seq is not None:
                self._seqs[name] = seq
                if held not in (None, seq):
                    missed = "changes" if name == "markets" else "trades"
                    self._on_update(Stale(name, f"{missed} were missed"))
            return True
        if held is not None and held != seq:
            del self._seqs[name]
            self.wanted.add(name)
            self._on_update(Stale(name, "messages were missed"))
        return name in self._seqs


def has_no_snapshot(name: str) -> bool:
    return name == "markets" or name.startswith("trade@")
