from decimal import Decimal

import pytest

from engine.money import MAX_QUANTITY
from engine.rules.editing import EditMarket
from engine.rules.markets import CloseMarket, PauseMarket, ResumeMarket
from engine.rules.orders import AmendOrder, CancelAll, CancelOrder, CreateOrder, SuspendUser
from engine.rules.queries import GetOpenOrders
from tests.engine.venue import MARKET, START_MS, Venue, fills, funded_venue, money


def test_cash_for_one_order_funds_only_one_of_two_sent_together(venue):
    venue.deposit("D", 10)
    order = CreateOrder("D", MARKET, "yes", 1, money(6))
    first, second = venue.send_all(order, order)
    assert (first["status"], second["code"]) == ("open", "INSUFFICIENT_FUNDS")


def test_cash_freed_by_a_cancel_funds_the_very_next_command(venue):
    order = CreateOrder("A", MARKET, "yes", 200, money(5), client_order_id="all-in")
    cancel = CancelOrder("A", client_order_id="all-in")
    again = CreateOrder("A", MARKET, "no", 250, money(4))
    assert venue.send_all(order, cancel, again)[-1]["status"] == "open"
    assert venue.cash("A") == (0, 1000)


@pytest.mark.parametrize(("deposit", "code"), [("51.75", None), ("51.7499", "INSUFFICIENT_FUNDS")])
def test_a_limit_buy_needs_its_fee_but_locks_only_its_price(deposit, code):
    venue = funded_venue(fee_rate=70_000)
    venue.deposit("D", deposit)
    assert venue.buy("D", 10, "yes", 5).get("code") == code
    assert venue.cash("D")[1] == (0 if code else 50)


def test_contracts_already_offered_cannot_be_sold_again(venue):
    venue.trade("A", "B", 10, 5)
    venue.sell("A", 7, "yes", 8)
    assert venue.sell("A", 4, "yes", 9)["code"] == "INSUFFICIENT_POSITION"
    assert venue.sell("A", 1, "no", 9)["code"] == "INSUFFICIENT_POSITION"
    assert venue.sell("A", 3, "yes", 9)["status"] == "open"


@pytest.mark.parametrize("price", ["0.001", "0.999", "0.07", "0.29"])
def test_a_price_on_a_fine_grid_is_kept_exactly(price):
    venue = funded_venue(payout=1, tick="0.001")
    venue.buy("A", 1, "yes", price)
    (order,) = venue.send(GetOpenOrders("A"))
    assert repr(order["price"]) == price
    assert venue.cash("A")[1] == Decimal(price)


@pytest.mark.parametrize(
    ("price", "message"),
    [
        ("0.0705", "price 0.0705 is not a multiple of this market's tick, 0.001"),
        ("0", "price must be above 0 on a limit order"),
        ("1", "price 1 must be below this market's payout, 1"),
        ("1.5", "price 1.5 must be below this market's payout, 1"),
    ],
)
def test_a_price_off_the_grid_is_refused_with_the_reason(price, message):
    venue = funded_venue(payout=1, tick="0.001")
    refusal = venue.buy("A", 1, "yes", price)
    assert (refusal["code"], refusal["message"]) == ("INVALID", message)
    assert list(refusal["fields"]) == ["price"]


def test_a_limit_buy_without_a_price_cannot_sweep_the_book_on_no_cash(venue):
    venue.buy("B", 10, "no", 5)
    assert venue.buy("penniless", 10, "yes")["code"] == "INVALID"
    assert venue.changes is None


@pytest.mark.parametrize(
    "case", ["filled", "cancelled", "another user's", "other market", "zero-padded", "not a number"]
)
def test_only_an_open_order_of_the_callers_can_be_cancelled_or_amended(venue, case):
    venue.open_market(market="snow")
    placed = venue.buy("A", 5, "yes", 5)
    naming = {"user_id": "A", "order_id": placed["orderId"]}
    if case == "filled":
        venue.buy("B", 5, "no", 5)
    elif case == "cancelled":
        venue.cancel("A", placed)
    naming |= {
        "another user's": {"user_id": "B"},
        "other market": {"market": "snow"},
        "zero-padded": {"order_id": "0" + placed["orderId"]},
        "not a number": {"order_id": "one"},
    }.get(case, {})
    for command in (CancelOrder(**naming), AmendOrder(**naming, quantity=9)):
        assert venue.send(command)["code"] == "ORDER_NOT_OPEN"
        assert venue.changes is None


@pytest.mark.parametrize(
    ("amendments", "first_in_line"),
    [
        ([{"quantity": 3}], "A"),
        ([{"quantity": 5, "price": 5}], "A"),
        ([{"quantity": 6}], "B"),
        ([{"price": 4}, {"price": 5}], "B"),
    ],
)
@pytest.mark.parametrize("restart", [False, True])
def test_only_a_lower_quantity_keeps_an_orders_place(venue, amendments, first_in_line, restart):
    placed = venue.buy("A", 5, "yes", 5)
    venue.buy("B", 5, "yes", 5)
    for amendment in amendments:
        assert venue.amend("A", placed, **amendment)["status"] == "open"
    if restart:
        venue.restart()
    venue.buy("C", 1, "no", 5)
    assert [trade.maker_user_id for trade in venue.changes.trades] == [first_in_line]


