"""The rules for placing, amending and cancelling orders."""

from collections.abc import Iterable

from msgspec.structs import replace

from engine import matching, positions, receipts
from engine.book import Book
from engine.commands import (
    AmendOrder,
    CancelAll,
    CancelOrder,
    CreateOrder,
    OrderCommand,
    SuspendUser,
)
from engine.errors import Refusal, invalid
from engine.money import short_text, taker_fee
from engine.public import replies
from engine.public.replies import OrderCancelled, OrderPlaced, OrdersCancelled
from engine.records import Market, Order, OrderStatus
from engine.state import Account, State


def create_order(state: State, command: CreateOrder) -> OrderPlaced:
    key, fingerprint = receipts.key_of(command), None
    if key:
        fingerprint = receipts.fingerprint_of(command)
        if first_reply := state.receipts.recall(key, fingerprint, OrderPlaced):
            return first_reply
    account, now_ms = state.account(command.user_id), state.totals.time_ms
    if command.client_order_id in account.by_client_id:
        raise Refusal("ID_REUSED", "an open order has this clientOrderId; pick a new one")
    if account.balance.suspended:
        raise suspended(command.user_id)
    if command.deadline_ms is not None and now_ms > command.deadline_ms:
        raise Refusal("DEADLINE_PASSED", "the order reached the matcher after its deadline")
    book = _open_book(state, command.market)
    if command.expires_ms is not None and command.expires_ms <= now_ms:
        raise invalid("expiresAt", "must be in the future")

    order = _new_order(state, account, book.market.id, command, fingerprint)
    _check(book, account, order)
    if order.time_in_force == "gtc" and len(account.orders) >= state.max_open_orders:
        raise Refusal(
            "LIMIT_REACHED", f"a user may have {state.max_open_orders} open orders; cancel some"
        )

    if order.time_in_force == "fok":
        state.effort.require(order.user_id, now_ms)

    budget = None
    if order.type == "market" and order.action == "buy":
        budget = account.balance.available
        if command.max_cost is not None:
            budget = min(budget, command.max_cost)
    state.totals.last_order_id = order.id
    book.stats.order_count += 1
    reply = replies.placed(order, matching.execute(state, book, account, order, budget))
    if key and fingerprint is not None:
        state.receipts.keep(key, fingerprint, reply)
    return reply


def reject_order(state: State, command: CreateOrder, reason: str) -> None:
    """Put in the history an order that was accepted into the inbox and then refused."""
    account, key = state.account(command.user_id), receipts.key_of(command)
    order = _new_order(state, account, command.market, command, None)
    order.status, order.reason = "rejected", reason
    state.totals.last_order_id = order.id
    state.touched.orders[order.id] = order
    state.changing_balance(account)
    if key and key not in state.receipts and order.client_order_id not in account.by_client_id:
        order.fingerprint = receipts.fingerprint_of(command)
        state.receipts.keep(key, order.fingerprint, replies.placed(order, []))


def amend_order(state: State, command: AmendOrder) -> OrderPlaced:
    order = _find_open(state, command)
    book, account = _open_book(state, order.market), state.accounts[order.user_id]
    price, quantity = command.price or order.price, command.quantity or order.quantity
    if quantity <= order.filled:
        raise invalid("quantity", f"must be more than the {order.filled} already filled")

    fills = []
    if price != order.price or quantity > order.quantity:
        _check(book, account, replace(order, price=price, quantity=quantity), replaces=order)
        matching.release(state, book, account, order, order.quantity - order.filled)
        order.price, order.quantity, order.priority = price, quantity, state.next_order_id()
        fills = matching.execute(state, book, account, order)
    elif quantity < order.quantity:
        matching.release(state, book, account, order, order.quantity - quantity)
        order.quantity = quantity
    positions.redeem_pairs(state, book, account)
    return replies.placed(order, fills)


def cancel_order(state: State, command: CancelOrder) -> OrderCancelled:
    order = _find_open(state, command)
    end_orders(state, [order], "cancelled", "requested")
    return OrderCancelled(str(order.id), order.filled, order.quantity - order.filled)


def cancel_all(state: State, command: CancelAll) -> OrdersCancelled:
    orders = open_orders(state, command.user_id, command.market)
    end_orders(state, orders, "cancelled", command.reason)
    return OrdersCancelled([str(order.id) for order in orders])


