import pytest

from engine.rules.editing import EditMarket
from engine.rules.markets import CloseMarket, PauseMarket, ResumeMarket
from engine.rules.previews import PreviewSettlement
from engine.rules.settlement import SettleMarket
from tests.engine.venue import MARKET, START_MS, Venue, funded_venue, money

PAUSE, RESUME = PauseMarket(MARKET), ResumeMarket(MARKET)
CLOSE, SETTLE = CloseMarket(MARKET), SettleMarket(MARKET, "yes")


@pytest.mark.parametrize(
    ("payout", "tick", "code"),
    [
        ("1", "0.0001", None),
        ("0.01", "0.005", None),
        ("1000000", "100", None),
        ("1.01", "0.0001", "INVALID"),
        ("10", "0.3", "INVALID"),
        ("10", "10", "INVALID"),
        ("0.05", "0.1", "INVALID"),
    ],
)
def test_a_tick_must_divide_the_payout_into_2_to_10000_steps(payout, tick, code):
    assert Venue().open_market(payout, tick).get("code") == code


def test_market_ids_may_not_differ_by_letter_case_alone(venue):
    assert venue.open_market(market=MARKET.upper())["code"] == "ALREADY_EXISTS"
    assert venue.buy("A", 1, "yes", 5, market=MARKET.upper())["code"] == "NOT_FOUND"


@pytest.mark.parametrize(
    ("steps", "result"),
    [
        ([PAUSE], "paused"),
        ([PAUSE, PAUSE], "paused"),
        ([PAUSE, RESUME], "open"),
        ([PAUSE, CLOSE], "closed"),
        ([CLOSE, RESUME], "open"),
        ([CLOSE, SETTLE], "settled"),
        ([CLOSE, PAUSE], "MARKET_NOT_OPEN"),
        ([SETTLE], "MARKET_NOT_CLOSED"),
        ([PAUSE, SETTLE], "MARKET_NOT_CLOSED"),
        ([CLOSE, SETTLE, RESUME], "ALREADY_SETTLED"),
        ([CLOSE, SETTLE, EditMarket(MARKET, title="Snow?")], "ALREADY_SETTLED"),
    ],
)
def test_a_market_moves_through_its_life_in_order(venue, steps, result):
    last = venue.send_all(*steps)[-1]
    assert last.get("code", last.get("status")) == result


def test_a_paused_market_takes_only_cancels_and_lower_quantities(venue):
    placed = venue.buy("A", 5, "yes", 5)
    venue.send(PAUSE)
    assert venue.buy("B", 5, "no", 5)["code"] == "MARKET_NOT_OPEN"
    assert venue.amend("A", placed, quantity=6)["code"] == "MARKET_NOT_OPEN"
    assert venue.amend("A", placed, price=4)["code"] == "MARKET_NOT_OPEN"
    assert venue.amend("A", placed, quantity=2)["remainingQty"] == 2
    assert venue.cancel("A", placed)["remainingQty"] == 2


@pytest.mark.parametrize(
    ("later_ms", "status"), [(99, "scheduled"), (100, "open"), (199, "open"), (200, "closed")]
)
def test_a_market_opens_and_closes_on_time_even_across_a_restart(later_ms, status):
    venue = funded_venue(opens_ms=START_MS + 100, closes_ms=START_MS + 200)
    venue.restart()
    assert venue.exchange.next_due_ms() == START_MS + 100
    venue.wait(later_ms)
    assert venue.market()["status"] == status


def test_closing_cancels_resting_orders_and_reopening_drops_the_time_that_passed():
    venue = funded_venue(closes_ms=START_MS + 100)
    placed = venue.buy("A", 5, "yes", 5, expires_ms=START_MS + 101)
    venue.wait(1000)
    order = venue.stored_order(placed)
    assert (order.status, order.reason) == ("cancelled", "market_closed")
    assert venue.cash("A") == (1000, 0)
    assert venue.send(RESUME)["closesAt"] is None
    assert venue.buy("A", 5, "yes", 5)["status"] == "open"


@pytest.mark.parametrize(
    ("settlement", "yes_gets", "no_gets"),
    [
        ({"outcome": "yes"}, 10, 0),
        ({"outcome": "no"}, 0, 10),
        ({"outcome": "void"}, 5, 5),
        ({"yes_value": 0}, 0, 10),
        ({"yes_value": money("2.5")}, 2.5, 7.5),
    ],
)
def test_settlement_pays_each_side_what_the_preview_said(venue, settlement, yes_gets, no_gets):
    venue.trade("A", "B", 1, 6)
    preview = venue.send(PreviewSettlement(MARKET, **settlement))
    assert venue.changes is None
    assert [float(item["amount"]) for item in preview["items"]] == [yes_gets, no_gets]
    venue.send_all(CLOSE, SettleMarket(MARKET, **settlement))
    assert (venue.cash("A"), venue.cash("B")) == ((994 + yes_gets, 0), (996 + no_gets, 0))


@pytest.mark.parametrize(
    ("again", "code"),
    [
        ({"outcome": "yes"}, None),
        ({"yes_value": money(10)}, None),
        ({"outcome": "void"}, "ALREADY_SETTLED"),
        ({"yes_value": money("10.0001")}, "INVALID"),
    ],
)
def test_a_second_settlement_pays_nobody(venue, again, code):
    venue.trade("A", "B", 1, 6)
    venue.send_all(CLOSE, SETTLE)
    venue.restart()
    assert venue.send(SettleMarket(MARKET, **again)).get("code") == code
    assert venue.changes is None
