"""Placing orders: matching, locks, order types and safe retries."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from oddsmith.local.scratch import wait_for
from tests.app.steps import column, faulted, from_now, has, position, rest, shortly, trade
from tests.harness import ok, refusal


def test_yes_and_no_rest_in_one_book_and_lock_their_own_prices(exchange, market, alice, bob):
    placed = alice.order(market, "yes", 5.5, 100)
    assert placed.status_code == 201
    has(placed.json(), executedQty=0, remainingQty=100, status="open", fills=[])
    assert isinstance(placed.json()["orderId"], str)
    rest(bob, market, "no", 4.0, 150)
    assert exchange.depth(market) == ([["5.5", "100"]], [["6.0", "150"]])
    assert (alice.cash(), bob.cash()) == ((450, 550), (400, 600))


def test_a_taker_pays_the_resting_prices_and_keeps_nothing_locked(market, alice, bob):
    rest(bob, market, "no", 7.0, 8)
    rest(bob, market, "no", 4.5, 2)
    placed = ok(alice.order(market, "yes", 5.5, 10))
    assert column(placed["fills"], "price", "qty") == [(3.0, 8), (5.5, 2)]
    assert len({fill["tradeId"] for fill in placed["fills"]}) == 2
    assert alice.cash() == (965, 0)


def test_fills_are_in_the_price_of_the_side_named(market, alice, bob):
    rest(alice, market, "yes", 6.3, 1)
    assert column(ok(bob.order(market, "no", 5, 1))["fills"], "price") == [3.7]


def test_a_partly_filled_order_keeps_its_place(exchange, market, alice, bob, carol):
    rest(alice, market, "no", 5, 10)
    rest(bob, market, "no", 5, 10)
    for _ in range(2):
        ok(carol.order(market, "yes", 5, 3))
    assert column(ok(alice.get("/v1/orders/open")), "filled") == [6]
    assert column(ok(bob.get("/v1/orders/open")), "filled") == [0]
    assert exchange.depth(market) == ([], [["5.0", "14"]])


def test_what_the_limit_leaves_unfilled_rests(exchange, market, alice, bob):
    for price, quantity in ((4.1, 50), (4.1, 25), (4.0, 100)):
        rest(bob, market, "no", price, quantity)
    placed = ok(alice.order(market, "yes", 5.9, 77))
    assert column(placed["fills"], "qty") == [50, 25]
    has(placed, executedQty=75, remainingQty=2, status="open")
    assert exchange.depth(market) == ([["5.9", "2"]], [["6.0", "100"]])


def test_two_sellers_without_cash_trade_and_open_interest_falls(exchange, market):
    yes, no = exchange.user(cash=500), exchange.user(cash=500)
    trade(market, yes, no, 5, 100)
    assert ok(yes.get(f"/v1/markets/{market}"))["openInterest"] == 100
    rest(yes, market, "yes", 6, 100, action="sell")
    has(position(yes, market), yes=100, yesLocked=100)
    has(ok(no.order(market, "no", 4, 100, action="sell")), status="filled")
    assert (yes.cash(), no.cash()) == ((600, 0), (400, 0))
    assert ok(yes.get(f"/v1/markets/{market}"))["openInterest"] == 0


def test_only_unlocked_contracts_can_be_sold(market, alice, bob):
    trade(market, alice, bob, 5, 10)
    rest(alice, market, "yes", 9, 6, action="sell")
    for side, quantity in (("yes", 5), ("no", 1)):
        sold = alice.order(market, side, 9, quantity, action="sell")
        assert refusal(sold) == (409, "INSUFFICIENT_POSITION")


def test_pairs_are_redeemed_for_the_payout(market, alice, bob):
    trade(market, alice, bob, 5, 10)
    trade(market, bob, alice, 7, 4)
    has(position(alice, market), yes=6, no=0)
    assert alice.cash() == (950 + 28, 0)


def test_of_orders_racing_for_the_same_cash_one_is_accepted(exchange, market):
    user = exchange.user(cash=10)
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: user.order(market, "yes", 6, 1), range(8)))
    refused = [refusal(reply) for reply in replies if not reply.is_success]
    assert refused == [(409, "INSUFFICIENT_FUNDS")] * 7
    assert user.cash() == (4, 6)


def test_fine_prices_are_read_exactly(exchange, alice):
    market = exchange.market(payout=1, tick=0.001)
    for price in (0.001, 0.999, 0.07, 0.29):
        rest(alice, market, "yes", price, 1)
    for price in (0.0705, 0, 1):
        assert faulted(alice.order(market, "yes", price, 1)) == ["price"]
    assert [p for p, _ in exchange.depth(market)[0]] == ["0.999", "0.290", "0.070", "0.001"]
    assert column(ok(alice.get("/v1/orders/open")), "price") == [0.001, 0.999, 0.07, 0.29]
    assert ok(alice.get("/v1/account"))["locked"] == "1.3600"


def test_an_unknown_market_is_not_found(market, alice):
    assert refusal(alice.order(market.upper(), "yes", 5, 1)) == (404, "NOT_FOUND")
    assert refusal(alice.get("/v1/markets/nowhere/depth")) == (404, "NOT_FOUND")


@pytest.mark.parametrize(
    ("cash", "bounds", "bought", "left"),
    [(1000, {}, 20, 900), (1000, {"price": 5}, 10, 960), (1000, {"maxCost": 57}, 12, 948),
     (50, {}, 11, 4)],
)  # fmt: skip
def test_a_market_order_stops_at_the_book_its_bounds_or_its_cash(
    exchange, market, bob, cash, bounds, bought, left
):
    rest(bob, market, "no", 6, 10)
    rest(bob, market, "no", 4, 10)
    user = exchange.user(cash=cash)
    order = {"market": market, "side": "yes", "type": "market", "quantity": 30} | bounds
    has(ok(user.post("/v1/orders", order)), executedQty=bought, remainingQty=0, status="cancelled")
    assert user.cash() == (left, 0)


def test_an_ioc_order_never_rests(exchange, market, alice, bob):
    rest(bob, market, "no", 5, 4)
    placed = ok(alice.order(market, "yes", 5, 10, timeInForce="ioc"))
    has(placed, executedQty=4, remainingQty=0, status="cancelled")
    assert placed["reason"]
    assert exchange.depth(market) == ([], [])


def test_a_fok_order_does_not_count_its_owners_orders(exchange, market, alice, bob):
    rest(bob, market, "no", 5, 5)
    rest(alice, market, "no", 5, 5)
    has(ok(alice.order(market, "yes", 5, 10, timeInForce="fok")), status="cancelled", fills=[])
    assert exchange.depth(market) == ([], [["5.0", "10"]])
    assert alice.cash() == bob.cash() == (975, 25)


def test_a_post_only_order_may_not_reach_even_its_owners_order(market, alice):
    rest(alice, market, "no", 5, 1)
    assert refusal(alice.order(market, "yes", 5, 1, postOnly=True)) == (409, "WOULD_CROSS")
    rest(alice, market, "yes", 4.9, 1, postOnly=True)


@pytest.mark.parametrize(
    ("mode", "executed", "status", "asks"),
    [("cancel_taker", 1, "cancelled", [["5.0", "2"]]), ("cancel_maker", 2, "filled", [])],
)
def test_a_user_never_trades_with_themselves(
    exchange, market, alice, bob, mode, executed, status, asks
):
    for maker in (bob, alice, bob):
        rest(maker, market, "no", 5, 1)
    has(ok(alice.order(market, "yes", 5, 2, selfTrade=mode)), executedQty=executed, status=status)
    assert exchange.depth(market) == ([], asks)


def test_an_order_past_its_deadline_is_refused(market, alice):
    late = alice.order(market, "yes", 5, 1, deadline=from_now(-1))
    assert refusal(late) == (409, "DEADLINE_PASSED")
    rest(alice, market, "yes", 5, 1, deadline=from_now(600))


def test_an_order_expires_with_no_command_to_prompt_it(market, alice, bob):
    assert faulted(alice.order(market, "yes", 5, 1, expiresAt=from_now(-1))) == ["expiresAt"]
    placed = shortly(lambda time: alice.order(market, "yes", 5, 1, expiresAt=time))
    (ended,) = wait_for(lambda: alice.items("/v1/orders", status="expired"), "the expiry")
    assert (ended["orderId"], bool(ended["reason"])) == (placed["orderId"], True)
    assert alice.cash() == (1000, 0)
    rest(bob, market, "no", 5, 1)


def test_a_retry_gets_the_first_reply_even_after_the_order_has_filled(market, alice, bob):
    first = ok(alice.order(market, "yes", 5, 2, clientOrderId="a"))
    has(ok(bob.order(market, "no", 5, 2, clientOrderId="a")), status="filled")
    again = alice.order(market, "YES", "5.0", 2.0, clientOrderId="a", deadline=from_now(-1))
    assert (again.status_code, again.json()) == (200, first | {"duplicate": True})
    assert refusal(alice.order(market, "yes", 5, 3, clientOrderId="a")) == (409, "ID_REUSED")
    assert alice.cash() == (990, 0)


def test_racing_retries_place_one_order(market, alice):
    with ThreadPoolExecutor(6) as pool:
        sent = pool.map(lambda _: alice.order(market, "yes", 5, 1, clientOrderId="a"), range(6))
        assert sorted(reply.status_code for reply in sent) == [200] * 5 + [201]
    assert alice.cash() == (995, 5)


def test_a_refused_order_does_not_use_up_its_id(market, alice):
    too_big = alice.order(market, "yes", 5, 201, clientOrderId="a")
    assert refusal(too_big) == (409, "INSUFFICIENT_FUNDS")
    assert alice.order(market, "yes", 5, 200, clientOrderId="a").status_code == 201


def test_depth_is_best_first_and_can_be_cut_short(exchange, market, alice):
    for side, price in (("yes", 1), ("yes", 3), ("yes", 2), ("no", 1), ("no", 3), ("no", 2)):
        rest(alice, market, side, price, price)
    depth = ok(exchange.nobody.get(f"/v1/markets/{market}/depth", levels=2))
    has(depth, bids=[["3.0", "3"], ["2.0", "2"]], asks=[["7.0", "3"], ["8.0", "2"]], seq=6)


def test_open_orders_and_the_account_show_what_rests_and_what_is_held(exchange, market, alice, bob):
    other = exchange.market()
    first, second = rest(alice, market, "no", 4, 10), rest(alice, other, "yes", 2.5, 2)
    ok(bob.order(market, "yes", 6, 3))
    assert column(ok(alice.get("/v1/orders/open")), "orderId") == [first, second]
    (listed,) = ok(alice.get("/v1/orders/open", market=market))
    has(listed, market=market, userId=alice.id, side="no", action="buy", price=4)
    has(listed, quantity=10, filled=3, lockedCash="28.0000")
    account = ok(alice.get("/v1/account"))
    has(account, userId=alice.id, available="955.0000", locked="33.0000")
    assert account["activeMarkets"] == {market: 1, other: 1}
    has(position(alice, market), yes=0, no=3, noLocked=0, cost="12.0000", realizedPnl="0.0000")


def test_the_operator_acts_for_the_user_named_in_the_body_or_the_query(exchange, market, alice):
    operator, order = exchange.operator, {"market": market, "side": "no", "price": 1, "quantity": 1}
    ok(operator.post("/v1/orders", order | {"userId": alice.id}))
    ok(operator.post(f"/v1/orders?userId={alice.id}", order))
    assert faulted(operator.post("/v1/orders", order)) == ["userId"]
    assert refusal(operator.post("/v1/orders?userId=stranger", order)) == (404, "NOT_FOUND")
    assert ok(operator.get("/v1/account", userId=alice.id))["locked"] == "2.0000"
