"""Bounds on work that changes nothing, which would otherwise let one caller hold up trading.

Effort is counted in rows: orders listed, price levels listed, and orders that a `fok` walked
in vain.
"""

from engine.errors import Refusal

ROWS_PER_SECOND = 50_000
BURST_MS = 1000
# Smaller jobs cost little more than any command does.
FREE_ROWS = 200
MAX_TRACKED = 100_000


class Effort:
    def __init__(self) -> None:
        self.is_limited = True
        self._rested_at_ms: dict[str, int] = {}

    def require(self, who: str, now_ms: int) -> None:
        if self.is_limited and self._rested_at_ms.get(who, 0) > now_ms + BURST_MS:
            raise Refusal("UNAVAILABLE", f"too many large requests from {who}; ask again shortly")

    def charge(self, who: str, now_ms: int, rows: int) -> None:
        if rows > FREE_ROWS:
            if len(self._rested_at_ms) >= MAX_TRACKED:
                self.forget()
            start_ms = max(self._rested_at_ms.get(who, 0), now_ms)
            self._rested_at_ms[who] = start_ms + rows * 1000 // ROWS_PER_SECOND

    def spend(self, who: str, now_ms: int, rows: int) -> None:
        if rows > FREE_ROWS:
            self.require(who, now_ms)
            self.charge(who, now_ms, rows)

    def forget(self) -> None:
        self._rested_at_ms.clear()
