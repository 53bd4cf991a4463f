"""A trader's pages."""

import re

from playwright.sync_api import expect

from tests.app.browser.visitor import PASSWORD, button, pick, shows
from tests.harness import GATEWAY, ok, unique


def sign_up(visit, market):
    visitor = visit(f"markets/{market}")
    visitor.page.get_by_role("link", name="Sign up").click()
    visitor.sees("You start with 100.00 in play money")
    visitor.submit("Create account", {"Username": unique("new"), "Password": PASSWORD})
    expect(visitor.cash).to_have_text("100.00")
    return visitor


def test_two_people_sign_up_trade_and_are_paid_when_the_operator_settles(exchange, visit):
    market = exchange.market(title="Will it rain?")
    ann, bob = sign_up(visit, market), sign_up(visit, market)

    ann.draft("YES", 10, "6").click()
    expect(bob.level("Bid: 10 YES at 6.00")).to_be_visible()
    buy = bob.draft("NO", 4)
    expect(bob.level("Ask: 10 NO at 4.00")).to_be_visible()
    buy.click()
    bob.sees("Bought 4 NO at 4.00")
    expect(ann.level("Bid: 6 YES at 6.00")).to_be_visible()
    expect(ann.card("Your position")).to_contain_text("4 YES")
    expect(ann.card("Recent trades").get_by_role("row")).to_have_count(2)
    expect(ann.page.get_by_role("img", name="Chance of YES: from 60% to 60%")).to_be_visible()

    exchange.settle(market, outcome="yes")
    expect(ann.cash).to_have_text("116.00")
    expect(ann.ticket).to_contain_text("Settled: YES")
    shows(ann.go("portfolio").page, {"Total value": "116.00", "Profit and loss": "+16.00"})
    shows(bob.go("portfolio").page, {"Total value": "84.00", "Profit and loss": "\u221216.00"})
    expect(ann.go("history/statement").row("Payout")).to_contain_text("+40.00")
    expect(ann.go("history/fills").row("Maker")).to_contain_text("Will it rain?")
    expect(ann.go("history/orders").row("4 of 10")).to_contain_text("The market closed")


def test_the_ticket_quotes_to_the_last_place_what_the_matcher_then_charges(exchange, visit):
    market = exchange.market(payout="999999.99", tick="111111.11", feeRate="0.012347")
    maker, taker = exchange.user(cash=2 * 10**12), exchange.user(cash=10**12)
    ok(maker.order(market, "no", "777777.77", 700_001))
    ok(maker.order(market, "no", "555555.55", 900_000))
    ann = visit(f"markets/{market}", taker)

    buy = ann.draft("YES", 1_500_002)
    shows(ann.ticket, {"Payout if YES": "1,500,001,984,999.98"})
    pay = ann.ticket.locator('dt:text-is("You pay") + dd').inner_text()
    before, _ = taker.cash()
    buy.click()

    ann.sees("Bought 1,500,002 YES")
    assert pay == f"{before - taker.cash()[0]:,}"


def test_the_ticket_counts_what_may_be_ahead_of_the_user_s_own_order(visit, market, alice, bob):
    ok(bob.order(market, "no", 2, 7))
    ok(alice.order(market, "no", 2, 5))
    ann = visit(f"markets/{market}", alice)

    buy = ann.draft("YES", 10, "8")
    ann.sees("At most 7 will trade")
    shows(ann.ticket, {"You pay": "56.00"})
    buy.click()
    ann.sees("Bought 7 YES at 8.00. The rest was cancelled: it reached your own order")

    ann.draft("YES", 10, "8")
    ann.sees("Nothing can trade: your own order is in the way")


def test_a_market_order_that_the_book_outruns_can_be_sent_again(visit, market, alice, bob):
    best = ok(bob.order(market, "no", 4, 5))["orderId"]
    ok(bob.order(market, "no", 3, 5))
    ann = visit(f"markets/{market}", alice)

    ann.page.clock.install()

    def move_the_book_first(route):
        ok(bob.request("DELETE", f"/v1/orders/{best}"))
        route.continue_()

    ann.page.route("**/v1/orders", move_the_book_first, times=1)
    buy = ann.draft("YES", 5)
    shows(ann.ticket, {"You pay": "30.00"})
    buy.click()
    expect(ann.ticket.get_by_role("alert")).to_contain_text("Nothing traded")

    shows(ann.ticket, {"You pay": "35.00"})
    ann.page.clock.fast_forward(2000)
    buy.click()
    ann.sees("Bought 5 YES at 7.00")


def test_the_chart_starts_at_the_first_price_after_over_500_trades(
    exchange, visit, market, alice, bob
):
    ann = visit(f"markets/{market}")
    ann.sees("The chart starts with the first price")
    ok(alice.order(market, "yes", 2, 1))
    ok(bob.order(market, "no", 8, 1))
    one = {"market": market, "side": "yes", "price": 1, "quantity": 1}
    ok(alice.post("/v1/batch", [{"type": "CREATE_ORDER", "data": one}] * 500))
    ok(exchange.user(cash=4500).order(market, "no", 9, 500))

    chart = ann.page.get_by_role("img", name="Chance of YES: from 20% to 10%")
    expect(chart).to_be_visible()
    ann.page.reload()
    expect(chart).to_be_visible()


