"""Creating users and markets, and paying money in."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from tests.app.steps import faulted, has
from tests.harness import Caller, ok, refusal, unique


def test_a_new_user_gets_a_key_to_an_empty_account(each_exchange):
    name = unique("A.b_c-d+e@example.org")
    reply = each_exchange.operator.post("/v1/users", {"userId": name})
    assert (reply.status_code, reply.json()["userId"]) == (201, name)
    account = ok(Caller(each_exchange.http, reply.json()["apiKey"]).get("/v1/account"))
    has(account, userId=name, available="0.0000", locked="0.0000", activeMarkets={}, positions=[])


@pytest.mark.parametrize(
    ("path", "field", "more"),
    [("/v1/users", "userId", {}), ("/v1/markets", "market", {"title": "Will it?"})],
)
def test_of_ids_that_differ_only_by_case_one_is_created(each_exchange, path, field, more):
    def create(name):
        return each_exchange.operator.post(path, {field: name} | more)

    name = unique("twin")
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(create, (name, name, name.upper(), name.title())))
    assert [refusal(r) for r in replies if r.status_code != 201] == [(409, "ALREADY_EXISTS")] * 3


@pytest.mark.parametrize("name", ["", "a b", "a/b", "(fees)", "(operator)", "é", "a" * 65, 7])
def test_a_user_id_has_only_plain_characters(exchange, name):
    assert faulted(exchange.operator.post("/v1/users", {"userId": name})) == ["userId"]


def test_a_market_has_defaults_and_opens_at_once(exchange):
    reply = exchange.operator.post("/v1/markets", {"market": unique("m"), "title": "Rain?"})
    assert reply.status_code == 201
    market = ok(exchange.nobody.get(f"/v1/markets/{reply.json()['market']}"))
    assert market == reply.json()
    has(market, title="Rain?", status="open", payout=10, tick=0.1, feeRate=0, closesAt=None)
    has(market, bestBid=None, bestAsk=None, lastPrice=None, volume=0, openInterest=0)
    assert datetime.fromisoformat(market["createdAt"]).tzinfo


def test_a_txn_id_moves_money_once(exchange, alice, bob):
    deposit = {"userId": alice.id, "amount": 0.07, "txnId": unique("txn")}
    first = exchange.operator.post("/v1/deposits", deposit)
    assert first.status_code == 201
    has(first.json(), userId=alice.id, txnId=deposit["txnId"], available="1000.0700")
    again = exchange.operator.post("/v1/deposits", deposit | {"amount": "0.0700"})
    assert (again.status_code, again.json()) == (200, first.json() | {"duplicate": True})
    for path, change in (
        ("/v1/deposits", {"amount": 1}),
        ("/v1/deposits", {"userId": bob.id}),
        ("/v1/withdrawals", {}),
    ):
        assert refusal(exchange.operator.post(path, deposit | change)) == (409, "ID_REUSED")
    assert ok(alice.get("/v1/account"))["available"] == "1000.0700"
    assert bob.cash() == (1000, 0)


def test_a_deposit_needs_a_user_who_exists(exchange):
    deposit = {"userId": "stranger", "amount": 1, "txnId": unique("txn")}
    assert refusal(exchange.operator.post("/v1/deposits", deposit)) == (404, "NOT_FOUND")


def test_cash_is_exact_beyond_a_floats_reach_and_its_total_is_capped(exchange):
    user = exchange.user(cash="1000000000000.0001")
    assert ok(user.get("/v1/account"))["available"] == "1000000000000.0001"
    deposit = {"userId": user.id, "amount": 10**13, "txnId": unique("txn")}
    assert refusal(exchange.operator.post("/v1/deposits", deposit)) == (409, "LIMIT_REACHED")
    ok(exchange.operator.post("/v1/withdrawals", deposit | {"amount": 10**12}))
    assert ok(user.get("/v1/account"))["available"] == "0.0001"
