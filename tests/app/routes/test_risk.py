from decimal import Decimal

import pytest

from oddsmith.local.scratch import wait_for
from tests.app.steps import (
    buy,
    column,
    faulted,
    has,
    initiate,
    message,
    outcomes,
    rest,
    take,
    trade,
)
from tests.harness import ok, refusal, unique


def group_of(user, **limits):
    return ok(user.post("/v1/order-groups", {"group": unique("group")} | limits))["group"]


def open_ids(user, **filters):
    return column(ok(user.get("/v1/orders/open", **filters)), "orderId")


def test_one_batch_cannot_take_more_than_a_groups_limit_from_twenty_markets(each_exchange):
    maker, taker = each_exchange.user(20_000), each_exchange.user(20_000)
    markets = [each_exchange.market() for _ in range(20)]
    group = group_of(maker, contractsLimit=250)
    ok(maker.post("/v1/batch", [buy(market, "yes", 5, 100, group=group) for market in markets]))

    sweep = [buy(market, "no", 5, 100, timeInForce="ioc") for market in markets]
    replies = ok(taker.post("/v1/batch", sweep))

    assert [reply["payload"]["executedQty"] for reply in replies] == [100] * 3 + [0] * 17
    assert maker.cash() == (20_000 - 1500, 0)
    reasons = column(maker.items("/v1/orders", group=group), "reason")
    assert reasons == ["group_tripped"] * 17 + [None] * 3
    has(ok(maker.get(f"/v1/order-groups/{group}")), tripped=True, filled=300, windowSeconds=15)
    assert refusal(maker.order(markets[0], "yes", 5, 1, group=group)) == (409, "GROUP_TRIPPED")

    has(ok(maker.post(f"/v1/order-groups/{group}/reset")), tripped=False, filled=0)
    rest(maker, markets[0], "yes", 5, 1, group=group)


def test_cancelling_or_deleting_a_group_leaves_other_orders(market, alice):
    first, second = group_of(alice), group_of(alice)
    ids = [rest(alice, market, "yes", 1, 1, group=group) for group in (first, second, None)]

    assert open_ids(alice, group=second) == [ids[1]]
    assert ok(alice.delete("/v1/orders", group=first))["orderIds"] == [ids[0]]
    assert ok(alice.delete(f"/v1/order-groups/{second}"))["orderIds"] == [ids[1]]
    assert open_ids(alice) == [ids[2]]
    assert column(ok(alice.get("/v1/order-groups")), "group") == [first]


def test_changing_a_group_keeps_what_is_left_out(alice):
    def change(**fields):
        group = ok(alice.post("/v1/order-groups", {"group": "mine"} | fields))
        return group["contractsLimit"], group["windowSeconds"]

    assert change(contractsLimit=200) == (200, 15)
    assert change(windowSeconds=0.5) == (200, 0.5)
    assert change(contractsLimit=None) == (None, 0.5)


def test_an_initiated_order_joins_its_group(market, alice):
    group = group_of(alice)
    ok(initiate(alice, market, "yes", 5, 1, group=group, cancelOnPause=True))
    assert column(alice.items("/v1/orders"), "group", "cancelOnPause") == [(group, True)]


def test_a_group_that_is_not_ones_own_is_not_found(market, alice, bob):
    theirs = group_of(bob)
    assert refusal(alice.order(market, "yes", 1, 1, group=theirs)) == (404, "NOT_FOUND")
    assert refusal(alice.delete("/v1/orders", group=theirs)) == (404, "NOT_FOUND")


@pytest.mark.parametrize(
    "fields", [{"contractsLimit": 0}, {"windowSeconds": 0}, {"windowSeconds": 86_401}]
)
def test_a_groups_limits_are_checked(alice, fields):
    assert faulted(alice.post("/v1/order-groups", {"group": "mine"} | fields)) == list(fields)


def test_a_groups_count_and_a_pause_outlive_the_matcher(new_exchange, database):
    exchange = new_exchange(database)
    market, maker, taker = exchange.market(maxExposure=100), exchange.user(), exchange.user()
    by_itself = exchange.market()
    group = group_of(maker, contractsLimit=10, windowSeconds=3600)
    rest(maker, market, "yes", 5, 20, group=group)
    take(taker, market, "no", 6)
    ok(exchange.operator.post(f"/v1/markets/{by_itself}/pause"))
    assert ok(exchange.operator.post("/v1/exchange/pause"))["paused"]
    assert maker.items("/v1/orders")  # So SQL has all that.

    exchange.kill("matcher")
    exchange.run("matcher")
    made_meanwhile = exchange.market()

    assert ok(exchange.nobody.get("/v1/exchange/status"))["paused"]
    for name in (market, made_meanwhile):
        assert refusal(taker.order(name, "no", 5, 1)) == (409, "MARKET_NOT_OPEN")
    ok(exchange.operator.post("/v1/exchange/resume"))
    statuses = dict(column(taker.items("/v1/markets"), "market", "status"))
    assert statuses == {market: "open", by_itself: "paused", made_meanwhile: "open"}
    assert refusal(maker.order(market, "yes", 1, 1)) == (409, "LIMIT_REACHED")
    take(taker, market, "no", 4)
    assert open_ids(maker) == []


