import pytest

from engine.rules.order_groups import (
    MAX_GROUPS,
    CreateOrderGroup,
    DeleteOrderGroup,
    GetOrderGroup,
    ResetOrderGroup,
)
from engine.rules.orders import CancelAll
from tests.engine.venue import fills


def limit_group(venue, contracts, window_ms=15_000):
    return venue.send(CreateOrderGroup("A", "quotes", contracts, window_ms))


def quote(venue, quantity, price=5, **terms):
    return venue.buy("A", quantity, "no", price, group="quotes", **terms)


def count(venue):
    return venue.send(GetOrderGroup("A", "quotes"))["filled"]


def test_a_group_that_trips_is_pulled_everywhere_and_the_taker_goes_on_to_others(venue):
    venue.open_market(market="snow")
    limit_group(venue, 5)
    quotes = [quote(venue, 4), quote(venue, 4), quote(venue, 4), quote(venue, 4, market="snow")]
    venue.buy("B", 4, "no", 4)
    assert fills(venue.buy("C", 20, "yes", 6)) == [(4, 5), (4, 5), (4, 6)]
    reasons = [venue.stored_order(placed).reason for placed in quotes]
    assert reasons == [None, None, "group_tripped", "group_tripped"]


def test_a_tripped_group_takes_no_orders_until_it_is_reset_even_after_a_restart(venue):
    limit_group(venue, 5)
    quote(venue, 5)
    venue.buy("B", 5, "yes", 5)
    venue.wait(60_000)
    venue.restart()
    assert quote(venue, 1)["code"] == "GROUP_TRIPPED"
    venue.send(ResetOrderGroup("A", "quotes"))
    assert quote(venue, 1)["status"] == "open"


@pytest.mark.parametrize(
    ("time_in_force", "quantity", "filled", "reason"),
    [("gtc", 9, 6, "group_tripped"), ("fok", 9, 0, "unfilled"), ("fok", 6, 6, None)],
)
def test_an_incoming_order_stops_at_its_groups_limit(
    venue, time_in_force, quantity, filled, reason
):
    limit_group(venue, 5)
    for _ in range(3):
        venue.buy("B", 3, "yes", 5)
    placed = quote(venue, quantity, time_in_force=time_in_force)
    assert (placed["executedQty"], placed["reason"], count(venue)) == (filled, reason, filled)


@pytest.mark.parametrize(("later_ms", "counted"), [(9999, 3), (10_000, 0)])
def test_a_fill_counts_for_one_window(venue, later_ms, counted):
    limit_group(venue, 5, window_ms=10_000)
    quote(venue, 9)
    venue.buy("B", 3, "yes", 5)
    venue.wait(later_ms)
    assert count(venue) == counted


def test_a_fill_made_under_a_clock_that_was_far_ahead_stops_counting_once_it_is_put_right(venue):
    limit_group(venue, 5)
    quote(venue, 9)
    venue.wait(86_400_000)
    venue.buy("B", 3, "yes", 5)
    venue.now_ms -= 86_400_000
    venue.exchange.turn_back(venue.now_ms)
    assert count(venue) == 0


def test_lowering_the_limit_to_the_count_trips_the_group_at_once(venue):
    limit_group(venue, 100)
    placed = quote(venue, 9)
    venue.buy("B", 3, "yes", 5)
    assert [limit_group(venue, limit)["tripped"] for limit in (4, 3)] == [False, True]
    assert venue.stored_order(placed).reason == "group_tripped"


def test_two_groups_of_one_user_stop_independently(venue):
    limit_group(venue, None)
    venue.send(CreateOrderGroup("A", "hedges"))
    first, other = quote(venue, 1), venue.buy("A", 1, "no", 5, group="hedges")
    assert venue.send(CancelAll("A", group="quotes"))["orderIds"] == [first["orderId"]]
    assert venue.stored_order(other).status == "open"


def test_a_user_with_the_most_groups_can_change_one_but_must_delete_one_to_add_another(venue):
    venue.send_all(*(CreateOrderGroup("A", f"g{number}") for number in range(MAX_GROUPS)))
    assert limit_group(venue, 5)["code"] == "LIMIT_REACHED"
    assert venue.send(CreateOrderGroup("A", "g0", 7))["contractsLimit"] == 7
    venue.send(DeleteOrderGroup("A", "g0"))
    assert limit_group(venue, 5)["contractsLimit"] == 5


def test_an_amendment_that_trades_up_to_the_limit_does_not_rest_again(venue):
    limit_group(venue, 5)
    placed, other = quote(venue, 9, price=4), quote(venue, 1, price=3)
    venue.buy("B", 6, "yes", 5)
    assert fills(venue.amend("A", placed, price=5)) == [(6, 5)]
    assert {venue.stored_order(each).reason for each in (placed, other)} == {"group_tripped"}
