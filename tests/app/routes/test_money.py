"""Withdrawals, fees, positions and the statement."""

from decimal import Decimal

from tests.app.steps import column, has, position, rest, trade
from tests.harness import ok, refusal, unique


def withdraw(exchange, user, amount, txn_id=None):
    data = {"userId": user.id, "amount": amount, "txnId": txn_id or unique("txn")}
    return exchange.operator.post("/v1/withdrawals", data)


def test_only_available_cash_can_be_withdrawn_and_only_once(exchange, market, alice):
    rest(alice, market, "yes", 5, 100)
    txn_id = unique("txn")
    assert refusal(withdraw(exchange, alice, "500.0001", txn_id)) == (409, "INSUFFICIENT_FUNDS")
    assert [withdraw(exchange, alice, 500, txn_id).status_code for _ in range(2)] == [201, 200]
    assert alice.cash() == (0, 500)


def test_the_taker_pays_a_fee_that_is_rounded_up_once(exchange, alice, bob):
    market = exchange.market(feeRate=0.0007)
    for _ in range(3):
        rest(bob, market, "no", 5, 1)
    # Each contract's fee is 0.0007 * 5 * 5 / 10 = 0.00175.
    assert column(ok(alice.order(market, "yes", 5, 3))["fills"], "fee") == [
        "0.0018", "0.0017", "0.0018",
    ]  # fmt: skip
    assert (alice.cash(), bob.cash()) == ((Decimal("984.9947"), 0), (985, 0))
    assert set(column(bob.items("/v1/fills"), "role", "fee")) == {("maker", "0.0000")}


def test_a_buy_needs_its_fee_in_cash_but_locks_only_its_price(exchange):
    market, user = exchange.market(feeRate=0.1), exchange.user(cash=10)
    assert refusal(user.order(market, "yes", 5, 2)) == (409, "INSUFFICIENT_FUNDS")
    rest(user, market, "yes", 5, 1)
    assert user.cash() == (5, 5)


def test_the_operator_sees_and_withdraws_the_fees(exchange, alice, bob):
    market, operator = exchange.market(feeRate=0.1), exchange.operator
    trade(market, alice, bob, 5, 4)
    fees = ok(operator.get("/v1/fees"))
    assert fees["byMarket"][market] == "1.0000"
    everything = {"amount": fees["available"], "txnId": unique("txn")}
    assert operator.post("/v1/fees/withdrawals", everything).status_code == 201
    has(ok(operator.get("/v1/fees")), available="0.0000", earned=fees["earned"])
    more = operator.post("/v1/fees/withdrawals", {"amount": "0.0001", "txnId": unique("txn")})
    assert refusal(more) == (409, "INSUFFICIENT_FUNDS")
    latest = operator.items("/v1/fees/withdrawals")[0]
    has(latest, txnId=everything["txnId"], amount=f"-{fees['available']}")


def test_a_position_is_sold_at_average_cost_and_the_last_contract_takes_the_rest(
    market, alice, bob, carol
):
    trade(market, alice, bob, 3, 2)
    trade(market, alice, bob, 4, 1)
    rest(carol, market, "yes", 5, 3)
    for cost, profit in (("6.6667", "1.6667"), ("3.3334", "3.3334"), ("0.0000", "5.0000")):
        ok(alice.order(market, "yes", 5, 1, action="sell"))
        has(position(alice, market), cost=cost, realizedPnl=profit)
    assert alice.items("/v1/positions") == [position(alice, market)]


def test_positions_page_through_ids_of_every_spelling(each_exchange):
    alice, bob, stem = each_exchange.user(), each_exchange.user(), unique("")
    markets = [each_exchange.market(market=f"{stem}{tail}") for tail in ("B", "a", "_c", "-D", ".")]
    for market in markets:
        trade(market, alice, bob, 5, 1)
    assert sorted(column(alice.items("/v1/positions", limit=2), "market")) == sorted(markets)


def test_the_statement_sums_to_the_balance_at_every_page_size(each_exchange):
    exchange, market = each_exchange, each_exchange.market(feeRate=0.03)
    alice, bob = exchange.user(), exchange.user()
    for price in (4, 4.1, 4.2):
        rest(bob, market, "no", price, 3)
    ok(alice.order(market, "yes", 6, 9))
    trade(market, bob, alice, 7, 2)
    rest(alice, market, "yes", 8, 3, action="sell")
    ok(bob.order(market, "yes", 8, 2))
    ok(withdraw(exchange, alice, "12.3456"))
    ok(exchange.operator.post(f"/v1/markets/{market}/close"))
    ok(exchange.operator.post(f"/v1/markets/{market}/settle", {"outcome": "void"}))
    rest(alice, exchange.market(), "yes", 5, 5)

    lines = alice.items("/v1/statement")
    assert column(lines, "kind") == [
        "payout", "withdrawal", "fill", "redemption", *["fee", "fill"] * 4, "deposit",
    ]  # fmt: skip
    assert all(line["txnId"] or line["market"] == market for line in lines)
    for user in (alice, bob):
        lines = user.items("/v1/statement")
        assert sum(Decimal(line["amount"]) for line in lines) == sum(user.cash())
        for limit in range(1, len(lines) + 2):
            assert user.items("/v1/statement", limit=limit) == lines
