from tests.engine.venue import fills


def test_resting_orders_keep_their_places_and_can_be_cancelled_and_filled(venue):
    first, second, third = (venue.buy(user, 5, "no", 5) for user in "ABA")
    venue.restart()
    assert venue.cancel("A", first)["remainingQty"] == 5
    taker = venue.buy("C", 6, "yes", 5)
    assert [venue.stored_order(placed).filled for placed in (first, second, third)] == [0, 5, 1]
    assert len({placed["orderId"] for placed in (first, second, third, taker)}) == 4


def test_a_cancelled_order_does_not_come_back(venue):
    venue.cancel("A", venue.buy("A", 5, "no", 5))
    venue.restart()
    assert fills(venue.buy("B", 5, "yes", 5)) == []


def test_an_order_that_expired_while_the_engine_was_down_does_not_trade(venue):
    venue.buy("A", 5, "no", 5, expires_ms=venue.now_ms + 100)
    venue.now_ms += 60_000
    venue.restart()
    assert fills(venue.buy("B", 5, "yes", 5)) == []
    assert venue.cash("A") == (1000, 0)
