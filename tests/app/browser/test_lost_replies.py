"""Writes whose answers are lost or late, and tickets that outlive their page."""

from playwright.sync_api import expect

from tests.app.browser.trader import bet
from tests.app.browser.visitor import PASSWORD, button, pick
from tests.app.steps import position, rest, take
from tests.harness import Caller, ok


def test_a_change_and_a_cancel_with_no_answer_say_so_and_happen_once(visit, market, alice):
    rest(alice, market, "yes", 1, 5)
    ann = visit(f"markets/{market}", alice)
    orders = ann.card("Open orders")
    ann.lose_reply("PATCH", "/v1/orders/")
    button(orders, "Change").click()
    ann.answer("Save", {"Contracts": "8"})
    expect(ann.dialog).to_contain_text("may have gone through")
    ann.answer("Save")
    ann.sees("Order changed")
    assert [order["quantity"] for order in alice.items("/v1/orders")] == [8]

    ann.lose_reply("DELETE", "/v1/orders/")
    button(orders, "Cancel").click()
    ann.sees("may have gone through")
    expect(orders).to_contain_text("No open orders")


def test_a_conversion_with_no_answer_happens_once_however_often_it_is_sent(exchange, visit, alice):
    event, markets = exchange.event(8, subsidy=1000)
    take(alice, markets[0], "no", 10)
    ann = visit(f"events/{event}", alice)
    ann.lose_reply("POST", "/convert", times=3)
    button(ann.page, "Convert…").click()
    ann.sees("No. 5 and 2 more")
    ann.answer("Convert", {"NO to give up in each": "4"})
    expect(ann.dialog).to_contain_text("may have gone through")
    ann.answer("Convert")
    ann.sees("It was not done again")
    assert position(alice, markets[0])["no"] == 6


def test_a_refusal_that_comes_after_the_page_was_left_is_still_told(exchange, visit, alice):
    market, held = exchange.market(subsidy=1000), []
    ann = visit(f"markets/{market}", alice)
    ann.excuse("409")
    ann.page.route("**/v1/orders", lambda route: held.append(route))
    with ann.page.expect_request("**/v1/orders"):
        bet(ann, "50").click()
    ann.go("account").sees("API keys")
    ok(exchange.operator.post(f"/v1/markets/{market}/pause"))
    held[0].continue_()
    expect(ann.page.locator(".toast.bad")).to_contain_text("paused")


def test_a_half_filled_ticket_survives_signing_in_and_the_end_of_a_session(exchange, visit):
    user, (event, markets) = exchange.user(password=PASSWORD), exchange.event(3, subsidy=1000)
    ann = visit(f"events/{event}")
    ann.excuse("401")
    button(ann.page, "Bet NO on No. 2").click()
    bet(ann, "50")
    button(ann.ticket, "Sign in to trade").click()
    ann.sign_in(user.id)
    expect(button(ann.ticket, "Buy NO")).to_be_visible()
    expect(ann.ticket.get_by_label("Amount")).to_have_value("50")

    pick(ann.ticket, "YES")
    key = ann.page.evaluate("localStorage['oddsmith.key']")
    ok(Caller(exchange.http, key).delete("/v1/sessions"))
    ann.sign_in(user.id)
    expect(button(ann.ticket, "Buy YES")).to_be_visible()
    expect(ann.ticket.get_by_label("Outcome")).to_have_value(markets[2])
    expect(ann.ticket.get_by_label("Amount")).to_have_value("50")


def test_leaving_a_page_before_it_has_loaded_breaks_nothing(visit, market, alice):
    ann, held = visit("account", alice), []
    ann.sees("API keys")
    ann.page.route(f"**/v1/markets/{market}", lambda route: held.append(route))
    with ann.page.expect_request(f"**/v1/markets/{market}"):
        ann.go(f"markets/{market}")
    ann.go("portfolio").sees("Total value")
    with ann.page.expect_event("requestfinished", lambda request: market in request.url):
        held[0].continue_()
    ann.go("account").sees("API keys")
