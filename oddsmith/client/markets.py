"""Markets: what anyone can read of them, and how an operator runs them."""

from collections.abc import Iterator
from datetime import datetime
from typing import Unpack

from msgspec.structs import replace

from oddsmith.client import messages, models
from oddsmith.client.base import FURTHER_PAGES, BaseClient
from oddsmith.client.models import Amount, Market, Outcome, SettlementPreview
from oddsmith.client.request import Repeat, Request
from oddsmith.client.transport import NULL


class Markets(BaseClient):
    def markets(
        self, *, status: models.MarketStatus | None = None, search: str | None = None
    ) -> Iterator[Market]:
        return self._list("/v1/markets", Market, status=status, q=search)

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

    def create_market(
        self, market: str, title: str, **terms: Unpack[messages.MarketTerms]
    ) -> Market:
        return self.send(messages.create_market(market, title, **terms))

    def edit_market(
        self, market: str, title: str | None = None, **details: Unpack[messages.MarketDetails]
    ) -> Market:
        """`closes_at=None` removes the closing time, and `opens_at=None` opens the market now."""
        given = {name: NULL if value is None else value for name, value in details.items()}
        return self._change("EDIT_MARKET", market=market, title=title, **given)

    def pause_market(self, market: str) -> Market:
        return self._change("PAUSE_MARKET", market=market)

    def resume_market(self, market: str, closes_at: datetime | None = None) -> Market:
        return self._change("RESUME_MARKET", market=market, closes_at=closes_at)

    def close_market(self, market: str) -> Market:
        return self._change("CLOSE_MARKET", market=market)

    def preview_settlement(
        self, market: str, outcome: Outcome | None = None, *, yes_value: Amount | None = None
    ) -> SettlementPreview:
        """Who would be paid what. `items` has every holder."""
        fields = {"market": market, "outcome": outcome, "yes_value": yes_value}
        request = Request("PREVIEW_SETTLEMENT", SettlementPreview, fields)
        page = self.send(request.having(limit=FURTHER_PAGES))
        items = list(page.items)
        while page.next:
            page = self.send(request.having(limit=FURTHER_PAGES, cursor=page.next))
            items += page.items
        return replace(page, items=items)

    def settle_market(
        self, market: str, outcome: Outcome | None = None, *, yes_value: Amount | None = None
    ) -> Market:
        return self._change("SETTLE_MARKET", market=market, outcome=outcome, yes_value=yes_value)

    def _change(self, name: str, **fields: object) -> Market:
        return self.send(Request(name, Market, fields, Repeat.AGAIN))
