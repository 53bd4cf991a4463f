"""Cuts a journal entry into the updates of the private `user` streams."""

from collections.abc import Container
from typing import Any

from engine.money import cash_text, price_number
from engine.public import replies
from engine.records import Changes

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
    markets = {market.id: market for market in changes.markets}
    for movement in changes.movements:
        if movement.kind in _LISTS and (data := found.get(movement.user_id)):
            market = markets[movement.market or ""]
            # Clients of 0.1 need a number here, so a refund shows the value of "void".
            yes_value = market.payout // 2 if market.yes_value is None else market.yes_value
            settlement = {
                "market": market.id,
                "outcome": market.outcome,
                "yesValue": price_number(yes_value),
                "refunded": market.yes_value is None,
                "amount": cash_text(movement.amount),
            }
            data[_LISTS[movement.kind]].append(settlement)
    return found
