"""The rules for placing, amending and cancelling orders."""

from msgspec.structs import replace

from engine import house_trades, ledger, matching, receipts
from engine.book import Book
from engine.commands import Command
from engine.errors import Refusal, invalid
from engine.groups import TRIPPED
from engine.money import MAX_QUANTITY, Money, short_text
from engine.public import replies
from engine.public.replies import OrderCancelled, OrderPlaced, OrdersCancelled
from engine.records import (
    Action,
    Market,
    Order,
    OrderType,
    SelfTrade,
    Side,
    TimeInForce,
)
from engine.rules.open_orders import OrderCommand, open_orders
from engine.state import Account, State


class CreateOrder(Command, tag="CREATE_ORDER"):
    reply_type = "ORDER_PLACED"
    adds_orders = True
    incidental = ("deadline_ms",)

    user_id: str
    market: str
    side: Side
    quantity: int = 0  # Left out of a market buy, it is as many as `max_cost` buys.
    price: Money = 0
    action: Action = "buy"
    type: OrderType = "limit"
    time_in_force: TimeInForce = "gtc"
    max_cost: Money | None = None
    post_only: bool = False
    self_trade: SelfTrade = "cancel_taker"
    expires_ms: int | None = None
    deadline_ms: int | None = None
    client_order_id: str | None = None
    group: str | None = None
    cancel_on_pause: bool = False

    def receipt_key(self) -> str | None:
        return self.client_order_id and receipts.order_key(self.user_id, self.client_order_id)

    def run(self, state: State) -> OrderPlaced:
        key, fingerprint = self.receipt_key(), None
        if key:
            fingerprint = receipts.fingerprint_of(self)
            if first_reply := state.receipts.recall(key, fingerprint, OrderPlaced):
                return first_reply
        account = trading_account(state, self.user_id, self.client_order_id)
        now_ms = state.totals.time_ms
        if self.deadline_ms is not None and now_ms > self.deadline_ms:
            raise Refusal("DEADLINE_PASSED", "the order reached the matcher after its deadline")
        book = open_book(state, self.market)
        if self.expires_ms is not None and self.expires_ms <= now_ms:
            raise invalid("expiresAt", "must be in the future")
        if self.group and account.group(self.group).row.tripped_ms is not None:
            problem = f"order group {self.group} has reached its limit; reset it to go on"
            raise Refusal("GROUP_TRIPPED", problem)

        order = _new_order(state, account, book.market.id, self, fingerprint)
        _check(book, account, order)
        if order.time_in_force == "gtc" and len(account.orders) >= state.max_open_orders:
            raise Refusal(
                "LIMIT_REACHED", f"a user may have {state.max_open_orders} open orders; cancel some"
            )

        if order.time_in_force == "fok":
            state.effort.require(order.user_id, now_ms)

        is_market_buy = order.type == "market" and order.action == "buy"
        budget = ledger.budget(account, self.max_cost) if is_market_buy else None
        if book.market.max_exposure and order.action == "buy":
            _check_exposure(state, book, order, budget)
        state.totals.last_order_id = order.id
        book.stats.order_count += 1
        fills = matching.execute(state, book, account, order, budget)
        if book.market.event:
            fills += house_trades.after_order(state, book, order)
        if not self.quantity:
            _cut_to_what_it_bought(order)
        reply = replies.placed(order, fills)
        if key and fingerprint is not None:
            state.receipts.keep(key, fingerprint, reply)
        return reply


def reject_order(state: State, command: CreateOrder, reason: str) -> None:
    """Put in the history an order that was accepted into the inbox and then refused."""
    account, key = state.account(command.user_id), command.receipt_key()
    order = _new_order(state, account, command.market, command, None)
    order.status, order.reason = "rejected", reason
    state.totals.last_order_id = order.id
    state.touched.orders[order.id] = order
    state.changing_balance(account)
    if key and key not in state.receipts and order.client_order_id not in account.by_client_id:
        order.fingerprint = receipts.fingerprint_of(command)
        state.receipts.keep(key, order.fingerprint, replies.placed(order, []))
    state.ended.add(order)


class AmendOrder(OrderCommand, tag="AMEND_ORDER"):
    reply_type = "ORDER_PLACED"
    adds_orders = True

    price: Money | None = None
    quantity: int | None = None

    def run(self, state: State) -> OrderPlaced:
        order = self.find(state)
        price, quantity = self.price or order.price, self.quantity or order.quantity
        loses_place = price != order.price or quantity > order.quantity
        book = open_book(state, order.market, or_paused=not loses_place)
        account = state.accounts[order.user_id]
        if quantity <= order.filled:
            raise invalid("quantity", f"must be more than the {order.filled} already filled")

        fills = []
        if loses_place:
            _check(book, account, replace(order, price=price, quantity=quantity), replaces=order)
            if book.market.max_exposure and order.action == "buy":
                locked = order.price * (order.quantity - order.filled)
                _require_room(book, order.user_id, price * (quantity - order.filled) - locked)
            matching.release(state, book, account, order, order.quantity - order.filled)
            order.price, order.quantity, order.priority = price, quantity, state.next_order_id()
            fills = matching.execute(state, book, account, order)
            if book.market.event:
                fills += house_trades.after_order(state, book, order)
        elif quantity < order.quantity:
            matching.release(state, book, account, order, order.quantity - quantity)
            order.quantity = quantity
        ledger.redeem(state, [(book, order.user_id)])
        return replies.placed(order, fills)


