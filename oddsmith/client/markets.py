"""Markets: what anyone can read of them, and how an operator runs them."""

from collections.abc import Iterator
from datetime import datetime
from typing import Unpack

from oddsmith.client import messages, models
from oddsmith.client.base import BaseClient
from oddsmith.client.models import Amount, Market, NamedOutcome, Number, SettlementPreview
from oddsmith.client.questions import MARKET, whole_preview
from oddsmith.client.request import Request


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

    def depth(self, market: str, levels: int | None = None) -> models.Depth:
        fields = {"market": market, "levels": levels}
        return self.send(Request("GET /v1/markets/{market}/depth", models.Depth, fields))

    def trades(self, market: str) -> Iterator[models.Trade]:
        return self._list("/v1/markets/{market}/trades", models.Trade, market=market)

    def candles(self, market: str, interval: str = "1m") -> Iterator[models.Candle]:
        path = "/v1/markets/{market}/candles"
        return self._list(path, models.Candle, market=market, interval=interval)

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
        """`closes_at=None` removes the closing time, and `opens_at=None` opens the market now.

        With the `revision` that you read, it raises `Changed` if anyone has edited it since.
        """
        return self.send(MARKET.edit(market, revision, title=title, **details))

    def pause_market(self, market: str) -> Market:
        return self.send(MARKET.change("PAUSE", market))

    def resume_market(self, market: str, closes_at: datetime | None = None) -> Market:
        return self.send(MARKET.change("RESUME", market, closes_at=closes_at))

    def close_market(self, market: str) -> Market:
        return self.send(MARKET.change("CLOSE", market))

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
