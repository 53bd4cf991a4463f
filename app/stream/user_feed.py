"""Cuts a journal entry into the updates of the private `user` streams."""

from collections import Counter
from collections.abc import Container
from typing import Any

from engine.groups import Group
from engine.money import cash_text, price_number
from engine.public import listings, replies
from engine.records import Changes, Market

_LISTS = {"payout": "settlements", "refund": "settlements", "correction": "corrections"}


def updates(changes: Changes, listening: Container[str]) -> dict[str, dict[str, Any]]:
    """The data for each listening user whom the entry touches."""
    found: dict[str, dict[str, Any]] = {
        row.user_id: {
            "e": "user",
            "seq": changes.totals.seq_base + row.seq,
            "balance": {"available": cash_text(row.available), "locked": cash_text(row.locked)},
            "orders": [],
            "fills": [],
            "positions": [],
            "groups": [],
            "settlements": [],
            "corrections": [],
        }
        for row in changes.balances
        if row.user_id in listening
    }
    if not found:
        return found
    for order in changes.orders:
        if data := found.get(order.user_id):
            data["orders"].append(replies.order(order))
    for trade in changes.trades:
        if data := found.get(trade.maker_user_id):
            data["fills"].append(replies.fill(trade, "maker"))
        if data := found.get(trade.taker_user_id):
            data["fills"].append(replies.fill(trade, "taker"))
    for position in changes.positions:
        if data := found.get(position.user_id):
            data["positions"].append(replies.position(position))
    for group in changes.groups:
        if data := found.get(group.user_id):
            data["groups"].append(replies.order_group(Group(group), changes.totals.time_ms))
    markets = {market.id: market for market in changes.markets}
    amounts: Counter[tuple[str, str, str]] = Counter()  # One commit may correct a market twice.
    for row in changes.movements:
        if row.kind in _LISTS and row.user_id in found:
            amounts[row.user_id, _LISTS[row.kind], row.market or ""] += row.amount
    for (user_id, name, market), amount in amounts.items():
        found[user_id][name].append(_settlement(markets[market], name == "settlements", amount))
    return found


def _settlement(market: Market, is_first: bool, amount: int) -> dict[str, Any]:
    result = next(iter(listings.corrections_of(market)), market) if is_first else market
    # Clients of 0.1 need a number here, so a refund shows the value of "void".
    yes_value = market.payout // 2 if result.yes_value is None else result.yes_value
    return {
        "market": market.id,
        "outcome": result.outcome,
        "yesValue": price_number(yes_value),
        "refunded": result.yes_value is None,
        "amount": cash_text(amount),
    }