def test_the_portfolio_has_a_result_that_came_while_another_page_was_open(
    exchange, visit, market, alice, bob
):
    ok(alice.order(market, "yes", 5, 1))
    ok(bob.order(market, "no", 5, 1))
    ann = visit(f"markets/{market}", alice)
    expect(ann.card("Your position")).to_be_visible()
    ann.go("account").sees("API keys")

    ok(exchange.operator.post(f"/v1/markets/{market}/close"))
    ok(exchange.operator.post(f"/v1/markets/{market}/settle", {"yesValue": 3}))
    ann.sees("paying you 3.00")
    expect(ann.go("portfolio").card("Past positions")).to_contain_text("YES at 3.00")


def test_a_holder_with_no_cash_sells_out_and_pays_the_fee_from_the_proceeds(exchange, visit, bob):
    market, holder = exchange.market(feeRate="0.1"), exchange.user(cash=0)
    ok(bob.order(market, "no", 5, 20))
    ok(exchange.operator.post("/v1/deposits", {"userId": holder.id, "amount": 5, "txnId": market}))
    ok(holder.order(market, "yes", 5, 20))
    ok(exchange.user().order(market, "yes", 4, 20))
    ann = visit("portfolio", holder, width=390)
    expect(ann.cash).to_have_text("0.00")

    ann.card("Positions").get_by_role("link", name="Sell").click()
    ann.sees("Sell 20 YES, get 75.20")
    pick(ann.ticket, "At market")
    shows(ann.ticket, {"Proceeds": "80.00", "Fee": "4.80", "You receive": "75.20"})
    button(ann.ticket, "Sell YES").click()

    expect(ann.cash).to_have_text("75.20")
    expect(ann.card("Your position")).to_be_hidden()


def test_a_double_click_places_one_order_and_cancels_one(visit, market, alice):
    ok(alice.order(market, "yes", 1, 1))
    ann = visit(f"markets/{market}", alice)
    orders = ann.card("Open orders")

    ann.draft("YES", 3, "2").dblclick()
    ann.sees("Your order for 3 is in the book")
    assert len(alice.items("/v1/orders")) == 2

    # So slow a double click that the next row has moved under the pointer by its second half.
    button(orders, "Cancel").first.click()
    expect(button(orders, "Cancel")).to_have_count(1)
    button(orders, "Cancel").hover()
    ann.page.mouse.down(click_count=2)
    ann.page.mouse.up(click_count=2)
    ann.draft("YES", 1, "3").click()
    ann.sees("Your order for 1 is in the book")
    assert [order["price"] for order in ok(alice.get("/v1/orders/open"))] == [1, 3]


def test_refusals_say_what_to_change(visit, market, alice):
    ann = visit(f"markets/{market}", alice)
    alert = ann.ticket.get_by_role("alert")

    ann.draft("YES", 1, "5.55").click()
    expect(alert).to_have_text("Limit price must be from 0.10 to 9.90, in steps of 0.10.")
    expect(ann.ticket.get_by_label("Limit price")).to_be_focused()
    ann.draft("YES", 1).click()
    expect(alert).to_contain_text("there are no offers")
    ann.draft("YES", 1000, "5").click()
    expect(alert).to_have_text("Not enough cash: you have 1,100.00.")


def test_the_keyboard_keeps_its_place_while_the_book_moves(visit, market, alice, bob):
    ok(bob.order(market, "no", 4, 5))
    ann = visit(f"markets/{market}", alice)
    ann.level("Ask: 5 YES at 6.00").focus()

    for price in (3, 4, 5):
        ok(bob.order(market, "no", price, 2))
    expect(ann.level("Ask: 2 YES at 5.00")).to_be_visible()
    expect(ann.level("Ask: 7 YES at 6.00")).to_be_focused()

    ann.page.keyboard.press("Enter")
    ann.page.keyboard.type("9\n")
    ann.sees("Bought 9 YES")


def test_the_list_is_searched_and_its_chances_are_live(exchange, visit, alice, bob):
    market = exchange.market(title="Will the ferry sail?")
    exchange.market()
    stranger = visit()
    stranger.sees("This is a demo with play money")
    stranger.page.get_by_label("Search markets").fill("FERRY")
    cards = stranger.page.get_by_role("listitem")
    expect(cards).to_have_count(1)

    ok(alice.order(market, "yes", 7.3, 1))
    ok(bob.order(market, "no", 2.7, 1))
    expect(cards).to_contain_text("73% chance")


def test_what_could_not_be_read_loads_when_the_connection_comes_back(exchange, visit, market):
    lister, reader = visitors = [visit("account", exchange.user()) for _ in range(2)]
    for visitor in visitors:
        visitor.excuse("WebSocket", "ERR_FAILED")
        visitor.sees("API keys")
        visitor.page.route(re.compile("/v1/(markets|questions)"), lambda route: route.abort())

    exchange.kill(GATEWAY)
    try:
        for visitor, path in ((lister, ""), (reader, f"markets/{market}")):
            visitor.sees("Connection lost")
            visitor.go(path).sees("The exchange cannot be reached")
            visitor.page.unroute_all()
    finally:
        exchange.run(GATEWAY)

    expect(lister.page.get_by_role("listitem").first).to_be_visible()
    expect(reader.book).to_be_visible()
