"""Bringing back from SQL what the engine no longer holds, when a command needs it."""

import time
from contextlib import suppress
from copy import copy
from functools import partial

from engine.commands import Command
from engine.effort import ROWS_PER_SECOND
from engine.errors import Refusal
from engine.exchange import Exchange
from engine.public.replies import Reply
from persistence.reads import history, holders
from persistence.store import Store
from tasks.matching.errands import Errands

# How long trading may wait for SQL to give a settled question's holders, and an ended order.
HOLDERS_S, HOLDERS_S_PER_TRADE, LONGEST_HOLDERS_S = 1.0, 0.0002, 30
ORDER_S = 0.1
# Ended orders only add detail to a refusal, so all users' together get this share of the time.
ORDERS_SHARE = 0.02
ORDERS_PER_SECOND = 50  # For one user.


class Recall:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._for_holders = Errands("the holders cannot be read")
        self._for_orders = Errands("the order cannot be read")
        self._rested_at = 0.0  # When the time spent on orders will have been earned back.

    def holders(self, exchange: Exchange, command: Command, head: int) -> None:
        """If they cannot be had, the engine refuses the command."""
        if question := exchange.lacks_holders(command):
            markets = [copy(book.market) for book in question.books]
            read = partial(holders.settled_positions, self._store, markets, head)
            trades = sum(book.stats.trade_count for book in question.books)
            name = markets[0].id, markets[0].seq  # Each correction raises it.
            limit_s = min(HOLDERS_S + trades * HOLDERS_S_PER_TRADE, LONGEST_HOLDERS_S)
            with suppress(Refusal):
                if (positions := self._for_holders.run(read, limit_s, name)) is not None:
                    exchange.supply_holders(question, positions)

    def ended_order(self, exchange: Exchange, command: Command, refusal: Reply) -> bool:
        """Whether the engine can now say how the order that this command names has ended."""
        name, started = exchange.lacks_order(command, refusal), time.monotonic()
        if name is None or self._rested_at > started + ORDER_S / ORDERS_SHARE:
            return False
        state, asker = exchange.state, f"old orders of {getattr(command, 'user_id', None)}"
        order = None
        with suppress(Refusal):
            state.effort.spend(asker, state.totals.time_ms, ROWS_PER_SECOND // ORDERS_PER_SECOND)
            order = self._for_orders.run(partial(history.ended_order, self._store, name), ORDER_S)
        spent_s = time.monotonic() - started
        self._rested_at = max(self._rested_at, started) + spent_s / ORDERS_SHARE
        if order:
            state.ended.add(order)
        return order is not None