class CancelOrder(OrderCommand, tag="CANCEL_ORDER"):
    reply_type = "ORDER_CANCELLED"
    is_cancel = True

    def run(self, state: State) -> OrderCancelled:
        order = self.find(state)
        matching.end_all(state, [order], "cancelled", "requested")
        return OrderCancelled(str(order.id), order.filled, order.quantity - order.filled)


class CancelAll(Command, tag="CANCEL_ALL"):
    reply_type = "ORDERS_CANCELLED"
    is_cancel = True

    user_id: str
    market: str | None = None
    reason: str = "requested"
    group: str | None = None

    def run(self, state: State) -> OrdersCancelled:
        orders = open_orders(state, self.user_id, self.market, self.group)
        matching.end_all(state, orders, "cancelled", self.reason)
        return OrdersCancelled([str(order.id) for order in orders])


class SuspendUser(Command, tag="SUSPEND_USER"):
    reply_type = "ORDERS_CANCELLED"

    user_id: str
    suspended: bool

    def run(self, state: State) -> OrdersCancelled:
        account = state.account(self.user_id)
        if account.balance.suspended != self.suspended:
            state.changing_balance(account).suspended = self.suspended
        if not self.suspended:
            return OrdersCancelled([])
        return CancelAll(self.user_id, reason="suspended").run(state)


def trading_account(state: State, user_id: str, client_order_id: str | None) -> Account:
    account = state.account(user_id)
    if client_order_id in account.by_client_id:
        raise Refusal("ID_REUSED", "an open order has this clientOrderId; pick a new one")
    if account.balance.suspended:
        raise suspended(user_id)
    return account


def suspended(user_id: str) -> Refusal:
    return Refusal("FORBIDDEN", f"user {user_id} is suspended and cannot trade")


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
        time_in_force, command.price, command.quantity or MAX_QUANTITY, command.post_only,
        command.self_trade, command.expires_ms, command.client_order_id, fingerprint, order_id,
        now_ms, now_ms, 0, "open", None, command.group, command.cancel_on_pause,
    )  # fmt: skip


def _cut_to_what_it_bought(order: Order) -> None:
    order.quantity = order.filled
    if order.filled and order.reason not in ("self_trade", TRIPPED):
        order.status, order.reason = "filled", None


def open_book(state: State, market: str, or_paused: bool = False) -> Book:
    book = state.book(market)
    status = book.market.status
    if status != "open" and not (or_paused and status == "paused"):
        scope = ", with the whole exchange" if book.market.paused_with_exchange else ""
        raise Refusal("MARKET_NOT_OPEN", f"market {market} is {status}{scope}")
    if market in state.set_aside:
        raise Refusal(
            "UNAVAILABLE", f"market {market} is set aside after a fault; nothing was done"
        )
    return book


def _check(book: Book, account: Account, order: Order, replaces: Order | None = None) -> None:
    """Refuse an order that is off the grid, not funded, or post-only and crossing."""
    market = book.market
    # Matching reads a price of 0 as "any price", which only a market order's budget makes safe.
    if order.type == "limit" and not order.price:
        raise invalid("price", "must be above 0 on a limit order")
    if order.price % market.tick or order.price >= market.payout:
        raise _bad_price(market, order.price)
    ledger.require_funded(book, account, order, replaces)
    if order.post_only and matching.would_cross(book, order, replaces):
        raise Refusal("WOULD_CROSS", "a post-only order at this price would reach a resting order")


def _check_exposure(state: State, book: Book, order: Order, budget: int | None) -> None:
    if order.type == "limit":
        _require_room(book, order.user_id, order.price * order.quantity)
        return
    state.effort.require(order.user_id, state.totals.time_ms)
    cost, makers_walked = matching.cost_to_take(state, book, order, budget)
    try:
        _require_room(book, order.user_id, cost)
    except Refusal:
        state.effort.charge(order.user_id, state.totals.time_ms, makers_walked)
        raise


def _require_room(book: Book, user_id: str, added: int) -> None:
    limit = book.market.max_exposure or 0
    room = max(limit - book.question.exposure(user_id), 0)
    if added > room:
        raise Refusal(
            "LIMIT_REACHED",
            f"one user may stake {short_text(limit)} in {book.question.name}; this order adds "
            f"{short_text(added)}, and you have room for {short_text(room)}",
        )


def _bad_price(market: Market, price: int) -> Refusal:
    if price >= market.payout:
        problem = f"must be below this market's payout, {short_text(market.payout)}"
    else:
        problem = f"is not a multiple of this market's tick, {short_text(market.tick)}"
    return invalid("price", f"{short_text(price)} {problem}")
