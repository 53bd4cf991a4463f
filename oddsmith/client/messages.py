"""Messages for `Client.batch`. Each gets its id when it is made, so it can be sent again."""

import secrets
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, Literal, TypedDict, Unpack

from oddsmith.client import models
from oddsmith.client.errors import NotFound
from oddsmith.client.models import Action, Amount, Order, OrderCancelled, OrderPlaced, Side
from oddsmith.client.request import Repeat, Request, Send


class OrderOptions(TypedDict, total=False):
    time_in_force: models.TimeInForce | None
    post_only: bool
    max_cost: Amount | None
    self_trade: Literal["cancel_taker", "cancel_maker"] | None
    expires_at: datetime | None
    deadline: datetime | None
    type: Literal["limit", "market"]
    client_order_id: str | None
    user_id: str | None


class MarketDetails(TypedDict, total=False):
    description: str | None
    resolution_source: str | None
    opens_at: datetime | None
    closes_at: datetime | None


class MarketTerms(MarketDetails, total=False):
    payout: Amount | None
    tick: Amount | None
    fee_rate: Amount | None


def given_or_new(retry_id: str | None) -> str:
    return secrets.token_hex(16) if retry_id is None else retry_id


def order(
    action: Action,
    market: str,
    side: Side,
    price: Amount | None,
    quantity: int,
    **options: Unpack[OrderOptions],
) -> Request[OrderPlaced]:
    """`price` is that of the side named. It may be None only with `type="market"`."""
    retry_id = given_or_new(options.get("client_order_id"))
    terms = {"action": action, "market": market, "side": side, "price": price, "quantity": quantity}
    fields = {**terms, **options, "client_order_id": retry_id}
    return Request("CREATE_ORDER", OrderPlaced, fields, Repeat.ONCE, True, retry_id)


def cancel(
    order_id: str | None = None, *, client_order_id: str | None = None
) -> Request[OrderCancelled]:
    def recover(send: Send) -> OrderCancelled | None:
        found = _look_up(send, order_id, client_order_id)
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

    def recover(send: Send) -> OrderPlaced | None:
        found = _look_up(send, order_id, client_order_id)
        if found is None or not _has(found, changes):
            return None
        resting = found.quantity - found.filled if found.status == "open" else 0
        ending = (found.status, found.reason, found.client_order_id)
        return OrderPlaced(found.order_id, found.filled, resting, *ending, [], duplicate=True)

    fields = {"order_id": order_id, "client_order_id": client_order_id, **changes}
    return Request("AMEND_ORDER", OrderPlaced, fields, Repeat.AGAIN, True, recover=recover)


def cancel_all(market: str | None = None) -> Request[models.OrdersCancelled]:
    return Request("CANCEL_ALL", models.OrdersCancelled, {"market": market}, Repeat.AGAIN, True)


def open_orders(market: str | None = None) -> Request[list[Order]]:
    return Request("GET_OPEN_ORDERS", list[Order], {"market": market}, is_for_user=True)


def account() -> Request[models.Account]:
    return Request("GET_ACCOUNT", models.Account, is_for_user=True)


def depth(market: str, levels: int | None = None) -> Request[models.Depth]:
    return Request("GET_DEPTH", models.Depth, {"market": market, "levels": levels})


def deposit(user_id: str, amount: Amount, txn_id: str | None = None) -> Request[models.Transferred]:
    return _transfer("ON_RAMP", user_id, amount, txn_id)


def withdraw(
    user_id: str, amount: Amount, txn_id: str | None = None
) -> Request[models.Transferred]:
    return _transfer("OFF_RAMP", user_id, amount, txn_id)


def withdraw_fees(amount: Amount, txn_id: str | None = None) -> Request[models.Transferred]:
    return _transfer("WITHDRAW_FEES", None, amount, txn_id)


def create_market(market: str, title: str, **terms: Unpack[MarketTerms]) -> Request[models.Market]:
    fields = {"market": market, "title": title, **terms}

    def recover(send: Send) -> models.Market | None:
        with suppress(NotFound):
            found = send(Request("GET_MARKET", models.Market, {"market": market}))
            return found if _has(found, fields) else None
        return None

    return Request("CREATE_MARKET", models.Market, fields, Repeat.ONCE, recover=recover)


def _transfer(
    name: str, user_id: str | None, amount: Amount, txn_id: str | None
) -> Request[models.Transferred]:
    retry_id = given_or_new(txn_id)
    fields = {"user_id": user_id, "amount": amount, "txn_id": retry_id}
    return Request(name, models.Transferred, fields, Repeat.ONCE, retry_id=retry_id)


def _look_up(send: Send, order_id: str | None, client_order_id: str | None) -> Order | None:
    if order_id is None:
        fields = {"client_order_id": client_order_id, "limit": 1}
        page = send(Request("GET /v1/orders", models.Page[Order], fields, is_for_user=True))
        return next(iter(page.items), None)
    with suppress(NotFound):
        route = "GET /v1/orders/{orderId}"
        return send(Request(route, Order, {"order_id": order_id}, is_for_user=True))
    return None


def _has(found: models.Model, asked: dict[str, Any]) -> bool:
    return all(
        value is None or _is_same(getattr(found, name), value) for name, value in asked.items()
    )


def _is_same(held: object, asked: Any) -> bool:
    with suppress(ArithmeticError, TypeError):  # Then it is no value that the exchange took.
        if isinstance(held, Decimal):
            return held == Decimal(str(asked))
        if isinstance(held, datetime):
            return bool(abs(held - asked) < timedelta(milliseconds=1))
    return bool(held == asked)