def suspend_user(state: State, command: SuspendUser) -> OrdersCancelled:
    account = state.account(command.user_id)
    if account.balance.suspended != command.suspended:
        state.changing_balance(account).suspended = command.suspended
    if not command.suspended:
        return OrdersCancelled([])
    return cancel_all(state, CancelAll(command.user_id, reason="suspended"))


def suspended(user_id: str) -> Refusal:
    return Refusal("FORBIDDEN", f"user {user_id} is suspended and cannot trade")


def open_orders(state: State, user_id: str, market: str | None) -> list[Order]:
    """The user's resting orders, oldest first."""
    orders: Iterable[Order] = state.account(user_id).orders.values()
    if market is not None:
        state.book(market)
        orders = [order for order in orders if order.market == market]
    return sorted(orders, key=lambda order: order.id)


def end_orders(state: State, orders: list[Order], status: OrderStatus, reason: str) -> None:
    for order in orders:
        matching.end(state, order, status, reason)
    for order in orders:
        if order.action == "sell":
            positions.redeem_pairs(state, state.books[order.market], state.accounts[order.user_id])


def _new_order(
    state: State, account: Account, market: str, command: CreateOrder, fingerprint: int | None
) -> Order:
    """The order that the command describes, under the next id, which is not yet used up."""
    order_id, now_ms = state.totals.last_order_id + 1, state.totals.time_ms
    time_in_force = command.time_in_force
    if command.type == "market" and time_in_force == "gtc":
        time_in_force = "ioc"
    return Order(
        order_id, account.balance.user_id, market, command.side, command.action, command.type,
        time_in_force, command.price, command.quantity, command.post_only, command.self_trade,
        command.expires_ms, command.client_order_id, fingerprint, order_id, now_ms, now_ms,
    )  # fmt: skip


def _open_book(state: State, market: str) -> Book:
    book = state.book(market)
    if book.market.status != "open":
        raise Refusal("MARKET_NOT_OPEN", f"market {market} is {book.market.status}")
    if market in state.set_aside:
        raise Refusal(
            "UNAVAILABLE", f"market {market} is set aside after a fault; nothing was done"
        )
    return book


def _find_open(state: State, command: OrderCommand) -> Order:
    if command.market is not None:
        state.book(command.market)
    order = None
    if command.order_id is not None:
        if command.order_id.isdecimal() and not command.order_id.startswith("0"):
            order = state.orders.get(int(command.order_id))
    elif command.user_id is not None and command.client_order_id is not None:
        order = state.account(command.user_id).by_client_id.get(command.client_order_id)
    if (
        order is None
        or command.user_id not in (None, order.user_id)
        or command.market not in (None, order.market)
    ):
        raise Refusal("ORDER_NOT_OPEN", "you have no such open order; it may have filled or ended")
    return order


def _check(book: Book, account: Account, order: Order, replaces: Order | None = None) -> None:
    """Refuse an order that is off the grid, not funded, or post-only and crossing."""
    market = book.market
    # Matching reads a price of 0 as "any price", which only a market order's budget makes safe.
    if order.type == "limit" and not order.price:
        raise invalid("price", "must be above 0 on a limit order")
    if order.price % market.tick or order.price >= market.payout:
        raise _bad_price(market, order.price)
    quantity = order.quantity - order.filled
    freed = replaces.quantity - replaces.filled if replaces else 0
    if order.action == "sell":
        held = positions.unlocked(account.positions.get(market.id), order.side) + freed
        if quantity > held:
            raise Refusal(
                "INSUFFICIENT_POSITION",
                f"the order sells {quantity} {order.side.upper()} but {held} are held and unlocked",
            )
    elif order.type == "limit":
        needed = order.price * quantity
        if market.fee_rate:
            weight = needed * (market.payout - order.price)
            needed += taker_fee(weight, market.fee_rate, market.payout)
        available = account.balance.available + (replaces.price * freed if replaces else 0)
        if needed > available:
            raise Refusal(
                "INSUFFICIENT_FUNDS",
                f"the order needs {short_text(needed)} but {short_text(available)} is available",
            )
    if order.post_only and matching.would_cross(book, order):
        raise Refusal("WOULD_CROSS", "a post-only order at this price would reach a resting order")


def _bad_price(market: Market, price: int) -> Refusal:
    if price >= market.payout:
        problem = f"must be below this market's payout, {short_text(market.payout)}"
    else:
        problem = f"is not a multiple of this market's tick, {short_text(market.tick)}"
    return invalid("price", f"{short_text(price)} {problem}")
