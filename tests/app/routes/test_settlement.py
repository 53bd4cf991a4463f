"""Paying out a market."""

from decimal import Decimal

import pytest

from tests.app.steps import column, faulted, has, rest, trade
from tests.harness import ok, refusal


@pytest.mark.parametrize(
    ("terms", "to_yes", "to_no"),
    [({"outcome": "yes"}, 10, 0), ({"outcome": "NO"}, 0, 10), ({"outcome": "void"}, 5, 5),
     ({"yesValue": "2.5001"}, "2.5001", "7.4999"), ({"yesValue": 0}, 0, 10)],
)  # fmt: skip
def test_holders_are_paid_what_the_preview_said(exchange, market, alice, bob, terms, to_yes, to_no):
    path, paid = f"/v1/markets/{market}", {alice.id: Decimal(to_yes), bob.id: Decimal(to_no)}
    trade(market, alice, bob, 6, 1)
    rest(alice, market, "yes", 9, 1, action="sell")
    preview = exchange.operator.items(f"{path}/settlement-preview", limit=1, **terms)
    assert [(one["userId"], Decimal(one["amount"])) for one in preview] == sorted(paid.items())
    assert (alice.cash(), bob.cash()) == ((994, 0), (996, 0))

    ok(exchange.operator.post(f"{path}/close"))
    settled = ok(exchange.operator.post(f"{path}/settle", terms))
    has(settled, status="settled", yesValue=float(to_yes), openInterest=0)
    assert (alice.cash(), bob.cash()) == ((994 + paid[alice.id], 0), (996 + paid[bob.id], 0))
    assert ok(alice.get("/v1/account"))["positions"] == []
    (position,) = alice.items("/v1/positions")
    has(position, yes=0, settled=True, cost="0.0000", realizedPnl=f"{paid[alice.id] - 6:.4f}")


def test_only_a_closed_market_settles(exchange, market):
    path = f"/v1/markets/{market}"
    for step in ("resume", "pause"):
        ok(exchange.operator.post(f"{path}/{step}"))
        early = exchange.operator.post(f"{path}/settle", {"outcome": "yes"})
        assert refusal(early) == (409, "MARKET_NOT_CLOSED")


def test_a_settlement_has_one_outcome_within_the_payout(exchange, market):
    path = f"/v1/markets/{market}"
    ok(exchange.operator.post(f"{path}/close"))
    for terms, field in (
        ({}, "outcome"),
        ({"outcome": "yes", "yesValue": 10}, "outcome"),
        ({"yesValue": 10.0001}, "yesValue"),
        ({"yesValue": -1}, "yesValue"),
    ):
        assert faulted(exchange.operator.post(f"{path}/settle", terms)) == [field]
    has(ok(exchange.nobody.get(path)), status="closed")


def test_a_settlement_is_final_and_pays_once(exchange, market, alice, bob):
    path, operator = f"/v1/markets/{market}", exchange.operator
    trade(market, alice, bob, 6, 3)
    ok(operator.post(f"{path}/close"))
    first = ok(operator.post(f"{path}/settle", {"outcome": "yes"}))
    assert ok(operator.post(f"{path}/settle", {"outcome": "yes"})) == first
    for reply in (
        operator.post(f"{path}/settle", {"outcome": "no"}),
        operator.post(f"{path}/resume"),
        operator.patch(path, {"title": "Another question"}),
    ):
        assert refusal(reply) == (409, "ALREADY_SETTLED")
    assert refusal(alice.order(market, "yes", 5, 1)) == (409, "MARKET_NOT_OPEN")
    assert column(alice.items("/v1/statement"), "kind", "amount") == [
        ("payout", "30.0000"), ("fill", "-18.0000"), ("deposit", "1000.0000"),
    ]  # fmt: skip
