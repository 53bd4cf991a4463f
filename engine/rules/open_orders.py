"""Finding a user's open orders, and saying what became of one that is not open."""

from collections.abc import Iterable

from engine.commands import Command
from engine.ended import OrderName
from engine.errors import Refusal
from engine.public import replies
from engine.records import Order
from engine.state import State


class OrderCommand(Command):
    """Names one open order. Only an operator may leave out `user_id`."""

    user_id: str | None = None
    order_id: str | None = None
    client_order_id: str | None = None
    market: str | None = None

    def order_name(self) -> OrderName | None:
        if self.order_id is not None:
            is_id = self.order_id.isdecimal() and not self.order_id.startswith("0")
            return int(self.order_id) if is_id else None
        return (
            (self.user_id, self.client_order_id) if self.user_id and self.client_order_id else None
        )

    def find(self, state: State) -> Order:
        if self.market is not None:
            state.book(self.market)
        name, order = self.order_name(), None
        if isinstance(name, int):
            order = state.orders.get(name) or state.ended.find(name)
        elif name:
            order = state.account(name[0]).by_client_id.get(name[1]) or state.ended.find(name)
        if (
            order is None
            or self.user_id not in (None, order.user_id)
            or self.market not in (None, order.market)
        ):
            problem = "you have no such open order; it may have filled or ended"
            raise Refusal("ORDER_NOT_OPEN", problem)
        if order.status != "open":
            raise Refusal("ORDER_NOT_OPEN", _how_it_ended(order), order=replies.order(order))
        return order


def open_orders(
    state: State, user_id: str, market: str | None, group: str | None = None
) -> list[Order]:
    """The user's resting orders, oldest first."""
    account = state.account(user_id)
    orders: Iterable[Order] = (account.group(group) if group else account).orders.values()
    if market is not None:
        state.book(market)
        orders = [order for order in orders if order.market == market]
    return sorted(orders, key=lambda order: order.id)


def _how_it_ended(order: Order) -> str:
    if order.status == "filled":
        return f"order {order.id} has filled"
    how = "has expired" if order.status == "expired" else f"was {order.status} ({order.reason})"
    return f"order {order.id} {how}, with {order.filled} of {order.quantity} filled"
