"""Settling safely: refunds, delays, previews, corrections and the trace of edits."""

import pytest

from oddsmith.local.scratch import wait_for
from tests.app.steps import (
    available,
    column,
    faulted,
    from_now,
    has,
    message,
    rest,
    shortly,
    take,
    trade,
)
from tests.app.stream.sockets import socket_to
from tests.harness import ok, refusal, unique


@pytest.fixture
def traded(market, alice, bob):
    """Alice paid 6 each for 10 YES, and Bob 4 each for 10 NO."""
    trade(market, alice, bob, 6, 10)
    return market


def shown(exchange, market):
    return ok(exchange.nobody.get(f"/v1/markets/{market}"))


def test_a_correction_ends_as_if_it_had_settled_so_at_first(each_exchange):
    exchange = each_exchange
    market, a, b = exchange.market(), exchange.user(), exchange.user()
    trade(market, a, b, 6, 10)
    assert refusal(exchange.correct(market, outcome="no")) == (409, "NOT_SETTLED")
    exchange.settle(market, outcome="yes", note="It rained")
    exchange.settle(exchange.market(), outcome="yes")  # The matcher forgets the first's holders.

    preview = ok(exchange.operator.get(f"/v1/markets/{market}/correction-preview", outcome="no"))
    assert sorted(column(preview["items"], "amount", "profit")) == [
        ("-100.0000", "-60.0000"),
        ("100.0000", "60.0000"),
    ]
    corrected = ok(exchange.correct(market, outcome="no", token=preview["token"]))
    assert available(a, b) == [940, 1060]
    assert column(a.items("/v1/positions"), "realizedPnl") == ["-60.0000"]
    has(a.items("/v1/statement")[0], kind="correction", amount="-100.0000", market=market)
    (correction,) = corrected["corrections"]
    has(correction, outcome="no", yesValue=0, note="A slip")
    has(correction["previous"], outcome="yes", note="It rained")

    assert (
        ok(exchange.correct(market, yesValue=0))
        == corrected
        == a.items("/v1/markets", q=market)[-1]
    )
    stale = exchange.correct(market, outcome="yes", token=preview["token"])
    assert refusal(stale) == (409, "CHANGED")


def test_someone_who_withdrew_their_winnings_owes_and_can_only_sell(exchange, traded, alice, bob):
    other, operator = exchange.market(subsidy=1000), exchange.operator
    take(alice, other, "yes", 5)
    buy, sell = rest(alice, other, "yes", 1, 1), rest(alice, other, "yes", 9, 1, action="sell")
    exchange.settle(traded, outcome="yes")
    cash_out = {"userId": alice.id, "amount": str(available(alice)[0]), "txnId": unique("txn")}
    ok(operator.post("/v1/withdrawals", cash_out))

    with socket_to(exchange, alice) as socket:
        socket.subscribe("user")
        socket.data("user")
        ok(exchange.correct(traded, outcome="no"))
        update = socket.data("user")
    has(update["corrections"][0], market=traded, outcome="no", amount="-100.0000")
    assert column(update["orders"], "orderId", "reason") == [(buy, "overdrawn")]
    assert column(ok(alice.get("/v1/orders/open")), "orderId") == [sell]
    assert available(alice, bob) == [-99, 1060]  # The cancelled buy had locked 1.
    assert {"userId": alice.id, "available": "-99.0000"} in operator.items("/v1/overdrawn")

    for response in (
        alice.order(other, "no", 0.1, 1),
        alice.order(other, "no", None, 1, type="market"),
        operator.post("/v1/withdrawals", cash_out | {"amount": 1, "txnId": unique("txn")}),
    ):
        assert refusal(response) == (409, "INSUFFICIENT_FUNDS")
    assert take(alice, other, "yes", 4, action="sell")["executedQty"] == 4
    ok(operator.post("/v1/deposits", cash_out | {"amount": 100, "txnId": unique("txn")}))
    rest(alice, other, "no", 0.1, 1)
    assert alice.id not in column(operator.items("/v1/overdrawn"), "userId")


