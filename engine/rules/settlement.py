"""Paying out a closed market."""

import heapq

from engine import ledger
from engine.commands import Query
from engine.errors import Refusal, invalid
from engine.money import Money, cash_text, price_number, short_text
from engine.public import replies
from engine.public.replies import Payout, SettlementPreview
from engine.records import Market, Outcome
from engine.rules import markets
from engine.state import State


class SettleMarket(markets.MarketCommand, tag="SETTLE_MARKET"):
    outcome: Outcome | None = None
    yes_value: Money | None = None

    def run(self, state: State) -> replies.Market:
        book = state.book(self.market)
        market = book.market
        yes_value = _yes_value(market, self)
        if market.status == "settled":
            if yes_value != market.yes_value:
                raise _already_settled(market)
            return replies.market_of(book)
        if market.status != "closed":
            raise Refusal(
                "MARKET_NOT_CLOSED", f"market {market.id} is {market.status}; close it first"
            )

        ledger.pay_out(state, book, yes_value)
        markets.change(
            state,
            book,
            status="settled",
            outcome=self.outcome,
            yes_value=yes_value,
            settled_ms=state.totals.time_ms,
        )
        return replies.market_of(book)


class PreviewSettlement(Query, tag="PREVIEW_SETTLEMENT"):
    reply_type = "SETTLEMENT_PREVIEW"

    market: str
    outcome: Outcome | None = None
    yes_value: Money | None = None
    limit: int = 100
    cursor: str = ""

    def run(self, state: State) -> SettlementPreview:
        """Who would be paid what, in pages ordered by user id."""
        book = state.book(self.market)
        market = book.market
        yes_value = _yes_value(market, self)
        if market.status == "settled":
            raise _already_settled(market)
        holders = [user_id for user_id, held in book.positions.items() if held.yes or held.no]
        page = heapq.nsmallest(self.limit + 1, (user for user in holders if user > self.cursor))
        shown = [book.positions[user_id] for user_id in page[: self.limit]]
        return SettlementPreview(
            market=market.id,
            yes_value=price_number(yes_value),
            no_value=price_number(market.payout - yes_value),
            holders=len(holders),
            total=cash_text(book.stats.open_interest * market.payout),
            items=[
                Payout(
                    held.user_id,
                    held.yes,
                    held.no,
                    cash_text(ledger.worth(held, market.payout, yes_value)),
                )
                for held in shown
            ],
            next=shown[-1].user_id if len(page) > self.limit else None,
        )


def _yes_value(market: Market, command: SettleMarket | PreviewSettlement) -> int:
    if command.yes_value is None:
        values = {"yes": market.payout, "no": 0, "void": market.payout // 2}
        return values[command.outcome or ""]
    if command.yes_value > market.payout:
        raise invalid("yesValue", f"must be at most the payout, {short_text(market.payout)}")
    return command.yes_value


def _already_settled(market: Market) -> Refusal:
    value = short_text(market.yes_value or 0)
    return Refusal("ALREADY_SETTLED", f"market {market.id} has settled with YES at {value}")
