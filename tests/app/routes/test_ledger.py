from collections import Counter
from decimal import Decimal

import pytest

from tests.app.steps import buy, column, faulted, has, take, trade
from tests.harness import ok, refusal, unique


def balances(exchange, **at):
    listed = exchange.operator.items("/v1/balances", limit=2, **at)
    return Counter({row["userId"]: Decimal(row["balance"]) for row in listed})


def test_each_accounts_opening_balance_and_lines_make_its_closing_one(new_exchange, database):
    exchange = new_exchange(database, RATE_LIMIT=0)
    operator, alice, bob = exchange.operator, exchange.user(10**6), exchange.user(10**6)
    plain, housed = exchange.market(feeRate=0.02), exchange.market(subsidy=200)
    for _ in range(18):  # More trades than one block of ids holds.
        ok(alice.post("/v1/batch", [buy(plain, "yes", 3.3, 1)] * 500))
        take(bob, plain, "no", 500)
    take(alice, housed, "yes", 10)
    exchange.settle(housed, outcome="yes")
    ok(exchange.correct(housed, outcome="no"))

    ledger = operator.items("/v1/ledger", limit=1000, order="oldest")
    running = Counter()
    for line in ledger:
        running[line["userId"]] += Decimal(line["amount"])
        assert Decimal(line["balanceAfter"]) == running[line["userId"]]
    assert len(set(column(ledger, "id"))) == len(ledger)
    assert running == balances(exchange)
    assert running[bob.id] == sum(bob.cash())
    assert running["(fees)"] == Decimal(ok(operator.get("/v1/fees"))["available"])

    start, end = ledger[len(ledger) * 9 // 10]["time"], ledger[-1]["time"]
    closing = balances(exchange, at=start)
    for line in operator.items("/v1/ledger", limit=1000, **{"from": start, "to": end}):
        closing[line["userId"]] += Decimal(line["amount"])
    assert closing == balances(exchange, at=end) != running


def test_a_statements_lines_say_side_price_memo_and_balance(exchange, alice, bob):
    market = exchange.market(feeRate=0.1)
    deposit = {"userId": bob.id, "amount": 5, "txnId": unique("txn"), "memo": "=Prize, March"}
    has(ok(exchange.operator.post("/v1/deposits", deposit)), memo="=Prize, March")
    trade(market, alice, bob, 6, 10)

    fee, fill, prize, _ = bob.items("/v1/statement", limit=1)
    has(prize, memo="=Prize, March", balanceAfter="1005.0000")
    has(fill, side="no", action="buy", price=4, amount="-40.0000", balanceAfter="965.0000")
    has(fee, kind="fee", amount="-2.4000", balanceAfter="962.6000")
    other_memo = exchange.operator.post("/v1/deposits", deposit | {"memo": "April"})
    assert refusal(other_memo) == (409, "ID_REUSED")


@pytest.mark.parametrize("path", ["/v1/orders", "/v1/fills", "/v1/statement", "{market}/trades"])
def test_a_period_takes_in_its_start_and_leaves_out_its_end(each_exchange, path):
    market, alice, bob = each_exchange.market(), each_exchange.user(), each_exchange.user()
    path = path.format(market=f"/v1/markets/{market}")
    times = []
    for _ in range(4):
        trade(market, alice, bob, 5, 1)
        times.append(ok(bob.get("/v1/orders"))["items"][0]["createdAt"])

    whole, period = bob.items(path), {"from": times[1], "to": times[3], "limit": 1}
    assert bob.items(path, **period) == whole[1:3]
    assert bob.items(path, **period, order="oldest") == whole[1:3][::-1]
    assert faulted(bob.get(path, **{"from": times[1], "to": times[0]})) == ["to"]


def test_a_candle_is_in_the_period_that_it_starts_in(market, alice, bob):
    path = f"/v1/markets/{market}/candles"
    trade(market, alice, bob, 5, 1)
    (candle,) = alice.items(path)

    assert alice.items(path, **{"from": candle["start"]}) == [candle]
    assert alice.items(path, to=candle["start"]) == []
