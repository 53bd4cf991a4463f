"""Placing a bet, and what the ticket does to keep it from being a bad one."""

import pytest
from playwright.sync_api import expect

from tests.app.browser.trader import bet
from tests.app.browser.visitor import button, pick, shows
from tests.app.steps import rest, trade
from tests.harness import ok


def test_a_newcomer_bets_an_amount_and_sells_it_again(exchange, visit, alice):
    market = exchange.market(subsidy=1000)
    ann = visit(f"markets/{market}", alice)
    bet(ann, "2")
    ann.sees("The smallest bet is 5.10")
    buy = bet(ann, "50")
    ann.sees("Bet 46.30, win 90.00 if YES")
    ann.fits()
    buy.click()
    expect(ann.cash).to_have_text("1,053.70")

    button(ann.card("Your position"), "Sell your YES").click()
    ann.sees("Sell 9 YES, get ")
    button(ann.ticket, "Sell YES").click()
    ann.sees("Sold 9 YES")


@pytest.mark.parametrize("action", ["Buy", "Sell"])
def test_a_price_that_worsened_just_before_the_click_is_asked_about(
    visit, market, alice, bob, action
):
    ok(bob.order(market, "no", 5, 5))
    ok(alice.order(market, "yes", 5, 5))
    side = "no" if action == "Buy" else "yes"
    best = ok(bob.order(market, side, 4, 5))["orderId"]
    ok(bob.order(market, side, 1, 5))
    ann = visit(f"markets/{market}", alice)
    ann.page.clock.install()
    ann.draft("YES", 5)
    pick(ann.ticket, action)
    before, after = ("30.00", "45.00") if action == "Buy" else ("20.00", "5.00")
    expect(ann.ticket).to_contain_text(before)

    ann.page.evaluate("(now => { performance.now = () => now })(performance.now())")
    ok(bob.request("DELETE", f"/v1/orders/{best}"))
    expect(ann.ticket).to_contain_text(after)
    button(ann.ticket, f"{action} YES").click()
    expect(ann.dialog).to_contain_text(before)
    ann.page.keyboard.press("Enter")
    ann.fits()
    assert len(alice.items("/v1/orders")) == 1
    ann.answer("Accept the new price")
    ann.sees("Bought 5 YES at 9.00" if action == "Buy" else "Sold 5 YES at 1.00")


def test_a_bet_is_warned_of_a_poor_average_and_refused_beyond_cash(exchange, visit, alice):
    ann = visit(f"markets/{exchange.market(subsidy=1000)}", alice)
    bet(ann, "1,000")
    ann.sees("is far from the best, 5.10")
    for send in (lambda: bet(ann, "5000"), lambda: ann.draft("YES", 5000)):
        send().click()
        expect(ann.ticket.get_by_role("alert")).to_have_text("Not enough cash: you have 1,100.00.")
    assert alice.items("/v1/orders") == []


def test_an_order_whose_answers_are_lost_is_found_and_can_then_be_placed_anew(
    visit, market, alice, bob
):
    ok(bob.order(market, "no", 4, 5))
    ok(bob.order(market, "no", 3, 50))
    ann = visit(f"markets/{market}", alice)
    ann.excuse("ERR_FAILED")
    ann.page.route("**/v1/orders", lambda route: (route.fetch(), route.abort()))
    ann.page.route("**/v1/orders?*", lambda route: route.abort())

    ann.draft("YES", 5).click()
    ann.sees("so it may have gone through")
    ann.page.reload()
    ann.draft("YES", 5).click()
    ann.sees("Wait until it is known")
    ann.page.unroute_all()
    ann.sees("Your order to buy 5 YES did go through, and 5 traded")
    expect(ann.ticket.get_by_label("Contracts")).to_have_value("")
    assert len(alice.items("/v1/orders")) == 1

    ann.draft("YES", 5).click()
    ann.sees("Bought 5 YES at 7.00")


def test_an_order_that_never_arrived_leaves_no_old_price_behind(visit, market, alice, bob):
    old = ok(bob.order(market, "no", 1, 5))["orderId"]
    ann = visit(f"markets/{market}", alice)
    ann.excuse("ERR_FAILED")
    ann.page.clock.install()
    ann.page.route("**/v1/orders", lambda route: route.abort(), times=3)
    buy = ann.draft("YES", 5)
    buy.click()
    ann.sees("so it may have gone through")

    ok(bob.request("PATCH", f"/v1/orders/{old}", {"price": 8}))
    expect(ann.level("Ask: 5 YES at 2.00")).to_be_visible()
    ann.page.clock.fast_forward(8000)
    ann.sees("Your order did not go through")
    buy.click()
    ann.sees("Bought 5 YES at 2.00")
    assert [order["price"] for order in alice.items("/v1/orders")] == [2]


def test_numbers_are_read_and_written_with_a_comma_where_that_is_the_custom(visit, market, alice):
    ann = visit(f"markets/{market}", alice, locale="de-DE")
    ann.draft("YES", "1.000", "0,5").click()
    expect(ann.cash).to_have_text("600,00")
    button(ann.card("Open orders"), "Change").click()
    expect(ann.dialog.get_by_label("Limit price")).to_have_value("0,50")


