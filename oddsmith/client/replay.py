"""Markets' past, as the updates that their `depth` and `trade` streams carried."""

import heapq
import itertools
from collections import deque
from collections.abc import Sequence

from oddsmith.client.models import Trade
from oddsmith.client.modes import Pages
from oddsmith.client.paging import Mapped
from oddsmith.client.updates import DepthUpdate, TradeUpdate

PastUpdate = DepthUpdate | TradeUpdate


def as_updates(trades: Pages[Trade]) -> Pages[TradeUpdate]:
    """A trade's `seq` is not recorded, so these count from 1."""
    seqs = itertools.count(1)

    def as_update(trade: Trade) -> TradeUpdate:
        fields = {name: getattr(trade, name) for name in Trade.__struct_fields__}
        return TradeUpdate(stream=f"trade@{trade.market}", seq=next(seqs), **fields)

    return Mapped(as_update, trades)


class Replay:
    """Merges lists that are each oldest first, holding one page of each."""

    def __init__(self, sources: Sequence[Pages[PastUpdate]]) -> None:
        self._sources = sources
        self._unread: list[deque[PastUpdate]] = [deque() for _ in sources]
        self._to_fetch = list(range(len(sources)))
        self._heads: list[tuple[int, int, int]] = []  # Each source's next: time, rank and source.

    async def next_page(self) -> Sequence[PastUpdate]:
        while self._to_fetch:
            source = self._to_fetch[-1]
            self._unread[source].extend(await self._sources[source].next_page())
            self._to_fetch.pop()
            if self._unread[source]:
                self._offer(source)
        merged = []
        # Once a source runs dry, its next page could hold the oldest update of all.
        while self._heads and not self._to_fetch:
            *_, source = heapq.heappop(self._heads)
            merged.append(self._unread[source].popleft())
            if self._unread[source]:
                self._offer(source)
            else:
                self._to_fetch.append(source)
        return merged

    def _offer(self, source: int) -> None:
        update = self._unread[source][0]
        # Within a millisecond: the opening book, then trades, then what they did to the book.
        rank = 0 if update.snapshot else 1 if isinstance(update, TradeUpdate) else 2
        heapq.heappush(self._heads, (update.timestamp, rank, source))
