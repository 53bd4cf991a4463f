from engine import ended
from engine.rules.orders import CancelOrder, CreateOrder
from engine.rules.queries import GetQueuePlace
from tests.engine.venue import MARKET, money


def reject_from_the_inbox(venue, order):
    venue.begin([order])
    venue.exchange.reject(order, venue.apply(order).payload)
    venue.commit()


def test_an_order_is_told_how_many_contracts_trade_before_it(venue):
    for quantity, price in ((1, 6), (2, 5), (4, 4)):
        venue.buy("B", quantity, "yes", price)
    placed = venue.buy("A", 8, "yes", 5)
    venue.buy("C", 16, "yes", 5)
    place = venue.send(GetQueuePlace("A", placed["orderId"]))
    assert (place["ahead"], place["atBetterPrices"]) == (2, 1)


def test_a_late_cancel_tells_only_the_owner_how_the_order_ended(venue):
    placed = venue.buy("A", 5, "yes", 5)
    venue.buy("B", 5, "no", 5)
    assert venue.cancel("A", placed)["order"]["status"] == "filled"
    assert venue.cancel("B", placed) == venue.cancel("B", {"orderId": "404"})


def test_a_cancel_of_an_order_that_was_just_rejected_says_so(venue):
    order = CreateOrder("A", MARKET, "yes", 1000, money(5), client_order_id="too-big")
    reject_from_the_inbox(venue, order)
    assert venue.send(CancelOrder("A", client_order_id="too-big"))["order"]["status"] == "rejected"


def test_an_order_rejected_for_reusing_a_client_id_does_not_hide_how_the_first_ended(venue):
    venue.buy("B", 5, "no", 5)
    venue.buy("A", 5, "yes", 5, client_order_id="mine")
    again = CreateOrder("A", MARKET, "yes", 6, money(5), client_order_id="mine")
    reject_from_the_inbox(venue, again)
    assert venue.send(CancelOrder("A", client_order_id="mine"))["order"]["status"] == "filled"


def test_the_engine_remembers_the_latest_ended_orders_and_forgets_the_oldest(venue, monkeypatch):
    monkeypatch.setattr(ended, "GENERATION", 4)
    orders = [venue.buy("A", 1, "yes", 5, time_in_force="ioc") for _ in range(9)]
    assert ["order" in venue.cancel("A", placed) for placed in orders] == [False] * 4 + [True] * 5
