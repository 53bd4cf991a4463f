"""The orders that ended lately, so that a late cancel can be told how, without asking SQL."""

from engine.records import Order

GENERATION = 100_000  # Of names. An order has one or two.

# An order's id, or its user and its clientOrderId.
OrderName = int | tuple[str, str]


class EndedOrders:
    """Kept in two generations, so that forgetting costs nothing for each order."""

    def __init__(self) -> None:
        self._newer: dict[OrderName, Order] = {}
        self._older: dict[OrderName, Order] = {}

    def add(self, order: Order) -> None:
        newer = self._newer
        newer[order.id] = order
        # One rejected for reusing a clientOrderId has no fingerprint, and no claim to that name.
        if order.client_order_id and order.fingerprint is not None:
            newer[order.user_id, order.client_order_id] = order
        if len(newer) >= GENERATION:
            self._older, self._newer = newer, {}

    def find(self, name: OrderName) -> Order | None:
        return self._newer.get(name) or self._older.get(name)
