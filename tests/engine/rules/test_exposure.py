import pytest

from engine.rules.conversion import Convert
from engine.rules.creation import CreateEvent, NewOutcome
from engine.rules.editing import EditMarket
from tests.engine.venue import MARKET, funded_venue, money


@pytest.fixture
def venue():
    return funded_venue(max_exposure=money(100))


def test_positions_and_open_buys_count_together_and_the_refusal_says_what_room_is_left(venue):
    venue.trade("A", "B", 10, 6)
    venue.buy("A", 10, "yes", 3)
    venue.restart()
    refused = venue.buy("A", 11, "yes", 1)
    assert refused["code"] == "LIMIT_REACHED"
    assert refused["message"].endswith("room for 10")
    assert venue.buy("A", 10, "yes", 1)["status"] == "open"


def test_a_market_buy_counts_at_what_it_would_pay_without_its_fee():
    venue = funded_venue(max_exposure=money(100), fee_rate=70_000)
    for user in "BC":
        venue.buy(user, 15, "no", 5)
    assert venue.buy("A", 21, "yes", type="market")["code"] == "LIMIT_REACHED"
    assert venue.buy("A", 20, "yes", type="market")["status"] == "filled"


def test_a_user_above_a_lowered_limit_keeps_their_orders_and_can_sell_but_not_buy(venue):
    venue.trade("A", "B", 10, 6)
    placed = venue.buy("A", 10, "yes", 3)
    venue.send(EditMarket(MARKET, max_exposure=money(1)))
    assert venue.buy("A", 1, "no", 1)["code"] == "LIMIT_REACHED"
    assert venue.amend("A", placed, price=2, quantity=15)["status"] == "open"
    assert venue.sell("A", 10, "yes", 7)["status"] == "open"


def test_an_events_limit_covers_all_of_its_markets(venue):
    outcomes = [NewOutcome(name, name) for name in ("red", "blue")]
    venue.send(CreateEvent("colour", "Which?", outcomes, max_exposure=money(50)))
    assert venue.buy("A", 10, "yes", 5, market="red")["status"] == "open"
    assert venue.buy("A", 1, "yes", 1, market="blue")["code"] == "LIMIT_REACHED"


def test_a_cost_below_zero_gives_no_room(venue):
    def buy_one(side, market):
        venue.buy("B" if market == "a" else "C", 1, "no" if side == "yes" else "yes", 9, market)
        return venue.buy("A", 1, side, 1, market)["status"]

    outcomes = [NewOutcome(name, name) for name in "abc"]
    venue.send(CreateEvent("letter", "Which?", outcomes, max_exposure=money(20)))
    for market in "ab":
        buy_one("no", market)
    venue.send(Convert("A", "letter", ["a", "b"], 1))  # It leaves one YES that cost -8.
    assert venue.exchange.state.event("letter").exposure("A") == 0
