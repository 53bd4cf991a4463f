"""Markets: what anyone can read of them, and how an operator runs them."""

from datetime import UTC, datetime, timedelta
from typing import Unpack

from msgspec.structs import replace

from oddsmith.client import messages, models
from oddsmith.client.base import BaseClient
from oddsmith.client.models import Amount, Market, NamedOutcome, Number, SettlementPreview
from oddsmith.client.modes import Pages, call, listing
from oddsmith.client.paging import Mapped
from oddsmith.client.periods import Period, as_filters
from oddsmith.client.questions import MARKET, whole_preview
from oddsmith.client.replay import PastUpdate, Replay, as_updates
from oddsmith.client.request import Request
from oddsmith.client.updates import DepthUpdate


class Markets(BaseClient):
    @listing
    def markets(
        self,
        *,
        status: models.MarketStatus | None = None,
        search: str | None = None,
        tag: str | None = None,
        event: str | None = None,
    ) -> Pages[Market]:
        return self._list("/v1/markets", Market, status=status, q=search, tag=tag, event=event)

    @call
    async def market(self, market: str) -> Market:
        return await self._send(Request("GET /v1/markets/{market}", Market, {"market": market}))

    @call
    async def depth(
        self,
        market: str,
        levels: int | None = None,
        *,
        at: datetime | None = None,
        seq: int | None = None,
    ) -> models.Depth:
        """The book now, or as it stood `at` a time or after the depth message with that `seq`."""
        fields = {"market": market, "levels": levels, "at": at, "seq": seq}
        return await self._send(Request("GET /v1/markets/{market}/depth", models.Depth, fields))

    @listing
    def depth_changes(
        self, market: str, *, start: datetime | None = None, end: datetime | None = None
    ) -> Pages[DepthUpdate]:
        """The depth stream's past messages, oldest first. The first is a snapshot."""
        return self._depth_changes(market, Period(start=start, end=end))

    @listing
    def trades(self, market: str, **period: Unpack[Period]) -> Pages[models.Trade]:
        return self._trades(market, period)

    @listing
    def replay(
        self, *markets: str, start: datetime | None = None, end: datetime | None = None
    ) -> Pages[PastUpdate]:
        """What their `depth` and `trade` streams carried, in order of time, until `end` or now."""
        # Without a fixed end, a list that is read later would run on past the others.
        period = Period(start=start, end=end or datetime.now(UTC) + timedelta(milliseconds=1))
        sources: list[Pages[PastUpdate]] = []
        for market in dict.fromkeys(markets):
            trades = self._trades(market, period | {"oldest_first": True})
            sources += [as_updates(trades), self._depth_changes(market, period)]
        return Replay(sources)

    @listing
    def chances(
        self, market: str, interval: str | None = None, **period: Unpack[Period]
    ) -> Pages[models.Chance]:
        """Each change of the market's chance, or the last of each `interval`."""
        path = "/v1/markets/{market}/chances"
        return self._list(
            path, models.Chance, market=market, interval=interval, **as_filters(period)
        )

    @listing
    def candles(
        self, market: str, interval: str = "1m", **period: Unpack[Period]
    ) -> Pages[models.Candle]:
        path = "/v1/markets/{market}/candles"
        return self._list(
            path, models.Candle, market=market, interval=interval, **as_filters(period)
        )

    @listing
    def market_revisions(self, market: str) -> Pages[models.Revision]:
        """The market as it stood before each edit since its first trade."""
        return self._list("/v1/markets/{market}/revisions", models.Revision, market=market)

    @call
    async def create_market(
        self, market: str, title: str, **terms: Unpack[messages.MarketTerms]
    ) -> Market:
        return await self._send(messages.create_market(market, title, **terms))

    @call
    async def edit_market(
        self,
        market: str,
        title: str | None = None,
        *,
        revision: int | None = None,
        **details: Unpack[messages.MarketDetails],
    ) -> Market:
        """None removes `closes_at` or `max_exposure`, and `opens_at=None` opens the market now.

        With the `revision` that you read, it raises `Changed` if anyone has edited it since.
        """
        return await self._send(MARKET.edit(market, revision, title=title, **details))

    @call
    async def pause_market(self, market: str) -> Market:
        return await self._send(MARKET.change("PAUSE", market))

    @call
    async def resume_market(self, market: str, closes_at: datetime | None = None) -> Market:
        return await self._send(MARKET.change("RESUME", market, closes_at=closes_at))

    @call
    async def close_market(self, market: str) -> Market:
        return await self._send(MARKET.change("CLOSE", market))

    @call
    async def pause_exchange(self) -> models.ExchangeStatus:
        """Pause every open market, and any that would open meanwhile."""
        return await self._send(messages.pause_exchange())

    @call
    async def resume_exchange(self) -> models.ExchangeStatus:
        return await self._send(messages.resume_exchange())

    @call
    async def exchange_status(self) -> models.ExchangeStatus:
        return await self._send(messages.exchange_status())

    @call
    async def subsidize_market(
        self,
        market: str,
        amount: Amount,
        txn_id: str | None = None,
        *,
        chance: Number | None = None,
    ) -> Market:
        """Start a house or deepen it. A `chance` moves it there."""
        return await self._send(messages.subsidize_market(market, amount, txn_id, chance=chance))

    @call
    async def preview_settlement(
        self, market: str, outcome: NamedOutcome | None = None, *, yes_value: Amount | None = None
    ) -> SettlementPreview:
        """Who would be paid what. `items` has every holder."""
        return await self._preview(
            "SETTLEMENT", market=market, outcome=outcome, yes_value=yes_value
        )

    @call
    async def settle_market(
        self,
        market: str,
        outcome: NamedOutcome | None = None,
        *,
        yes_value: Amount | None = None,
        note: str | None = None,
        pay_at: datetime | None = None,
        token: str | None = None,
    ) -> Market:
        """With a preview's `token`, it raises `Changed` if holdings have changed since."""
        fields = {"outcome": outcome, "yes_value": yes_value, "note": note, "token": token}
        return await self._send(MARKET.rule("SETTLE", market, pay_at=pay_at, **fields))

    @call
    async def preview_correction(
        self, market: str, outcome: NamedOutcome | None = None, *, yes_value: Amount | None = None
    ) -> SettlementPreview:
        """Who would gain and lose what by another result. Each `amount` is a difference."""
        return await self._preview(
            "CORRECTION", market=market, outcome=outcome, yes_value=yes_value
        )

    @call
    async def correct_market(
        self,
        market: str,
        outcome: NamedOutcome | None = None,
        *,
        yes_value: Amount | None = None,
        note: str,
        token: str | None = None,
    ) -> Market:
        """Leave everyone as if it had settled so at first."""
        fields = {"outcome": outcome, "yes_value": yes_value, "note": note, "token": token}
        return await self._send(MARKET.rule("CORRECT", market, **fields))

    async def _preview(self, what: str, **fields: object) -> SettlementPreview:
        return await whole_preview(self._send, f"PREVIEW_{what}", SettlementPreview, **fields)

    def _trades(self, market: str, period: Period) -> Pages[models.Trade]:
        path = "/v1/markets/{market}/trades"
        return self._list(path, models.Trade, market=market, **as_filters(period))

    def _depth_changes(self, market: str, period: Period) -> Pages[DepthUpdate]:
        path = "/v1/markets/{market}/depth-changes"
        changes = self._list(path, DepthUpdate, market=market, **as_filters(period))
        return Mapped(lambda update: replace(update, stream=f"depth@{market}"), changes)
