"""Matching engines alone, on one flow. It runs in the rivals' environment, and prints JSON.

Each is given prices and sides ready in its own terms; making its order object is timed.
"""

import json
import sys
import time
from collections.abc import Callable, Sequence
from importlib import import_module

from benchmarks import flow
from engine.exchange import Exchange
from engine.money import UNIT
from engine.records import Side
from engine.rules.creation import CreateMarket
from engine.rules.orders import CreateOrder
from engine.rules.transfers import OnRamp

ORDERS = 100_000
TRADERS = [f"trader{number}" for number in range(64)]
MESSAGE_ORDERS = 100

Trial = Callable[[], None]


def oddsmith(orders: list[flow.Order]) -> Trial:
    """With balances, positions, replies, changed rows and the feeds."""
    exchange = Exchange()
    exchange.apply(CreateMarket("bench", "bench"))
    for trader in TRADERS:
        exchange.apply(OnRamp(trader, 10**9 * UNIT, trader))
    rows: list[tuple[str, Side, int, int]] = [
        (TRADERS[o.trader], "yes", o.quantity, o.ticks * UNIT // 10)
        if o.is_bid
        else (TRADERS[o.trader], "no", o.quantity, (flow.PAYOUT_TICKS - o.ticks) * UNIT // 10)
        for o in orders
    ]

    def trial() -> None:
        for at in range(0, len(rows), MESSAGE_ORDERS):
            exchange.begin(at)
            for trader, side, quantity, price in rows[at : at + MESSAGE_ORDERS]:
                exchange.apply(CreateOrder(trader, "bench", side, quantity, price))
            exchange.finish()
        if exchange.state.books["bench"].stats.order_count != len(rows):
            raise RuntimeError("orders were refused")

    return trial


def pyclob(orders: list[flow.Order]) -> Trial:
    rival = import_module("pyclob")
    book, accounts = (
        rival.OrderBook("bench"),
        {name: rival.Account(name, 10**13) for name in TRADERS},
    )
    sides = {True: rival.Side.BUY, False: rival.Side.SELL}
    rows = [(TRADERS[o.trader], sides[o.is_bid], o.ticks, o.quantity) for o in orders]

    def trial() -> None:
        for row in rows:
            book.place_order(rival.Order(*row), accounts)

    return trial


def pyorderbook(orders: list[flow.Order]) -> Trial:
    rival = import_module("pyorderbook")
    book = rival.Book()
    rows = [(rival.bid if o.is_bid else rival.ask, o.ticks / 10, o.quantity) for o in orders]

    def trial() -> None:
        for make, price, quantity in rows:
            book.match(make("bench", price, quantity))

    return trial


def lightmatchingengine(orders: list[flow.Order]) -> Trial:
    engine = import_module("lightmatchingengine.lightmatchingengine").LightMatchingEngine()
    return _calling(
        engine.add_order, [("bench", o.ticks, o.quantity, 2 - o.is_bid) for o in orders]
    )


def nanobook(orders: list[flow.Order]) -> Trial:
    rows = [("buy" if o.is_bid else "sell", o.ticks, o.quantity) for o in orders]
    return _calling(import_module("nanobook").Exchange().submit_limit, rows)


def _calling(submit: Callable[..., object], rows: Sequence[tuple[object, ...]]) -> Trial:
    def trial() -> None:
        for row in rows:
            submit(*row)

    return trial


def main(seed: int) -> None:
    orders, rates = flow.crossing_flow(ORDERS, len(TRADERS), seed), {}
    engines = (oddsmith, pyorderbook, pyclob, lightmatchingengine, nanobook)
    for prepare in engines[seed % 5 :] + engines[: seed % 5]:
        trial = prepare(orders)
        started = time.perf_counter()
        trial()
        rates[prepare.__name__] = ORDERS / (time.perf_counter() - started)
    print(json.dumps(rates))


if __name__ == "__main__":
    main(int(sys.argv[1]))
