"""Markets: what anyone can read of them, and how an operator runs them."""

from collections.abc import Iterator
from datetime import datetime
from typing import Unpack

from msgspec.structs import replace

from oddsmith.client import messages, models
from oddsmith.client.base import BaseClient
from oddsmith.client.models import Amount, Market, NamedOutcome, Number, SettlementPreview
from oddsmith.client.periods import Period, as_filters
from oddsmith.client.questions import MARKET, whole_preview
from oddsmith.client.request import Request
from oddsmith.client.updates import DepthUpdate


class Markets(BaseClient):
    def markets(
        self,
        *,
        status: models.MarketStatus | None = None,
        search: str | None = None,
        tag: str | None = None,
        event: str | None = None,
    ) -> Iterator[Market]:
        return self._list("/v1/markets", Market, status=status, q=search, tag=tag, event=event)

    def market(self, market: str) -> Market:
        return self.send(Request("GET /v1/markets/{market}", Market, {"market": market}))

    def depth(
        self,
        market: str,
        levels: int | None = None,
        *,
        at: datetime | None = None,
        seq: int | None = None,
    ) -> models.Depth:
        """The book now, or as it stood `at` a time or after the depth message with that `seq`."""
        fields = {"market": market, "levels": levels, "at": at, "seq": seq}
        return self.send(Request("GET /v1/markets/{market}/depth", models.Depth, fields))

    def depth_changes(
        self, market: str, *, start: datetime | None = None, end: datetime | None = None
    ) -> Iterator[DepthUpdate]:
        """The depth stream's past messages, oldest first. The first is a snapshot."""
        path, period = "/v1/markets/{market}/depth-changes", Period(start=start, end=end)
        for update in self._list(path, DepthUpdate, market=market, **as_filters(period)):
            yield replace(update, stream=f"depth@{market}")

    def trades(self, market: str, **period: Unpack[Period]) -> Iterator[models.Trade]:
        path = "/v1/markets/{market}/trades"
        return self._list(path, models.Trade, market=market, **as_filters(period))

    def chances(
        self, market: str, interval: str | None = None, **period: Unpack[Period]
    ) -> Iterator[models.Chance]:
        """Each change of the market's chance, or the last of each `interval`."""
        path = "/v1/markets/{market}/chances"
        return self._list(
            path, models.Chance, market=market, interval=interval, **as_filters(period)
        )

    def candles(
        self, market: str, interval: str = "1m", **period: Unpack[Period]
    ) -> Iterator[models.Candle]:
        path = "/v1/markets/{market}/candles"
        return self._list(
            path, models.Candle, market=market, interval=interval, **as_filters(period)
        )

    def market_revisions(self, market: str) -> Iterator[models.Revision]:
        """The market as it stood before each edit since its first trade."""
        return self._list("/v1/markets/{market}/revisions", models.Revision, market=market)

    def create_market(
        self, market: str, title: str, **terms: Unpack[messages.MarketTerms]
    ) -> Market:
        return self.send(messages.create_market(market, title, **terms))

    def edit_market(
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
        return self.send(MARKET.edit(market, revision, title=title, **details))

    def pause_market(self, market: str) -> Market:
        return self.send(MARKET.change("PAUSE", market))

    def resume_market(self, market: str, closes_at: datetime | None = None) -> Market:
        return self.send(MARKET.change("RESUME", market, closes_at=closes_at))

    def close_market(self, market: str) -> Market:
        return self.send(MARKET.change("CLOSE", market))

    def pause_exchange(self) -> models.ExchangeStatus:
        """Pause every open market, and any that would open meanwhile."""
        return self.send(messages.pause_exchange())

    def resume_exchange(self) -> models.ExchangeStatus:
        return self.send(messages.resume_exchange())

    def exchange_status(self) -> models.ExchangeStatus:
        return self.send(messages.exchange_status())

    def subsidize_market(
        self,
        market: str,
        amount: Amount,
        txn_id: str | None = None,
        *,
        chance: Number | None = None,
    ) -> Market:
        """Start a house or deepen it. A `chance` moves it there."""
        return self.send(messages.subsidize_market(market, amount, txn_id, chance=chance))

    def preview_settlement(
        self, market: str, outcome: NamedOutcome | None = None, *, yes_value: Amount | None = None
    ) -> SettlementPreview:
        """Who would be paid what. `items` has every holder."""
        return self._preview("SETTLEMENT", market=market, outcome=outcome, yes_value=yes_value)

    def settle_market(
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
        return self.send(MARKET.rule("SETTLE", market, pay_at=pay_at, **fields))

    def preview_correction(
        self, market: str, outcome: NamedOutcome | None = None, *, yes_value: Amount | None = None
    ) -> SettlementPreview:
        """Who would gain and lose what by another result. Each `amount` is a difference."""
        return self._preview("CORRECTION", market=market, outcome=outcome, yes_value=yes_value)

    def correct_market(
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
        return self.send(MARKET.rule("CORRECT", market, **fields))

    def _preview(self, what: str, **fields: object) -> SettlementPreview:
        return whole_preview(self.send, f"PREVIEW_{what}", SettlementPreview, **fields)
