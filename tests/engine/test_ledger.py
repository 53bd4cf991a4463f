import ast

import pytest

from engine.ledger import Unbalanced
from engine.ledger.postings import dispose
from engine.money import MAX_STORED
from engine.records import Position
from engine.rules.orders import CreateOrder
from tests.engine.venue import money
from tests.harness import ROOT


def holding(venue, user):
    position = venue.position(user)
    return position["yes"], position["no"]


def test_buying_the_other_side_redeems_pairs_for_the_payout(venue):
    venue.trade("A", "B", 10, 5)
    venue.buy("C", 4, "yes", 7)
    venue.buy("A", 4, "no", 3)
    assert holding(venue, "A") == (6, 0)
    assert venue.cash("A") == (950 + 28, 0)
    assert venue.position("A")["realizedPnl"] == "8.0000"


@pytest.mark.parametrize(
    ("unlock", "left"), [("cancel", (6, 0)), ("expiry", (6, 0)), ("lower quantity", (9, 3))]
)
def test_contracts_on_offer_are_redeemed_only_once_they_are_unlocked(venue, unlock, left):
    venue.trade("A", "B", 10, 5)
    offer = venue.sell("A", 10, "yes", 9, expires_ms=venue.now_ms + 100)
    venue.trade("C", "A", 4, 7)
    assert holding(venue, "A") == (10, 4)
    if unlock == "cancel":
        venue.cancel("A", offer)
    elif unlock == "expiry":
        venue.wait(100)
    else:
        venue.amend("A", offer, quantity=9)
    assert holding(venue, "A") == left


@pytest.mark.parametrize(
    ("sales", "cost", "profit"),
    [
        ([], "10.0000", "0.0000"),
        ([1], "6.6667", "0.6667"),
        ([2], "3.3334", "1.3334"),
        ([1, 1], "3.3334", "1.3334"),
        ([1, 1, 1], "0.0000", "2.0000"),
    ],
)
def test_average_cost_rounds_down_and_the_last_contract_takes_the_rest(venue, sales, cost, profit):
    venue.trade("A", "B", 2, 3)
    venue.trade("A", "B", 1, 4)
    venue.buy("C", 3, "yes", 4)
    for quantity in sales:
        venue.sell("A", quantity, "yes", 4)
    position = venue.position("A")
    assert (position["cost"], position["realizedPnl"]) == (cost, profit)


@pytest.mark.parametrize(("limit", "proceeds"), [(MAX_STORED, 100), (-MAX_STORED, 0)])
def test_realized_profit_stops_at_what_can_be_stored(limit, proceeds):
    position = Position("A", "rain", yes=1, yes_cost=50, realized_pnl=limit)
    dispose(position, 1, 0, proceeds)
    assert position.realized_pnl == limit


def mint_cash(state):
    state.changing_balance(state.account("A")).available += 1


def overdraw(state):
    balance = state.changing_balance(state.account("A"))
    balance.available, balance.locked = -1, balance.available + balance.locked + 1


def mint_a_contract(state):
    state.accounts["A"].positions["rain"].yes += 1


def oversell(state):
    state.accounts["A"].positions["rain"].yes_locked += 11


def lose_a_pair(state):
    state.books["rain"].stats.open_interest -= 1


@pytest.mark.parametrize("fault", [mint_cash, overdraw, mint_a_contract, oversell, lose_a_pair])
def test_a_commit_that_makes_or_loses_anything_is_stopped(venue, fault):
    venue.buy("B", 10, "no", 5)
    venue.begin()
    venue.exchange.apply(CreateOrder("A", "rain", "yes", 10, money(5)))
    fault(venue.exchange.state)
    with pytest.raises(Unbalanced):
        venue.commit()


def test_only_the_ledger_changes_cash_or_contracts():
    guarded = {*Position.__struct_fields__, "available", "locked", "open_interest", "deposited"}
    writers = {
        path.parent.name
        for path in (ROOT / "engine").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if node.attr in guarded - {"market", "user_id"}
    }
    assert writers == {"ledger"}
