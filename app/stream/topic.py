"""One stream and its subscribers, who get every update in sequence or else a fresh start."""

from app.stream.outlet import Outlet, frame, to_json
from engine.public.feed import MARKETS_STREAM


class Topic:
    def __init__(self, name: str) -> None:
        self.name = name  # As the matcher knows it: "depth@rain", "user@ann".
        self.kind, _, self.subject = name.partition("@")
        self.public_name = "user" if self.kind == "user" else name
        self.has_snapshot = self.kind not in ("trade", MARKETS_STREAM)
        self.seq: int | None = None
        self.joining: set[Outlet] = set()  # Not yet told that they are subscribed.
        self.live: set[Outlet] = set()
        self.waiting: set[Outlet] = set()  # For a snapshot.
        self.unsent: list[bytes] = []

    def add(self, outlet: Outlet) -> None:
        """A stream that has a snapshot opens with one, each time that it is asked for."""
        self.discard(outlet)
        (self.waiting if self.has_snapshot else self.live).add(outlet)

    def discard(self, outlet: Outlet) -> None:
        self.joining.discard(outlet)
        self.live.discard(outlet)
        self.waiting.discard(outlet)

    def pass_on(self, seq: int, update: bytes) -> None:
        """Queue an update for the live subscribers. The hub has seen to any gap before it."""
        self.seq = seq
        if self.live:
            self.unsent.append(frame(update))

    def skip_to(self, seq: int) -> None:
        """Messages were missed. Nothing may be unsent."""
        if self.has_snapshot:
            self.waiting |= self.live
            self.live = set()
        elif self.seq is not None:
            self._tell(self.live, {"e": "gap", "s": self.subject, "seq": seq})
        self.seq = seq

    def start_from(self, snapshot: object) -> None:
        """The snapshot is of `self.seq`. Nothing may be unsent."""
        self._tell(self.waiting, snapshot)
        self.live |= self.waiting
        self.waiting = set()

    def _tell(self, outlets: set[Outlet], data: object) -> None:
        update = frame(to_json({"stream": self.public_name, "data": data}))
        for outlet in outlets:
            outlet.write(update)
