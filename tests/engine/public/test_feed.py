import pytest

from engine.public.feed import CHANGES_PER_WHOLE_BOOK
from engine.rules.orders import CreateOrder
from engine.rules.queries import GetDepth
from tests.engine.venue import MARKET, START_MS, funded_venue, money


def said(venue, kind):
    return [data for stream, data in venue.feed if stream == f"{kind}@{MARKET}"]


@pytest.mark.parametrize(
    ("payout", "tick", "price", "bid", "ask"),
    [
        (1000, "10", "100", "100", "900"),
        (100, "1", "10", "10", "90"),
        (10, "0.5", "3", "3.0", "7.0"),
        (10, "2.5", "2.5", "2.5", "7.5"),
        (10, "0.25", "0.5", "0.50", "9.50"),
        (1, "0.001", "0.07", "0.070", "0.930"),
        (1, "0.0001", "0.0001", "0.0001", "0.9999"),
        (1, "0.0001", "0.1", "0.1000", "0.9000"),
    ],
)
def test_depth_spells_prices_with_the_ticks_decimals(payout, tick, price, bid, ask):
    venue = funded_venue(payout=payout, tick=tick)
    venue.buy("A", 2, "yes", price)
    assert said(venue, "depth")[0]["b"] == [[bid, "2"]]
    venue.buy("B", 3, "no", price)
    assert venue.depth() == ([[bid, "2"]], [[ask, "3"]])


def test_an_order_that_clears_a_level_and_rests_there_is_one_depth_message(venue):
    venue.buy("B", 5, "no", "4.7")
    (fill,) = venue.buy("A", 10, "yes", "5.3")["fills"]
    assert said(venue, "depth") == [
        {"e": "depth", "b": [["5.3", "5"]], "a": [["5.3", "0"]], "seq": 2, "T": START_MS}
    ]
    assert said(venue, "trade") == [
        {"e": "trade", "t": fill["tradeId"], "p": 5.3, "q": "5", "m": False, "s": MARKET}
        | {"T": START_MS, "seq": 1}
    ]


def test_depth_asked_for_in_mid_message_has_a_number_of_its_own(venue):
    order = CreateOrder("A", MARKET, "yes", 1, money(5))
    _, depth, _ = venue.send_all(order, GetDepth(MARKET), order)
    assert (depth["seq"], depth["bids"]) == (1, [["5.0", "1"]])
    assert [(data["seq"], data["b"]) for data in said(venue, "depth")] == [
        (1, [["5.0", "1"]]),
        (2, [["5.0", "2"]]),
    ]


def test_after_a_restart_depth_numbers_go_on_and_an_unchanged_ticker_stays_quiet(venue):
    venue.buy("A", 1, "yes", 5)
    venue.restart()
    venue.buy("A", 1, "yes", 4)
    assert said(venue, "depth") == [
        {"e": "depth", "b": [["4.0", "1"]], "a": [], "seq": 2, "T": START_MS}
    ]
    assert said(venue, "ticker") == []


def test_a_book_is_recorded_whole_again_after_so_many_changes(venue):
    order = CreateOrder("A", MARKET, "yes", 1, money("0.1"))
    venue.send_all(*[order, GetDepth(MARKET)] * (2 * CHANGES_PER_WHOLE_BOOK))
    assert [
        (row.seq, row.whole_book) for row in venue.changes.depth_messages if row.whole_book
    ] == [
        (seq, ([("0.1", str(seq))], []))
        for seq in (CHANGES_PER_WHOLE_BOOK, 2 * CHANGES_PER_WHOLE_BOOK)
    ]


@pytest.mark.parametrize("cause", ["upgrade", "repair"])
def test_a_book_with_no_record_is_recorded_by_the_next_commit_without_a_message(venue, cause):
    venue.buy("A", 2, "yes", 5)
    if cause == "upgrade":
        venue.stored.stats[0].whole_book_seq = None
    else:
        venue.stored.totals.seq_base = 1000
    venue.restart()
    venue.wait(1)
    (row,) = venue.changes.depth_messages
    assert (row.whole_book, venue.feed) == (([("5.0", "2")], []), [])
    assert row.seq == venue.send(GetDepth(MARKET))["seq"]

    venue.restart()
    venue.wait(1)
    assert venue.changes is None
