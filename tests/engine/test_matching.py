import pytest

from tests.engine.venue import fills, funded_venue, money


def test_a_bid_for_no_shows_as_an_ask_and_does_not_trade_with_a_lower_bid(venue):
    venue.buy("A", 100, "yes", "5.5")
    assert fills(venue.buy("B", 150, "no", "4.0")) == []
    assert venue.depth() == ([["5.5", "100"]], [["6.0", "150"]])
    assert (venue.cash("A"), venue.cash("B")) == ((450, 550), (400, 600))


def test_a_taker_pays_the_resting_prices_and_nothing_stays_locked(venue):
    venue.buy("B", 2, "no", "4.5")
    venue.buy("B", 8, "no", 7)
    assert fills(venue.buy("A", 10, "yes", "5.5")) == [(8, 3.0), (2, 5.5)]
    assert venue.cash("A") == (965, 0)


def test_a_partly_filled_order_keeps_its_place(venue):
    first, second = venue.buy("A", 10, "no", 5), venue.buy("B", 10, "no", 5)
    venue.buy("C", 3, "yes", 5)
    venue.buy("C", 3, "yes", 5)
    assert (venue.stored_order(first).filled, venue.stored_order(second).filled) == (6, 0)
    assert venue.depth() == ([], [["5.0", "14"]])


def test_an_order_stops_at_its_price_and_the_rest_joins_the_book(venue):
    for quantity, price in ((50, "4.1"), (25, "4.1"), (100, "4.0")):
        venue.buy("B", quantity, "no", price)
    placed = venue.buy("A", 77, "yes", "5.9")
    assert (fills(placed), placed["remainingQty"]) == ([(50, 5.9), (25, 5.9)], 2)
    assert venue.depth() == ([["5.9", "2"]], [["6.0", "100"]])


def test_two_sellers_with_no_cash_trade_and_open_interest_falls(venue):
    venue.trade("A", "B", 100, 5)
    venue.withdraw("A", 500)
    venue.withdraw("B", 500)
    venue.sell("A", 100, "yes", 6)
    assert fills(venue.sell("B", 100, "no", 4)) == [(100, 4.0)]
    assert (venue.cash("A"), venue.cash("B")) == ((600, 0), (400, 0))
    assert venue.market()["openInterest"] == 0


@pytest.mark.parametrize(
    ("terms", "status", "reason", "executed", "resting"),
    [
        ({}, "open", None, 4, 2),
        ({"time_in_force": "ioc"}, "cancelled", "unfilled", 4, 0),
        ({"time_in_force": "fok"}, "cancelled", "unfilled", 0, 0),
        ({"type": "market"}, "cancelled", "unfilled", 4, 0),
        ({"type": "market", "max_cost": money(15)}, "cancelled", "cost_limit", 3, 0),
        ({"type": "market", "max_cost": money("14.9999")}, "cancelled", "cost_limit", 2, 0),
    ],
)
def test_the_terms_decide_what_becomes_of_an_order_larger_than_the_book(
    venue, terms, status, reason, executed, resting
):
    venue.buy("B", 4, "no", 5)
    placed = venue.buy("A", 6, "yes", 5, **terms)
    assert (placed["status"], placed["reason"]) == (status, reason)
    assert (placed["executedQty"], placed["remainingQty"]) == (executed, resting)
    assert venue.cash("A") == (1000 - 5 * (executed + resting), 5 * resting)


@pytest.mark.parametrize(
    ("terms", "status", "executed", "own_status"),
    [
        ({}, "cancelled", 5, "open"),
        ({"self_trade": "cancel_maker"}, "open", 8, "cancelled"),
        ({"time_in_force": "fok"}, "cancelled", 0, "open"),
        ({"time_in_force": "fok", "self_trade": "cancel_maker"}, "cancelled", 0, "open"),
    ],
)
def test_a_user_never_trades_with_their_own_order(venue, terms, status, executed, own_status):
    venue.buy("B", 5, "no", 5)
    own = venue.buy("A", 5, "no", 5)
    venue.buy("C", 3, "no", 5)
    placed = venue.buy("A", 10, "yes", 5, **terms)
    assert (placed["status"], placed["executedQty"]) == (status, executed)
    assert venue.stored_order(own).status == own_status


def test_a_fok_that_only_the_users_own_order_could_complete_changes_nothing(venue):
    venue.buy("B", 5, "no", 5)
    venue.buy("A", 5, "no", 5)
    assert venue.buy("A", 10, "yes", 5, time_in_force="fok")["status"] == "cancelled"
    assert venue.feed == []
    assert venue.depth() == ([], [["5.0", "10"]])
    assert (venue.cash("A"), venue.cash("B")) == ((975, 25), (975, 25))


@pytest.mark.parametrize(("deposit", "executed"), [("15.525", 3), ("15.5249", 2), ("5.1749", 0)])
def test_a_market_buy_takes_what_the_cash_allows_with_the_fee(deposit, executed):
    venue = funded_venue(fee_rate=70_000)
    venue.deposit("D", deposit)
    venue.buy("B", 10, "no", 5)
    assert venue.buy("D", 10, "yes", type="market")["executedQty"] == executed


@pytest.mark.parametrize(
    ("payout", "tick", "fee_rate", "asks", "fees"),
    [
        (10, "0.1", 70_000, [(100, "5")], ["17.5000"]),
        (10, "0.1", 250_000, [(1, "0.1"), (1, "9.9")], ["0.0248", "0.0247"]),
        (10, "0.1", 1, [(1, "5"), (1, "5"), (1, "5")], ["0.0001", "0.0000", "0.0000"]),
        (10, "0.1", 1, [(40, "5"), (1, "5")], ["0.0001", "0.0001"]),
        (1, "0.01", 70_000, [(1, "0.33"), (1, "0.33")], ["0.0155", "0.0155"]),
        (10, "0.1", 0, [(7, "5")], ["0.0000"]),
    ],
)
def test_the_fee_is_summed_over_the_fills_and_rounded_up_once(payout, tick, fee_rate, asks, fees):
    venue = funded_venue(payout=payout, tick=tick, fee_rate=fee_rate)
    for quantity, price in asks:
        venue.buy("B", quantity, "no", (money(payout) - money(price)) / 10_000)
    placed = venue.buy("A", sum(quantity for quantity, _ in asks), "yes", type="market")
    assert [fill["fee"] for fill in placed["fills"]] == fees
    assert money(venue.cash("(fees)")[0]) == sum(map(money, fees))
    assert venue.position("B")["feesPaid"] == "0.0000"


def test_a_sellers_fee_comes_out_of_the_proceeds_even_at_the_lowest_price():
    venue = funded_venue(payout="0.01", tick="0.0001", fee_rate=250_000)
    venue.buy("A", 1, "yes", "0.005")
    venue.buy("B", 1, "no", "0.005")
    venue.withdraw("A", venue.cash("A")[0])
    venue.buy("C", 1, "yes", "0.0001")
    assert venue.sell("A", 1, "yes", type="market")["fills"][0]["fee"] == "0.0001"
    assert venue.cash("A") == (0, 0)
