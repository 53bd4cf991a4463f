"""POST /order/initiate: queue an order and return."""

from datetime import UTC, datetime

import pytest

from oddsmith.local.scratch import wait_for
from tests.app.steps import column, faulted, has, initiate, rest, shortly, trade
from tests.harness import ok, refusal


@pytest.mark.parametrize(
    ("offer", "side", "action"),
    [("yes", "yes", "buy"), ("NO", "no", "buy"), ("buy", "yes", "buy"), ("Sell", "yes", "sell")],
)
def test_an_accepted_order_runs_before_the_next_command(market, alice, bob, offer, side, action):
    trade(market, alice, bob, 5, 3)
    reply = initiate(alice, market, offer, 4.5, 3)
    assert reply.status_code == 201
    (order,) = ok(alice.get("/v1/orders/open"))
    has(order, side=side, action=action, price=4.5, quantity=3)
    assert reply.json() == {
        "message": "Order placed successfully",
        "status": True,
        "code": 201,
        "clientOrderId": order["clientOrderId"],
    }


def test_the_user_id_may_be_a_number(exchange, market):
    user = exchange.user(userId="7418880")
    ok(initiate(exchange.operator, market, "yes", 5, 1, userid=7418880))
    ok(initiate(user, market, "yes", 5, 1, userid=7418880))
    assert user.cash() == (990, 10)


def test_the_operator_may_name_the_user_as_on_other_routes(exchange, market, alice, bob):
    order = {"event_id": market, "l1_expected_price": 5, "l1_order_quantity": 1, "offer_type": "no"}
    path = f"/order/initiate?userId={alice.id}"
    ok(exchange.operator.post(path, order))
    assert faulted(exchange.operator.post(path, order | {"userid": bob.id})) == ["userid"]
    assert refusal(bob.post(path, order)) == (403, "FORBIDDEN")
    assert (alice.cash(), bob.cash()) == ((995, 5), (1000, 0))


def test_a_market_order_needs_no_price_and_never_rests(exchange, market, alice, bob):
    rest(bob, market, "no", 4, 2)
    ok(initiate(alice, market, "yes", None, 5, order_type="mo"))
    assert column(alice.items("/v1/fills"), "price", "qty") == [(6, 2)]
    assert exchange.depth(market) == ([], [])


def test_bad_fields_are_refused_on_the_spot_under_their_own_names(exchange, market, alice):
    assert faulted(initiate(alice, market, "yes", None, 1)) == ["l1_expected_price"]
    wrong = initiate(alice, "a b", "maybe", -1, 1.5, userid=True, order_type="SL")
    assert faulted(wrong) == [
        "event_id", "l1_expected_price", "l1_order_quantity", "offer_type", "order_type", "userid",
    ]  # fmt: skip
    unknown = initiate(exchange.operator, market, "yes", 5, 1, userid="stranger")
    assert refusal(unknown) == (404, "NOT_FOUND")
    assert alice.items("/v1/orders") == []


def test_a_retry_runs_once(market, alice):
    for _ in range(3):
        has(ok(initiate(alice, market, "yes", 5, 1, clientOrderId="a")), clientOrderId="a")
    assert column(alice.items("/v1/orders"), "status") == ["open"]


def test_what_the_matcher_refuses_is_in_the_history_and_has_used_its_id(each_exchange):
    market, user = each_exchange.market(), each_exchange.user()
    orders = {
        "INSUFFICIENT_FUNDS": (market, "yes", 5, 201),
        "INSUFFICIENT_POSITION": (market, "sell", 5, 1),
        "INVALID": (market, "yes", 5.55, 1),
        "NOT_FOUND": ("nowhere", "yes", 1_000_000, 1_000_000_000),
    }
    for code, terms in orders.items():
        ok(initiate(user, *terms, clientOrderId=code))
    for code in orders:
        (order,) = user.items("/v1/orders", clientOrderId=code)
        has(order, status="rejected", filled=0)
        assert order["reason"].startswith(code)
    assert refusal(user.order(market, "yes", 5, 1, clientOrderId="INVALID")) == (409, "ID_REUSED")
    assert user.cash() == (1000, 0)


def test_orders_accepted_with_the_matcher_down_run_in_order_when_it_returns(new_exchange):
    exchange = new_exchange()
    market, closing, user = exchange.market(), exchange.market(), exchange.user(cash=20)
    path = f"/v1/markets/{closing}"
    edited = shortly(lambda time: exchange.operator.patch(path, {"closesAt": time}), soonest_s=2)
    exchange.stop("matcher")

    ok(initiate(user, closing, "yes", 1, 1, clientOrderId="late"))
    for name in ("first", "second", "second", "third"):
        ok(initiate(user, market, "yes", 8, 1, clientOrderId=name))
    wait_for(lambda: exchange.nobody.get("/readyz").status_code == 503, "the lease to end")
    direct = user.order(market, "yes", 1, 1)
    assert refusal(direct) == (503, "UNAVAILABLE")
    assert int(direct.headers["Retry-After"]) > 0
    assert exchange.nobody.get("/healthz").status_code == 200
    assert user.items("/v1/orders") == []

    closes_at = datetime.fromisoformat(edited["closesAt"])
    wait_for(lambda: datetime.now(UTC) > closes_at, "the closing time")
    exchange.run("matcher")
    assert column(user.items("/v1/orders"), "clientOrderId", "status") == [
        ("third", "rejected"), ("second", "open"), ("first", "open"), ("late", "rejected"),
    ]  # fmt: skip
    assert user.cash() == (4, 16)