def test_a_refund_takes_back_the_profit_of_those_who_sold(exchange, traded, alice, bob, carol):
    rest(alice, traded, "yes", 8, 10, action="sell")
    ok(carol.order(traded, "yes", 8, 10))
    has(exchange.settle(traded, outcome="refund"), outcome="void", refunded=True, yesValue=None)
    assert available(alice, bob, carol) == [1000] * 3
    has(alice.items("/v1/statement")[0], kind="refund", amount="-20.0000")

    has(ok(exchange.correct(traded, outcome="void")), outcome="void", refunded=False, yesValue=5)
    assert available(alice, bob, carol) == [1020, 1010, 970]


def test_a_result_can_be_announced_replaced_and_withdrawn_before_it_is_paid(
    exchange, traded, alice
):
    operator, path, later = exchange.operator, f"/v1/markets/{traded}", "2100-01-01T12:00:00Z"
    announced = exchange.settle(traded, outcome="no", payAt=later, note="Objections by noon")
    has(announced, status="closed", outcome=None, yesValue=None, note="Objections by noon")
    has(announced["pending"], yesValue=0, outcome="no", payAt=later)
    has(ok(operator.post(f"{path}/resume")), status="open", pending=None, note="")

    exchange.settle(traded, outcome="no", payAt=later)
    past = {"outcome": "yes", "payAt": from_now(-1)}
    assert faulted(operator.post(f"{path}/settle", past)) == ["payAt"]
    assert available(alice) == [940]
    shortly(lambda soon: operator.post(f"{path}/settle", {"outcome": "yes", "payAt": soon}))
    wait_for(lambda: shown(exchange, traded)["status"] == "settled", "the payment")
    has(shown(exchange, traded), outcome="yes", pending=None)
    assert available(alice) == [1040]


def test_a_token_stops_a_settlement_whose_preview_has_gone_stale(exchange, traded, alice, bob):
    operator, path = exchange.operator, f"/v1/markets/{traded}"

    def token():
        return ok(operator.get(f"{path}/settlement-preview", outcome="yes"))["token"]

    stale = token()
    trade(traded, alice, bob, 6, 1)
    fresh = token()
    rest(alice, traded, "yes", 9, 1, action="sell")
    ok(operator.post(f"{path}/close"))
    result = {"outcome": "yes", "token": stale}
    assert refusal(operator.post(f"{path}/settle", result)) == (409, "CHANGED")
    for _ in range(2):
        assert ok(operator.post(f"{path}/settle", result | {"token": fresh}))["status"] == "settled"


def test_an_edit_after_the_first_trade_is_kept_with_the_old_text(each_exchange):
    exchange, operator = each_exchange, each_exchange.operator
    event, markets = exchange.event(2, subsidy=100)
    lone, user = exchange.market(subsidy=100), exchange.user()
    for path, market in ((f"/v1/markets/{lone}", lone), (f"/v1/events/{event}", markets[0])):
        assert ok(operator.patch(path, {"title": "Will it rain?", "revision": 1}))["revision"] == 2
        take(user, market, "yes", 1)
        reversal = {"title": "Will it stay dry?", "revision": 1}
        assert refusal(operator.patch(path, reversal)) == (409, "CHANGED")
        assert ok(operator.patch(path, reversal | {"revision": 2}))["revision"] == 3
        kept = exchange.nobody.items(f"{path}/revisions")
        assert column(kept, "revision", "title") == [(2, "Will it rain?")]
    (kept,) = exchange.nobody.items(f"/v1/markets/{markets[1]}/revisions")
    has(kept, title="No. 1", eventTitle="Will it rain?")
    ok(operator.post(f"/v1/events/{event}/resume", {"closesAt": from_now(3600)}))
    kept = exchange.nobody.items(f"/v1/events/{event}/revisions")
    has(kept[0], revision=3, closesAt=None)


def test_the_user_stream_names_the_right_results_when_one_commit_has_several(
    exchange, traded, alice
):
    batch = [
        message("CLOSE_MARKET", market=traded),
        message("SETTLE_MARKET", market=traded, outcome="yes"),
        message("CORRECT_MARKET", market=traded, outcome="no", note="A slip"),
        message("CORRECT_MARKET", market=traded, yesValue=3, note="Another"),
    ]
    with socket_to(exchange, alice) as socket:
        socket.subscribe("user")
        socket.data("user")
        ok(exchange.operator.post("/v1/batch", batch))
        update = socket.data("user")
    assert column(update["settlements"], "yesValue", "amount") == [(10, "100.0000")]
    assert column(update["corrections"], "yesValue", "amount") == [(3, "-70.0000")]
