"""Paying out a closed market."""

import heapq

from engine import positions
from engine.commands import PreviewSettlement, SettleMarket
from engine.errors import Refusal, invalid
from engine.money import cash_text, price_number, short_text
from engine.public import replies
from engine.public.replies import Payout, SettlementPreview
from engine.records import Market, Position
from engine.rules import markets
from engine.state import State


def settle_market(state: State, command: SettleMarket) -> replies.Market:
    book = state.book(command.market)
    market = book.market
    yes_value = _yes_value(market, command)
    if market.status == "settled":
        if yes_value != market.yes_value:
            raise _already_settled(market)
        return markets.view(book)
    if market.status != "closed":
        raise Refusal("MARKET_NOT_CLOSED", f"market {market.id} is {market.status}; close it first")

    for position in book.positions.values():
        account = state.accounts[position.user_id]
        state.changing_balance(account)
        state.changing_position(account, book).settled = True
        if position.yes or position.no:
            amount = _worth(position, market, yes_value)
            movement = state.move_cash(account, "payout", amount)
            movement.market, movement.quantity = market.id, position.yes + position.no
            positions.dispose(position, position.yes, position.no, amount)
        del account.positions[market.id]
    book.positions = {}
    book.stats.open_interest = 0
    markets.change(
        state,
        book,
        status="settled",
        outcome=command.outcome,
        yes_value=yes_value,
        settled_ms=state.totals.time_ms,
    )
    return markets.view(book)


def preview_settlement(state: State, command: PreviewSettlement) -> SettlementPreview:
    """Who would be paid what, in pages ordered by user id."""
    book = state.book(command.market)
    market = book.market
    yes_value = _yes_value(market, command)
    if market.status == "settled":
        raise _already_settled(market)
    holders = [user_id for user_id, held in book.positions.items() if held.yes or held.no]
    page = heapq.nsmallest(command.limit + 1, (user for user in holders if user > command.cursor))
    shown = [book.positions[user_id] for user_id in page[: command.limit]]
    return SettlementPreview(
        market=market.id,
        yes_value=price_number(yes_value),
        no_value=price_number(market.payout - yes_value),
        holders=len(holders),
        total=cash_text(book.stats.open_interest * market.payout),
        items=[
            Payout(held.user_id, held.yes, held.no, cash_text(_worth(held, market, yes_value)))
            for held in shown
        ],
        next=shown[-1].user_id if len(page) > command.limit else None,
    )


def _yes_value(market: Market, command: SettleMarket | PreviewSettlement) -> int:
    if command.yes_value is None:
        values = {"yes": market.payout, "no": 0, "void": market.payout // 2}
        return values[command.outcome or ""]
    if command.yes_value > market.payout:
        raise invalid("yesValue", f"must be at most the payout, {short_text(market.payout)}")
    return command.yes_value


def _worth(position: Position, market: Market, yes_value: int) -> int:
    return position.yes * yes_value + position.no * (market.payout - yes_value)


def _already_settled(market: Market) -> Refusal:
    value = short_text(market.yes_value or 0)
    return Refusal("ALREADY_SETTLED", f"market {market.id} has settled with YES at {value}")
