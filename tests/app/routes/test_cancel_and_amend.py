"""Changing orders that rest."""

import json

import pytest

from tests.app.steps import column, faulted, has, message, outcomes, rest
from tests.harness import ok, refusal


def test_a_cancel_reports_what_was_filled_and_what_was_cancelled(exchange, market, alice, bob):
    order = rest(alice, market, "yes", 5, 10)
    ok(bob.order(market, "no", 5, 3))
    has(ok(alice.delete(f"/v1/orders/{order}")), orderId=order, executedQty=3, remainingQty=7)
    assert exchange.depth(market) == ([], [])
    assert ok(alice.get("/v1/account"))["activeMarkets"] == {}


def test_cancelled_cash_can_be_used_at_once(market, alice):
    for _ in range(3):
        order = rest(alice, market, "yes", 5, 200)
        ok(alice.delete(f"/v1/orders/{order}"))


def test_only_your_own_open_orders_can_be_cancelled_or_amended(exchange, market, alice, bob):
    filled, cancelled = rest(alice, market, "yes", 5, 1), rest(alice, market, "yes", 4, 1)
    ok(bob.order(market, "no", 5, 1))
    ok(alice.delete(f"/v1/orders/{cancelled}"))
    own, others = rest(alice, market, "yes", 2, 1), rest(bob, market, "yes", 3, 1)
    replies = set()
    for order in (filled, cancelled, others, f"0{own}", "9" * 100, "-1", "open"):
        path = f"/v1/orders/{order}"
        for reply in (alice.delete(path), alice.patch(path, {"price": 1})):
            assert refusal(reply) == (409, "ORDER_NOT_OPEN")
            replies.add(reply.text)
    assert len(replies) == 3  # Her own two say how they ended. Another's is like none at all.
    elsewhere = alice.delete(f"/v1/orders/{own}", market=exchange.market())
    assert refusal(elsewhere) == (409, "ORDER_NOT_OPEN")
    assert exchange.depth(market) == ([["3.0", "1"], ["2.0", "1"]], [])


def test_an_order_can_be_named_by_its_client_id(exchange, market, alice, bob):
    rest(alice, market, "yes", 5, 1, clientOrderId="mine")
    changes = [
        message("AMEND_ORDER", clientOrderId="mine", price=4),
        message("CANCEL_ORDER", clientOrderId="mine"),
    ]
    assert outcomes(bob.post("/v1/batch", changes)) == ["ORDER_NOT_OPEN"] * 2
    assert outcomes(alice.post("/v1/batch", changes)) == ["ORDER_PLACED", "ORDER_CANCELLED"]
    assert exchange.depth(market) == ([], [])


def test_cancel_all_keeps_to_its_user_and_its_market(exchange, market, alice, bob):
    here = [rest(alice, market, "yes", price, 1) for price in (1, 2)]
    there = rest(alice, exchange.market(), "yes", 1, 1)
    rest(bob, market, "yes", 3, 1)
    assert ok(alice.delete("/v1/orders", market=market)) == {"orderIds": here}
    assert ok(alice.delete("/v1/orders")) == {"orderIds": [there]}
    assert ok(alice.delete("/v1/orders")) == {"orderIds": []}
    assert exchange.depth(market) == ([["3.0", "1"]], [])


@pytest.mark.parametrize("chunked", [False, True])
def test_cancel_all_heeds_a_market_named_in_its_body(exchange, market, alice, chunked):
    here = rest(alice, market, "yes", 1, 1)
    rest(alice, exchange.market(), "yes", 1, 1)
    body = json.dumps({"market": market}).encode()
    reply = alice.request("DELETE", "/v1/orders", content=iter([body]) if chunked else body)
    assert ok(reply) == {"orderIds": [here]}


def test_a_misspelt_filter_cancels_nothing(market, alice):
    rest(alice, market, "yes", 1, 1)
    assert faulted(alice.delete("/v1/orders", marketId=market)) == ["marketId"]
    assert alice.cash() == (999, 1)


@pytest.mark.parametrize(
    ("changes", "keeps_place"),
    [([{"quantity": 5}], True), ([{"price": 5, "quantity": 10}], True), ([{"quantity": 11}], False),
     ([{"price": 4}, {"price": 5}], False)],
)  # fmt: skip
def test_only_a_lower_quantity_keeps_its_place(market, alice, bob, carol, changes, keeps_place):
    order = rest(alice, market, "yes", 5, 10)
    rest(bob, market, "yes", 5, 10)
    for change in changes:
        has(ok(alice.patch(f"/v1/orders/{order}", change)), orderId=order, status="open")
    ok(carol.order(market, "no", 5, 1))
    assert column(ok(alice.get("/v1/orders/open")), "filled") == [int(keeps_place)]


def test_an_amendment_may_trade_and_lists_only_its_new_fills(market, alice, bob):
    rest(bob, market, "no", 5, 2)
    rest(bob, market, "no", 4, 3)
    order = rest(alice, market, "yes", 5, 10)
    amended = alice.patch(f"/v1/orders/{order}", {"price": 6})
    assert amended.status_code == 200
    has(amended.json(), executedQty=5, remainingQty=5)
    assert column(amended.json()["fills"], "price", "qty") == [(6, 3)]
    assert alice.cash() == (1000 - 10 - 18 - 30, 30)


def test_a_refused_amendment_leaves_the_order_as_it_was(market, alice, bob):
    path = f"/v1/orders/{rest(alice, market, 'yes', 5, 10, postOnly=True)}"
    ok(bob.order(market, "no", 5, 4))
    rest(bob, market, "no", 4, 1)
    before = ok(alice.get("/v1/orders/open")), alice.cash()
    assert faulted(alice.patch(path, {"quantity": 4})) == ["quantity"]
    assert faulted(alice.patch(path, {"price": 5.55})) == ["price"]
    assert faulted(alice.patch(path, {})) == ["price"]
    assert faulted(alice.patch(path, {"price": 4, "side": "no"})) == ["side"]
    assert refusal(alice.patch(path, {"price": 6})) == (409, "WOULD_CROSS")
    assert refusal(alice.patch(path, {"quantity": 1000})) == (409, "INSUFFICIENT_FUNDS")
    assert (ok(alice.get("/v1/orders/open")), alice.cash()) == before
