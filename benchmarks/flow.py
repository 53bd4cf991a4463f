"""Seeded order flows."""

import random
from typing import NamedTuple

MARKET = "bench"
PAYOUT_TICKS = 100


class Order(NamedTuple):
    trader: int
    is_bid: bool
    ticks: int  # The YES price, in tenths.
    quantity: int
    market: str = MARKET


def crossing_flow(count: int, traders: int, seed: int) -> list[Order]:
    """Limit orders around the middle of the book, of which about half trade on arrival."""
    rng = random.Random(seed)
    orders = []
    for number in range(count):
        is_bid, reach = rng.random() < 0.5, rng.randint(-2, 6)
        ticks = PAYOUT_TICKS // 2 + (reach if is_bid else -reach)
        orders.append(Order(number % traders, is_bid, ticks, rng.randint(1, 20)))
    return orders


def in_runs(count: int, traders: int, length: int, seed: int) -> list[Order]:
    """The same prices, sent by one trader at a time and on one side, so as not to self-trade."""
    orders = []
    for number, order in enumerate(crossing_flow(count, traders, seed)):
        turn, trader = divmod(number // length, traders)
        is_bid = (trader + turn // 2) % 2 == 0
        ticks = order.ticks if order.is_bid == is_bid else PAYOUT_TICKS - order.ticks
        orders.append(Order(trader, is_bid, ticks, order.quantity))
    return orders


def as_yes_or_no(order: Order) -> dict[str, object]:
    """An ask is a bid for NO, which needs no contracts in hand."""
    ticks = order.ticks if order.is_bid else PAYOUT_TICKS - order.ticks
    side = "yes" if order.is_bid else "no"
    return {"side": side, "price": ticks / 10, "quantity": order.quantity}
