"""A subsidized market, in which anyone can trade at once."""

from decimal import Decimal

import pytest

from tests.app.steps import available, faulted, has, rest, take, trade
from tests.app.stream.sockets import socket_to
from tests.harness import ok, refusal, unique


@pytest.fixture
def market(exchange):
    return exchange.market(subsidy=1000)


def shown(exchange, market):
    return ok(exchange.nobody.get(f"/v1/markets/{market}"))


def subsidize(exchange, market, amount, **fields):
    body = {"amount": amount, "txnId": unique("txn")} | fields
    return exchange.operator.post(f"/v1/markets/{market}/subsidy", body)


def own_cash(exchange):
    return Decimal(ok(exchange.operator.get("/v1/fees"))["available"])


def test_it_quotes_before_anyone_has_traded(exchange, market):
    has(shown(exchange, market), bestBid=4.9, bestAsk=5.1, chance=0.5, subsidy="1000.0000")
    bids, asks = exchange.depth(market)
    assert (bids[0], asks[0], bids[-1][0], asks[-1][0]) == (
        ["4.9", "5"],
        ["5.1", "5"],
        "0.1",
        "9.9",
    )
    has(shown(exchange, exchange.market(subsidy=1000, chance=0.2)), bestAsk=2.1, chance=0.2)


def test_sixty_yes_cost_about_335_and_move_the_chance_to_60_percent(each_exchange):
    market, buyer = each_exchange.market(subsidy=1000), each_exchange.user()
    take(buyer, market, "yes", 60)
    assert available(buyer) == [1000 - Decimal("334.6")]
    assert shown(each_exchange, market)["chance"] == pytest.approx(0.6, abs=0.005)
    assert buyer.items("/v1/markets", q=market) == [shown(each_exchange, market)]


def test_buying_all_the_yes_wins_nearly_the_subsidy_and_the_exchange_gets_the_rest(
    exchange, market
):
    buyer, before = exchange.user(cash=10_000), own_cash(exchange)
    assert take(buyer, market, "yes", 1_000_000_000)["reason"] == "unfilled"
    assert exchange.depth(market)[1] == []
    exchange.settle(market, outcome="yes")
    gain = available(buyer)[0] - 10_000
    assert gain == Decimal("950.9")
    assert own_cash(exchange) - before == 1000 - gain
    assert exchange.depth(market) == ([], [])
    assert all(
        line["kind"] == "withdrawal" for line in exchange.operator.items("/v1/fees/withdrawals")
    )


def test_users_go_first_at_one_price_and_the_house_pays_no_fee(exchange, alice, bob):
    market = exchange.market(subsidy=1000, feeRate=0.1)
    rest(alice, market, "no", 4.9, 3)
    assert exchange.depth(market)[1][0] == ["5.1", "8"]
    fills = take(bob, market, "yes", 4)["fills"]
    assert [(fill["qty"], fill["price"]) for fill in fills] == [(3, 5.1), (1, 5.1)]
    assert ok(alice.get("/v1/orders/open")) == []
    earned = ok(exchange.operator.get("/v1/fees"))["byMarket"][market]
    assert Decimal(earned) == sum(Decimal(fill["fee"]) for fill in fills)


def test_post_only_and_fok_see_its_quotes(market, alice):
    assert refusal(alice.order(market, "yes", 5.1, 1, postOnly=True)) == (409, "WOULD_CROSS")
    assert ok(alice.order(market, "yes", 5.1, 6, timeInForce="fok"))["executedQty"] == 0
    assert ok(alice.order(market, "yes", 5.1, 5, timeInForce="fok"))["executedQty"] == 5


def test_a_market_buy_may_give_only_what_to_spend(market, alice):
    placed = take(alice, market, "yes", None, maxCost=50)
    has(placed, status="filled", executedQty=9, remainingQty=0)
    assert available(alice) == [1000 - Decimal("46.3")]
    has(ok(alice.get(f"/v1/orders/{placed['orderId']}")), quantity=9, filled=9)
    has(take(alice, market, "yes", None, maxCost=1), status="cancelled", reason="cost_limit")
    assert faulted(alice.order(market, "yes", None, None, type="market")) == ["quantity"]


def test_a_later_subsidy_runs_once_and_takes_the_orders_that_it_passes(exchange, alice, bob):
    market = exchange.market()
    trade(market, alice, bob, 8, 1)
    order_id = rest(alice, market, "yes", 7, 10)
    assert faulted(subsidize(exchange, market, 99)) == ["amount"]
    has(ok(subsidize(exchange, market, 100)), chance=0.8, subsidy="100.0000")

    first, again = (subsidize(exchange, market, 900, chance=0.3, txnId=market) for _ in range(2))
    assert (first.status_code, again.status_code) == (201, 200)
    assert again.json() == first.json() | {"duplicate": True}
    assert refusal(subsidize(exchange, market, 901, txnId=market)) == (409, "ID_REUSED")
    (fill,) = ok(alice.get(f"/v1/orders/{order_id}"))["fills"]
    has(fill, price=7, qty=10, role="maker")


def test_without_a_house_the_chance_comes_from_the_book(exchange, alice, bob):
    market = exchange.market()
    assert shown(exchange, market)["chance"] is None
    trade(market, alice, bob, 2, 1)
    assert shown(exchange, market)["chance"] == 0.2
    rest(alice, market, "yes", 3, 1)
    assert shown(exchange, market)["chance"] == 0.3
    rest(bob, market, "no", 6, 1)
    assert shown(exchange, market)["chance"] == 0.35


def test_the_streams_follow_an_outcome_that_moves_with_no_trade(exchange, alice):
    _, (bought, other, _) = exchange.event(3, subsidy=1000)
    with socket_to(exchange) as socket:
        socket.subscribe(f"depth@{other}", f"ticker@{other}")
        assert socket.data(f"ticker@{other}")["chance"] == pytest.approx(1 / 3, abs=1e-6)
        take(alice, bought, "yes", 50)
        assert socket.data(f"ticker@{other}")["chance"] == shown(exchange, other)["chance"] < 0.3
        socket.follow_to(ok(alice.get(f"/v1/markets/{other}/depth")))
