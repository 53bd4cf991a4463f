"""Steps and checks that several of the API's test files share."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import httpx

from oddsmith.local.scratch import wait_for
from tests.harness import Caller, ok, refusal, unique

PASSWORD = "correct horse battery"


def from_now(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat(timespec="milliseconds")


def shortly(send, soonest_s=0.3):
    """The reply to `send(time)`, with a time just far enough ahead to be so on arrival."""
    for factor in (1, 4, 16, 64):
        response = send(from_now(soonest_s * factor))
        if response.status_code != 422:
            break
    return ok(response)


def has(found, **expected):
    assert {name: found[name] for name in expected} == expected


def column(rows, *names):
    return [row[names[0]] if len(names) == 1 else tuple(row[n] for n in names) for row in rows]


def faulted(response):
    """The fields that an INVALID refusal names, both in its message and in its list."""
    assert refusal(response) == (422, "INVALID"), response.text
    error = response.json()["error"]
    assert all(name in error["message"] for name in error["fields"])
    return sorted(error["fields"])


def rest(user, market, side, price, quantity, **fields):
    """The id of a new resting order."""
    placed = ok(user.order(market, side, price, quantity, **fields))
    assert placed["status"] == "open"
    return placed["orderId"]


def trade(market, yes_buyer, no_buyer, yes_price, quantity):
    """The buyer of YES is the maker. For a payout of 10."""
    rest(yes_buyer, market, "yes", yes_price, quantity)
    placed = ok(no_buyer.order(market, "no", round(10 - yes_price, 4), quantity))
    assert placed["status"] == "filled"
    return placed


def take(user, market, side, quantity, **fields):
    """A market order."""
    return ok(user.order(market, side, None, quantity, type="market", **fields))


def available(*users):
    return [user.cash()[0] for user in users]


def position(user, market):
    (found,) = (p for p in ok(user.get("/v1/account"))["positions"] if p["market"] == market)
    return found


def message(name, **data):
    return {"type": name, "data": data}


def buy(market, side, price, quantity, **fields):
    return message(
        "CREATE_ORDER", market=market, side=side, price=price, quantity=quantity, **fields
    )


def outcomes(response):
    """For each reply of a batch, its type, or its code if it is a refusal."""
    return [r["payload"]["code"] if r["type"] == "ERROR" else r["type"] for r in ok(response)]


def initiate(user, market, offer, price, quantity, **fields):
    data = {"event_id": market, "l1_expected_price": price, "l1_order_quantity": quantity}
    return user.post("/order/initiate", data | {"offer_type": offer, "userid": user.id} | fields)


def new_key(exchange, user, kind="full"):
    made = ok(user.post("/v1/keys", {"kind": kind}))
    caller = Caller(exchange.http, made["apiKey"], user.id)
    caller.key_id = made["keyId"]
    return caller


def sign_in(exchange, user, password=PASSWORD):
    session = ok(exchange.nobody.post("/v1/sessions", {"userId": user.id, "password": password}))
    return Caller(exchange.http, session["key"], user.id)


@contextmanager
def another_web(exchange, name=None, **settings):
    """A client of one more web process, which may have settings of its own."""
    name = name or unique("web.with")
    with patch.dict(exchange.environment, {f"ODDSMITH_{k}": str(v) for k, v in settings.items()}):
        exchange.start(name)
    try:
        with httpx.Client(base_url=exchange.url(name), trust_env=False, timeout=30) as http:
            wait_for(lambda: http.get("/healthz").is_success, name)
            yield http
    finally:
        exchange.kill(name)
