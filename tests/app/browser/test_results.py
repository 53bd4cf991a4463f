"""Events, houses, refunds and corrections, as the pages tell of them."""

from playwright.sync_api import expect

from tests.app.browser.visitor import button, pick
from tests.harness import ok, unique


def test_an_outcome_is_shown_with_its_event_through_to_a_debt(exchange, visit, alice):
    vote, post = unique("vote"), exchange.operator.post
    red, blue = f"{vote}-red", f"{vote}-blue"
    outcomes = [{"market": red, "title": "Red"}, {"market": blue, "title": "Blue"}]
    ok(post("/v1/events", {"event": vote, "title": "Who?", "subsidy": 1000, "outcomes": outcomes}))
    ann = visit(f"markets/{blue}", alice)
    expect(ann.page.get_by_role("heading", level=1)).to_have_text("Who? — Blue")
    ok(alice.order(red, "yes", None, 60, type="market"))
    expect(ann.card("Price")).to_contain_text("40% chance")  # Though Blue has had no trade.

    ok(post(f"/v1/events/{vote}/close"))
    ok(post(f"/v1/events/{vote}/settle", {"winner": red}))
    ok(post("/v1/withdrawals", {"userId": alice.id, "amount": "1365.4", "txnId": vote}))
    ok(post(f"/v1/events/{vote}/correct", {"outcome": "refund", "note": "Called off"}))
    expect(ann.cash).to_have_text("\u2212265.40")
    ann.sees("taking back 265.40")
    ann.sees("took your cash below zero")
    expect(ann.ticket).to_contain_text("as if they had never traded")
    expect(ann.go("portfolio").card("Past positions")).to_contain_text("refunded")
    expect(ann.go("history/statement").row("Result corrected")).to_contain_text("Who? — Red")


def test_an_operator_refunds_a_market_that_has_a_house(exchange, visit, alice):
    market = exchange.market(subsidy=1000)
    ok(alice.order(market, "yes", None, 60, type="market"))
    ok(exchange.operator.post(f"/v1/markets/{market}/close"))
    operator = visit("operator/markets", exchange.user(role="operator"))

    button(operator.row(f"{market} ·"), "Settle").click()
    pick(operator.dialog, "Refund")
    expect(operator.row("The house")).to_be_visible()
    expect(operator.dialog).not_to_contain_text("Each NO pays")
    operator.answer("Settle for good")
    operator.sees("Settled: refunded")
    assert alice.cash() == (1100, 0)
