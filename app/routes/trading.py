"""Placing, changing and looking up orders."""

import secrets
from typing import Any, get_args

from redis import RedisError

from app.http.routing import Call, PagedPeriod, Routes, add_fields
from app.limits import MAX_BATCH
from app.pools import Commit
from engine.errors import Refusal, invalid
from engine.public import replies
from engine.records import OrderStatus
from engine.rules import orders
from engine.rules.orders import CreateOrder
from engine.rules.queries import GetMarket
from persistence.reads import history, market_data
from persistence.reads.paging import Page, Window
from persistence.redis import redis_server
from tasks.messages import schemas
from tasks.messages.admission import data_of, message_named
from tasks.messages.catalog import Message
from tasks.messages.fields import Choice, Flag, MarketId, Token, UserId, Whole
from tasks.messages.parsing import Schema, full_schema, load
from tasks.transport import envelope
from tasks.transport.envelope import Admitted, RawReply

routes = Routes("Trading")

routes.message("POST /v1/orders", "CREATE_ORDER", "Place an order.", 201)
routes.message("DELETE /v1/orders/{orderId}", "CANCEL_ORDER", "Cancel an open order.")
routes.message(
    "PATCH /v1/orders/{orderId}",
    "AMEND_ORDER",
    "Change an open order's price or total quantity. Only a lower quantity keeps its place.",
)
routes.message("DELETE /v1/orders", "CANCEL_ALL", "Cancel all your open orders, or a group's.")
routes.message("GET /v1/orders/open", "GET_OPEN_ORDERS", "Your open orders, oldest first.")
routes.message(
    "GET /v1/orders/{orderId}/queue", "GET_QUEUE_PLACE", "How many contracts trade before it."
)
routes.message(
    "POST /v1/order-groups", "CREATE_ORDER_GROUP", "Make an order group, or set its limit.", 201
)
routes.message("GET /v1/order-groups", "GET_ORDER_GROUPS", "Your order groups, by name.")
routes.message("GET /v1/order-groups/{group}", "GET_ORDER_GROUP", "One order group.")
routes.message(
    "POST /v1/order-groups/{group}/reset",
    "RESET_ORDER_GROUP",
    "Set its count to 0, and let it take orders again.",
)
routes.message(
    "DELETE /v1/order-groups/{group}", "DELETE_ORDER_GROUP", "Cancel its orders, and forget it."
)


@routes.add("POST /v1/batch", "user", list[replies.Reply], schema=None)
async def batch(call: Call, items: Any) -> list[RawReply]:
    """Run up to 500 messages in order, with nothing between them. A refusal stops no other."""
    listed = items if isinstance(items, list) and len(items) <= MAX_BATCH else []
    names = [item.get("type") if type(item) is dict else None for item in listed]
    call.desk.charge(call.caller, call.address, names or [None])
    if not isinstance(items, list):
        raise Refusal("INVALID", 'the body must be a list of {"type": ..., "data": ...}')
    if len(items) > MAX_BATCH:
        raise Refusal("TOO_LARGE", f"a batch may have at most {MAX_BATCH} messages")
    query = load(schemas.ForUser, add_fields({}, call.request.args.items(multi=True)))
    if query:
        user_id = await call.acting_for(query["user_id"])
        for name, item in zip(names, items, strict=True):
            _name_user(name, item, user_id)

    commands: list[Admitted] = []
    refusals: dict[int, RawReply] = {}
    for index, (name, item) in enumerate(zip(names, items, strict=True)):
        try:
            data = data_of(item)
            message = call.desk.authorize(call.caller, name)
            commands.append(await call.desk.admit(call.caller, call.address, message, data))
        except Refusal as refusal:
            if refusal.code == "UNAVAILABLE":  # Each further lookup would wait as long.
                raise
            refusals[index] = envelope.refused(refusal)
    answers = await call.send(commands) if commands else []
    for index, answer in refusals.items():
        answers.insert(index, answer)
    return answers


def _name_user(name: object, item: Any, user_id: str) -> None:
    """Give the query's user to a message that is about a user and names none."""
    message = message_named(name)
    if message and "user_id" in full_schema(message.schema).fields:
        data = item.setdefault("data", {})
        if type(data) is dict and data.get("userId") is None:
            data["userId"] = user_id


class UserIdOrNumber(UserId):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.json_schema = {"anyOf": [self.json_schema, {"type": "integer"}]}

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        return super()._deserialize(str(value) if type(value) is int else value, *args, **kwargs)


