"""The rows that a drill left in the database."""

from collections import defaultdict

import msgspec
from sqlalchemy import select

from engine.public import replies
from engine.records import HOUSE_ORDER_ID, Market, Movement, Order, Trade
from persistence.sql import bulk, tables
from persistence.store import Store


class Stored:
    def __init__(self, store: Store) -> None:
        with store.database.reading() as sql:
            self.orders = {row.id: row for row in bulk.read(sql, Order, select(tables.orders))}
            self.markets = {row.id: row for row in bulk.read(sql, Market, select(tables.markets))}
            self.movements = bulk.read(sql, Movement, select(tables.movements))
            self.trades = bulk.read(sql, Trade, select(tables.trades).order_by("id"))
            actions = select(*tables.operator_actions.c["time_ms", "type"]).order_by("id")
            self.actions = sql.execute(actions).all()
        self.tagged: defaultdict[tuple[str, object], list[int]] = defaultdict(list)
        for order in self.orders.values():
            self.tagged[order.user_id, order.client_order_id or order.expires_ms].append(order.id)
        self.taken: defaultdict[int, list[object]] = defaultdict(list)
        self.taken_by_house: defaultdict[int, list[object]] = defaultdict(list)
        self.fills: defaultdict[int, list[Trade]] = defaultdict(list)  # By order.
        for trade in self.trades:
            self.fills[trade.maker_order_id].append(trade)
            self.fills[trade.taker_order_id].append(trade)
            self.taken[trade.taker_order_id].append(msgspec.to_builtins(replies.order_fill(trade)))
            if trade.taker_order_id == HOUSE_ORDER_ID:
                fill = msgspec.to_builtins(replies.makers_fill(trade))
                self.taken_by_house[trade.maker_order_id].append(fill)
        self.with_id: defaultdict[str | None, list[Movement]] = defaultdict(list)
        for movement in self.movements:
            self.with_id[movement.txn_id].append(movement)

    def has_fills(self, order_id: int, told: list[object]) -> bool:
        """A reply has all that the order took, and then what the house at once took of the rest."""
        taken = self.taken[order_id]
        return told == [*taken, *self.taken_by_house[order_id]][: max(len(told), len(taken))]