def test_an_order_has_options_is_marked_in_the_book_and_is_changed_in_place(
    visit, market, alice, bob
):
    ok(bob.order(market, "no", 3, 5))
    ann = visit(f"markets/{market}", alice, timezone_id="Asia/Tokyo")
    buy = ann.draft("YES", 10, "7")
    ann.ticket.get_by_text("More options").click()
    ann.ticket.get_by_label("Post only").check()
    ann.ticket.get_by_label("Expires").fill("2199-01-01T09:00")
    ann.sees("At this price it would trade at once")
    ann.ticket.get_by_label("Limit price").fill("1,5")
    buy.click()
    expect(ann.level("Bid: 10 YES at 1.50")).to_contain_text("10 yours")
    orders = ann.card("Open orders")
    expect(orders).to_contain_text("9:00 AM GMT+9")
    ann.fits()
    [order] = ok(alice.get("/v1/orders/open"))
    assert (order["postOnly"], order["expiresAt"]) == (True, "2199-01-01T00:00:00Z")

    button(orders, "Change").click()
    ann.fits()
    ann.answer("Save", {"Limit price": "2", "Contracts": "4"})
    expect(ann.level("Bid: 4 YES at 2.00")).to_be_visible()
    assert [each["orderId"] for each in alice.items("/v1/orders")] == [order["orderId"]]
    expect(ann.ticket).not_to_contain_text("Your order for 10")

    button(orders, "Cancel").click()
    expect(orders).to_contain_text("No open orders")
    expect(orders).to_be_focused()


def test_switches_and_back_leave_a_typed_order_alone(visit, market, alice, bob):
    ok(bob.order(market, "no", 4, 5))
    ok(alice.order(market, "yes", 6, 2))
    ann = visit(f"markets/{market}", alice)
    ann.draft("YES", 3, "2.5")
    pick(ann.book, "NO")
    expect(ann.card("Recent trades")).to_contain_text("Sold NO4.00")
    pick(ann.ticket, "Sell")
    ann.go("account").sees("API keys")
    ann.page.go_back()

    expect(button(ann.ticket, "Sell YES")).to_be_visible()
    expect(ann.ticket.get_by_label("Limit price")).to_have_value("2.5")
    expect(ann.ticket.get_by_label("Contracts")).to_have_value("3")


@pytest.mark.parametrize(("width", "height"), [(1366, 650), (390, 660)])
def test_a_refusal_and_a_receipt_are_in_view_while_true(visit, market, alice, bob, width, height):
    ann = visit(f"markets/{market}", alice, width=width, height=height)
    ann.draft("YES", 5)
    ann.page.keyboard.press("Enter")
    alert = ann.ticket.get_by_role("alert")
    expect(alert).to_be_in_viewport(ratio=1)
    ok(bob.order(market, "no", 4, 5))
    expect(alert).to_be_hidden()

    ann.draft("YES", 9, "6")
    ann.page.keyboard.press("Enter")
    receipt = ann.ticket.get_by_text("Your order for 4 more is in the book")
    expect(ann.card("Open orders")).to_contain_text("5 of 9")
    expect(receipt).to_be_in_viewport(ratio=1)
    ok(bob.order(market, "no", 4, 4))
    expect(receipt).to_be_hidden()


def test_a_limit_on_stakes_counts_every_outcome_and_a_pause_is_explained(exchange, visit, alice):
    _, markets = exchange.event(2, subsidy=1000, maxExposure=100)
    ok(alice.order(markets[0], "yes", 1, 70))
    ann = visit(f"markets/{markets[1]}", alice)
    bet(ann, "50").click()
    expect(ann.ticket.get_by_role("alert")).to_contain_text("you have room for 30.00")
    button(ann.ticket, "Max").click()
    expect(ann.ticket.get_by_label("Amount")).to_have_value("30")

    ok(exchange.operator.post("/v1/exchange/pause"))
    try:
        expect(ann.ticket).to_contain_text("The whole exchange is paused")
        ann.go("").sees("Its markets are under Paused")
    finally:
        ok(exchange.operator.post("/v1/exchange/resume"))


def test_a_sale_across_prices_says_the_least_that_it_can_bring(exchange, visit, alice, bob):
    market = exchange.market(feeRate=0.02)
    trade(market, alice, bob, 5, 6)
    best = rest(bob, market, "yes", 6, 5)
    rest(bob, market, "yes", 1, 50)
    ann = visit(f"markets/{market}", alice)
    shows(ann.card("Rules"), {"Fee on a contract": "At most 0.05"})
    button(ann.page, "Sell your YES").click()
    ann.sees("all 6 could bring as little as 5.8920")
    ann.fits()

    def move_the_book_first(route):
        ok(bob.delete(f"/v1/orders/{best}"))
        route.continue_()

    ann.page.route("**/v1/orders", move_the_book_first)
    button(ann.ticket, "Sell YES").click()
    expect(ann.cash).to_have_text("1,075.8920")
