import pytest

from engine.money import MAX_STORED
from engine.positions import dispose
from engine.records import Position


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