def test_a_pause_ends_the_orders_that_ask_and_lets_others_shrink(exchange, market, alice):
    leaving = rest(alice, market, "yes", 4, 10, cancelOnPause=True)
    staying = rest(alice, market, "yes", 3, 10)
    ok(exchange.operator.post(f"/v1/markets/{market}/pause"))

    has(ok(alice.get(f"/v1/orders/{leaving}")), status="cancelled", reason="market_paused")
    has(ok(alice.patch(f"/v1/orders/{staying}", {"quantity": 4})), remainingQty=4)
    for change in ({"quantity": 5}, {"quantity": 2, "price": 2}):
        assert refusal(alice.patch(f"/v1/orders/{staying}", change)) == (409, "MARKET_NOT_OPEN")
    assert alice.cash() == (988, 12)


def test_an_events_limit_counts_all_its_markets_and_never_stops_a_sale(exchange, alice, bob):
    event, (first, second, third) = exchange.event(3, maxExposure=100)
    trade(first, alice, bob, 6, 10)
    rest(alice, second, "yes", 3, 10)

    refused = alice.order(third, "yes", 1, 11)
    assert refusal(refused) == (409, "LIMIT_REACHED")
    assert "room for 10" in refused.json()["error"]["message"]
    rest(alice, third, "yes", 1, 10)
    rest(alice, first, "yes", 9, 10, action="sell")

    edit = {"maxExposure": None}
    assert refusal(exchange.operator.patch(f"/v1/markets/{first}", edit))[1] == "PART_OF_EVENT"
    assert ok(exchange.operator.patch(f"/v1/events/{event}", edit))["maxExposure"] is None
    rest(alice, third, "yes", 1, 500)


def test_frozen_withdrawals_are_refused_until_they_are_allowed_again(exchange, market, alice):
    operator, path = exchange.operator, f"/v1/users/{alice.id}/withdrawals"
    withdrawal = {"userId": alice.id, "amount": 5, "txnId": unique("txn")}
    ok(operator.request("PUT", path, {"frozen": True}))

    assert refusal(operator.post("/v1/withdrawals", withdrawal)) == (409, "WITHDRAWALS_FROZEN")
    assert ok(alice.get("/v1/account"))["withdrawalsFrozen"]
    assert ok(operator.get("/v1/operator-actions"))["items"][0]["type"] == "FREEZE_WITHDRAWALS"
    ok(operator.request("PUT", path, {"frozen": False}))
    assert Decimal(ok(operator.post("/v1/withdrawals", withdrawal))["available"]) == 995


def test_an_order_tells_how_many_contracts_are_ahead_of_it(market, alice, bob):
    for price, quantity in ((6, 7), (5, 20), (4, 100)):
        rest(bob, market, "yes", price, quantity)
    mine = rest(alice, market, "yes", 5, 1)
    rest(bob, market, "yes", 5, 3)

    has(ok(alice.get(f"/v1/orders/{mine}/queue")), ahead=20, atBetterPrices=7)
    assert refusal(bob.get(f"/v1/orders/{mine}/queue")) == (409, "ORDER_NOT_OPEN")


def test_only_its_owner_learns_how_an_order_ended_even_after_a_restart(new_exchange, database):
    exchange = new_exchange(database)
    market, alice, bob = exchange.market(), exchange.user(), exchange.user()

    def end_two(name):
        filled = rest(alice, market, "yes", 5, 2)
        take(bob, market, "no", 2)
        ok(alice.delete(f"/v1/orders/{rest(alice, market, 'yes', 5, 3, clientOrderId=name)}"))
        return [
            message("CANCEL_ORDER", orderId=filled),
            message("CANCEL_ORDER", clientOrderId=name),
        ]

    def told(user, cancels):
        response = user.post("/v1/batch", cancels)
        assert set(outcomes(response)) == {"ORDER_NOT_OPEN"}
        return [reply["payload"].get("order", {}).get("status") for reply in ok(response)]

    cancels = end_two("in SQL")
    assert told(alice, cancels) == ["filled", "cancelled"]
    assert alice.items("/v1/orders")
    exchange.kill("persistence")
    cancels += end_two("in the journal")
    exchange.kill("matcher")
    exchange.run("matcher")

    assert told(bob, cancels) == [None] * 4
    # On a slow machine, SQL may use up the time that the matcher allows it.
    wait_for(lambda: told(alice, cancels) == ["filled", "cancelled"] * 2, "all four to be known")
    error = alice.delete(f"/v1/orders/{cancels[0]['data']['orderId']}").json()["error"]
    assert error["message"].endswith("has filled")
    assert error["order"]["filled"] == 2