def test_an_amendment_that_trades_lists_only_its_new_fills(venue):
    venue.buy("B", 2, "no", 5)
    venue.buy("B", 3, "no", 4)
    amended = venue.amend("A", venue.buy("A", 10, "yes", 5), price=7)
    assert (fills(amended), amended["executedQty"], amended["remainingQty"]) == ([(3, 6.0)], 5, 5)
    assert venue.cash("A") == (1000 - 10 - 18 - 35, 35)


@pytest.mark.parametrize(
    ("amendment", "code"),
    [
        ({"quantity": 2}, "INVALID"),
        ({"price": "5.55"}, "INVALID"),
        ({"quantity": 201}, "INSUFFICIENT_FUNDS"),
        ({"price": 6}, "WOULD_CROSS"),
    ],
)
def test_a_refused_amendment_leaves_the_order_as_it_was(venue, amendment, code):
    placed = venue.buy("A", 5, "yes", 5, post_only=True)
    venue.buy("B", 2, "no", 5)
    venue.buy("B", 1, "no", 4)
    assert venue.amend("A", placed, **amendment)["code"] == code
    assert venue.changes is None
    assert venue.depth() == ([["5.0", "3"]], [["6.0", "1"]])


@pytest.mark.parametrize(("later_ms", "status"), [(99, "filled"), (100, "expired")])
def test_an_order_never_trades_from_the_moment_it_expires(venue, later_ms, status):
    placed = venue.buy("A", 5, "yes", 5, expires_ms=START_MS + 100)
    venue.now_ms += later_ms
    venue.buy("B", 5, "no", 5)
    assert venue.stored_order(placed).status == status
    assert venue.cash("A")[1] == 0


@pytest.mark.parametrize(("deadline_ms", "code"), [(0, None), (-1, "DEADLINE_PASSED")])
def test_an_order_is_accepted_up_to_its_deadline(venue, deadline_ms, code):
    assert venue.buy("A", 1, "yes", 5, deadline_ms=START_MS + deadline_ms).get("code") == code


def test_a_clock_that_steps_back_does_not_bring_back_a_deadline(venue):
    venue.now_ms -= 5000
    assert venue.buy("A", 1, "yes", 5, deadline_ms=START_MS - 1)["code"] == "DEADLINE_PASSED"


def test_the_cap_on_open_orders_stops_only_orders_that_may_rest():
    venue = Venue(max_open_orders=2)
    venue.open_market()
    venue.deposit("A", 100)
    first, _, third = (venue.buy("A", 1, "yes", 5) for _ in range(3))
    assert third["code"] == "LIMIT_REACHED"
    assert venue.buy("A", 1, "yes", 5, time_in_force="ioc")["status"] == "cancelled"
    assert venue.amend("A", first, price=4)["status"] == "open"
    venue.cancel("A", first)
    assert venue.buy("A", 1, "yes", 5)["status"] == "open"


def test_a_user_may_have_ten_thousand_open_orders(venue):
    venue.send_all(*[CreateOrder("A", MARKET, "yes", 1, money("0.1"))] * 10_000)
    assert venue.depth() == ([["0.1", "10000"]], [])
    assert len(venue.send(CancelAll("A"))["orderIds"]) == 10_000
    assert venue.cash("A") == (1000, 0)


def test_the_largest_quantity_trades_to_the_last_unit():
    venue = funded_venue(payout=1000, fee_rate=123_457)
    venue.deposit("A", 10**12)
    venue.deposit("B", 10**12)
    venue.buy("B", MAX_QUANTITY, "no", "666.7")
    (fill,) = venue.buy("A", MAX_QUANTITY, "yes", "333.3")["fills"]
    assert Decimal(fill["fee"]) == Decimal("0.123457") * 10**6 * Decimal("333.3") * Decimal("666.7")
    assert venue.position("A")["cost"] == "333300000000.0000"


def test_suspension_ends_a_users_orders_and_refuses_those_that_follow(venue):
    first = venue.buy("A", 5, "yes", 5, client_order_id="first")
    late = CreateOrder("A", "rain", "yes", 1, 50_000)
    _, refused = venue.send_all(SuspendUser("A", True), late)
    assert (refused["code"], venue.stored_order(first).reason) == ("FORBIDDEN", "suspended")
    venue.restart()
    assert venue.send(late)["code"] == "FORBIDDEN"
    assert venue.buy("A", 5, "yes", 5, client_order_id="first")["duplicate"]
    venue.send(SuspendUser("A", False))
    assert venue.send(late)["status"] == "open"


def test_an_operators_command_that_changes_nothing_is_not_on_the_record(venue):
    placed = venue.buy("A", 5, "yes", 5)
    idle = [
        AmendOrder("A", placed["orderId"], quantity=5),
        CancelAll("B"),
        ResumeMarket("rain"),
        EditMarket("rain", title="Rain?"),
    ]
    twice = [PauseMarket("rain"), CloseMarket("rain")]
    venue.send_all(*idle, *(command for command in twice for _ in range(2)), operator="boss")
    assert [action.type for action in venue.changes.actions] == ["PAUSE_MARKET", "CLOSE_MARKET"]
