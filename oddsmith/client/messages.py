"""Messages for a client's `batch`. Each gets its id when it is made, so it can be sent again."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Literal, NotRequired, TypedDict, Unpack

from oddsmith.client import models, recovery
from oddsmith.client.errors import NotFound
from oddsmith.client.models import (
    Action,
    Amount,
    Number,
    Order,
    OrderCancelled,
    OrderGroup,
    OrderPlaced,
    Side,
)
from oddsmith.client.questions import EVENT, MARKET
from oddsmith.client.request import Repeat, Request, Send, given_or_new


class OrderOptions(TypedDict, total=False):
    time_in_force: models.TimeInForce | None
    post_only: bool
    max_cost: Amount | None
    self_trade: Literal["cancel_taker", "cancel_maker"] | None
    expires_at: datetime | None
    deadline: datetime | None
    type: Literal["limit", "market"]
    group: str | None
    cancel_on_pause: bool
    client_order_id: str | None
    user_id: str | None


class MarketDetails(TypedDict, total=False):
    description: str | None
    resolution_source: str | None
    opens_at: datetime | None
    closes_at: datetime | None
    tags: Sequence[str] | None
    max_exposure: Amount | None


class Terms(MarketDetails, total=False):
    payout: Amount | None
    tick: Amount | None
    fee_rate: Amount | None
    subsidy: Amount | None


class MarketTerms(Terms, total=False):
    chance: Number | None


class NewOutcome(TypedDict):
    market: str
    title: str
    chance: NotRequired[Number | None]
    below: NotRequired[Number | None]


def order(
    action: Action,
    market: str,
    side: Side,
    price: Amount | None = None,
    quantity: int | None = None,
    **options: Unpack[OrderOptions],
) -> Request[OrderPlaced]:
    """As `Client.buy` and `Client.sell`."""
    retry_id = given_or_new(options.get("client_order_id"))
    terms = {"action": action, "market": market, "side": side, "price": price, "quantity": quantity}
    fields = {**terms, **options, "client_order_id": retry_id}
    return Request("CREATE_ORDER", OrderPlaced, fields, Repeat.ONCE, True, retry_id)


def cancel(
    order_id: str | None = None, *, client_order_id: str | None = None
) -> Request[OrderCancelled]:
    async def recover(send: Send) -> OrderCancelled | None:
        found = await _look_up(send, order_id, client_order_id)
        if found is None or (found.status, found.reason) != ("cancelled", "requested"):
            return None
        return OrderCancelled(found.order_id, found.filled, found.quantity - found.filled)

    fields = {"order_id": order_id, "client_order_id": client_order_id}
    return Request("CANCEL_ORDER", OrderCancelled, fields, Repeat.ONCE, True, recover=recover)


def amend(
    order_id: str | None = None,
    *,
    client_order_id: str | None = None,
    price: Amount | None = None,
    quantity: int | None = None,
) -> Request[OrderPlaced]:
    changes = {"price": price, "quantity": quantity}

    async def recover(send: Send) -> OrderPlaced | None:
        found = await _look_up(send, order_id, client_order_id)
        if found is None or not recovery.has(found, changes):
            return None
        resting = found.quantity - found.filled if found.status == "open" else 0
        ending = (found.status, found.reason, found.client_order_id)
        return OrderPlaced(found.order_id, found.filled, resting, *ending, [], duplicate=True)

    fields = {"order_id": order_id, "client_order_id": client_order_id, **changes}
    return Request("AMEND_ORDER", OrderPlaced, fields, Repeat.AGAIN, True, recover=recover)


def cancel_all(
    market: str | None = None, *, group: str | None = None
) -> Request[models.OrdersCancelled]:
    fields = {"market": market, "group": group}
    return Request("CANCEL_ALL", models.OrdersCancelled, fields, Repeat.AGAIN, True)


def queue_place(
    order_id: str | None = None, *, client_order_id: str | None = None
) -> Request[models.QueuePlace]:
    fields = {"order_id": order_id, "client_order_id": client_order_id}
    return Request("GET_QUEUE_PLACE", models.QueuePlace, fields, is_for_user=True)


def create_order_group(
    group: str, contracts_limit: int | None = None, window_seconds: float | None = None
) -> Request[OrderGroup]:
    fields = {"group": group, "contracts_limit": contracts_limit, "window_seconds": window_seconds}
    return Request("CREATE_ORDER_GROUP", OrderGroup, fields, Repeat.AGAIN, True)


def order_groups() -> Request[list[OrderGroup]]:
    return Request("GET_ORDER_GROUPS", list[OrderGroup], is_for_user=True)


def order_group(group: str) -> Request[OrderGroup]:
    return Request("GET_ORDER_GROUP", OrderGroup, {"group": group}, is_for_user=True)


def reset_order_group(group: str) -> Request[OrderGroup]:
    return Request("RESET_ORDER_GROUP", OrderGroup, {"group": group}, Repeat.AGAIN, True)


def delete_order_group(group: str) -> Request[models.OrdersCancelled]:
    async def recover(send: Send) -> models.OrdersCancelled | None:
        with suppress(NotFound):
            await send(order_group(group))
            return None
        return models.OrdersCancelled([])

    reply, fields = models.OrdersCancelled, {"group": group}
    return Request("DELETE_ORDER_GROUP", reply, fields, Repeat.AGAIN, True, recover=recover)


def convert(
    event: str, markets: Sequence[str], quantity: int, client_order_id: str | None = None
) -> Request[models.Converted]:
    retry_id = given_or_new(client_order_id)
    fields = {"event": event, "markets": markets, "quantity": quantity, "client_order_id": retry_id}
    return Request("CONVERT", models.Converted, fields, Repeat.ONCE, True, retry_id)


def open_orders(market: str | None = None, *, group: str | None = None) -> Request[list[Order]]:
    fields = {"market": market, "group": group}
    return Request("GET_OPEN_ORDERS", list[Order], fields, is_for_user=True)


def account() -> Request[models.Account]:
    return Request("GET_ACCOUNT", models.Account, is_for_user=True)


def depth(market: str, levels: int | None = None) -> Request[models.Depth]:
    return Request("GET_DEPTH", models.Depth, {"market": market, "levels": levels})


def deposit(
    user_id: str, amount: Amount, txn_id: str | None = None, *, memo: str | None = None
) -> Request[models.Transferred]:
    return _transfer("ON_RAMP", user_id, amount, txn_id, memo)


def withdraw(
    user_id: str, amount: Amount, txn_id: str | None = None, *, memo: str | None = None
) -> Request[models.Transferred]:
    return _transfer("OFF_RAMP", user_id, amount, txn_id, memo)


def withdraw_fees(
    amount: Amount, txn_id: str | None = None, *, memo: str | None = None
) -> Request[models.Transferred]:
    return _transfer("WITHDRAW_FEES", None, amount, txn_id, memo)


def freeze_withdrawals(user_id: str, frozen: bool = True) -> Request[models.WithdrawalsFreeze]:
    fields = {"user_id": user_id, "frozen": frozen}
    return Request("FREEZE_WITHDRAWALS", models.WithdrawalsFreeze, fields, Repeat.AGAIN)


def pause_exchange() -> Request[models.ExchangeStatus]:
    return Request("PAUSE_EXCHANGE", models.ExchangeStatus, repeat=Repeat.AGAIN)


def resume_exchange() -> Request[models.ExchangeStatus]:
    return Request("RESUME_EXCHANGE", models.ExchangeStatus, repeat=Repeat.AGAIN)


def exchange_status() -> Request[models.ExchangeStatus]:
    return Request("GET_EXCHANGE_STATUS", models.ExchangeStatus)


def create_market(market: str, title: str, **terms: Unpack[MarketTerms]) -> Request[models.Market]:
    return MARKET.create(market, title=title, **terms)


def create_event(
    event: str, title: str, outcomes: Iterable[NewOutcome], **terms: Unpack[Terms]
) -> Request[models.Event]:
    return EVENT.create(event, title=title, outcomes=list(outcomes), **terms)


def subsidize_market(
    market: str, amount: Amount, txn_id: str | None = None, *, chance: Number | None = None
) -> Request[models.Market]:
    return MARKET.subsidize(market, txn_id, amount=amount, chance=chance)


def subsidize_event(
    event: str,
    amount: Amount,
    txn_id: str | None = None,
    *,
    chances: Mapping[str, Number] | None = None,
) -> Request[models.Event]:
    return EVENT.subsidize(event, txn_id, amount=amount, chances=chances)


def _transfer(
    name: str, user_id: str | None, amount: Amount, txn_id: str | None, memo: str | None
) -> Request[models.Transferred]:
    retry_id = given_or_new(txn_id)
    fields = {"user_id": user_id, "amount": amount, "txn_id": retry_id, "memo": memo}
    return Request(name, models.Transferred, fields, Repeat.ONCE, retry_id=retry_id)


async def _look_up(send: Send, order_id: str | None, client_order_id: str | None) -> Order | None:
    if order_id is None:
        fields = {"client_order_id": client_order_id, "limit": 1}
        page = await send(Request("GET /v1/orders", models.Page[Order], fields, is_for_user=True))
        return next(iter(page.items), None)
    with suppress(NotFound):
        route = "GET /v1/orders/{orderId}"
        return await send(Request(route, Order, {"order_id": order_id}, is_for_user=True))
    return None