class Initiate(Schema):
    market = MarketId(data_key="event_id", required=True)
    price = schemas.price(data_key="l1_expected_price")
    quantity = schemas.quantity(data_key="l1_order_quantity", required=True)
    offer = Choice(
        ("yes", "no", "buy", "sell"),
        data_key="offer_type",
        required=True,
        about="yes or no buys that side at its own price; buy and sell trade YES.",
    )
    user_id = UserIdOrNumber(data_key="userid")
    alias = UserId(data_key="userId", about="The same as userid, spelt as on other routes.")
    kind = Choice(("LO", "MO"), data_key="order_type", about="A limit order unless MO.")
    client_order_id = Token()
    group = MarketId(about="One of your order groups.")
    cancel_on_pause = Flag()

    def check(self, fields: dict[str, Any]) -> None:
        if fields.get("kind") != "MO" and "price" not in fields:
            raise invalid("l1_expected_price", "is required on a limit order")
        if (alias := fields.pop("alias", None)) and fields.setdefault(
            "user_id", alias
        ).lower() != alias.lower():
            raise invalid("userid", "and userId name different users")
        offer = fields.pop("offer")
        fields["side"] = "no" if offer == "no" else "yes"
        fields["action"] = "sell" if offer == "sell" else "buy"
        fields["type"] = "market" if fields.pop("kind", None) == "MO" else "limit"
        fields.setdefault("client_order_id", secrets.token_hex(16))


class Initiated(replies.Payload):
    message: str
    status: bool
    code: int
    client_order_id: str


@routes.admitting("POST /order/initiate", Message(CreateOrder, Initiate, "user"), Initiated, 201)
async def initiate(call: Call, admitted: tuple[CreateOrder, str | None]) -> Initiated:
    """Queue an order durably and return at once. Find its result by its clientOrderId."""
    order = admitted[0]
    client_order_id = str(order.client_order_id)
    user = await call.desk.user(order.user_id)
    if user and user.suspended:  # The engine would refuse it too, but nobody would be waiting.
        raise orders.suspended(user.id)

    def accept(commit: Commit) -> None:
        commit()
        call.desk.store.inbox.accept(admitted)

    try:
        await call.desk.pools.inbox.change(accept)
    except RedisError as error:
        if redis_server.never_arrived(error):
            raise
        advice = f"it may yet run; a retry with clientOrderId {client_order_id} is safe"
        raise Refusal("OUTCOME_UNKNOWN", f"Redis did not answer: {advice}") from error
    call.desk.sender.wake_matcher()
    return Initiated("Order placed successfully", True, 201, client_order_id)


class OrderFilter(PagedPeriod, schemas.OrderFilter):
    status = Choice(get_args(OrderStatus))
    client_order_id = Token()


@routes.add("GET /v1/orders", "user", Page[replies.Order], OrderFilter)
async def list_orders(
    call: Call, window: Window, user_id: str | None = None, **filters: Any
) -> Page[replies.Order]:
    """Your orders, newest first."""
    owner = await call.acting_for(user_id)
    return await call.read_fresh(lambda sql: history.orders(sql, owner, window, **filters))


class OneOrder(schemas.ForUser):
    order_id = Token(required=True)


@routes.add("GET /v1/orders/{orderId}", "user", history.OrderWithFills, OneOrder)
async def get_order(
    call: Call, order_id: str, user_id: str | None = None
) -> history.OrderWithFills:
    """One order, with its first 1,000 fills."""
    owner = None if call.caller.is_operator and not user_id else await call.acting_for(user_id)
    order = None
    if order_id.isdecimal() and len(order_id) <= 18:
        order = await call.read_fresh(lambda sql: history.order(sql, int(order_id)))
    if order is None or order.order_id != order_id or owner not in (None, order.user_id):
        raise Refusal("NOT_FOUND", "you have no order with this id")
    return order


class FillFilter(PagedPeriod, schemas.ForUserInMarket):
    after = Whole(0, 2**63 - 1, about="Only fills later than the one with this tradeId.")


@routes.add("GET /v1/fills", "user", Page[replies.Fill], FillFilter)
async def list_fills(
    call: Call, window: Window, user_id: str | None = None, **filters: Any
) -> Page[replies.Fill]:
    """Your fills, newest first. They are complete however far the database is behind."""
    owner = await call.acting_for(user_id)
    await call.desk.freshness.inbox_has_run()
    page = await call.desk.pools.reads.run(
        lambda: history.fills(call.desk.store, owner, window, **filters)
    )
    market = None if page.items else filters.get("market")
    if market and not await call.read(lambda sql: market_data.has_market(sql, market)):
        await call.ask(GetMarket(market))  # It is too new for SQL, or there is none.
    return page
