"""The portfolio, the history, and being told what happened."""

import csv
import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.app.browser.trader import Stream
from tests.app.browser.visitor import button, shows
from tests.app.steps import buy, rest, trade
from tests.harness import ok, unique

UNKNOWN = "\u2013"


def cells(row):
    return row.get_by_role("cell")


def test_the_portfolio_stays_right_or_says_why_not_through_outages(new_exchange, visit):
    broken = new_exchange()
    market, alice, bob = broken.market(title="Rain?"), broken.user(), broken.user()
    trade(market, alice, bob, 6, 10)
    rest(alice, broken.market(), "yes", 1, 1)
    ann = visit("portfolio", alice, at=broken)
    stream = Stream(ann)
    ann.excuse("503", "504")
    shows(ann.page, {"Total value": "1,000.00", "Profit and loss": "0.00"})

    broken.kill("persistence")
    stream.cut()
    broken.settle(market, outcome="yes")
    stream.mend()
    expect(ann.cash).to_have_text("1,039.00")
    ann.sees("Past positions cannot be read just now")
    shows(ann.page, {"Total value": "1,040.00", "Positions": "0.00", "Profit and loss": UNKNOWN})
    broken.start("persistence")
    shows(ann.page, {"Total value": "1,040.00", "Profit and loss": "+40.00"})
    expect(ann.card("What you missed")).to_contain_text("Settled YES, paying you 100.00: Rain?")

    broken.kill("matcher")
    ann.page.reload()
    ann.sees("Your account cannot be read")
    expect(ann.page.get_by_text(re.compile("No open orders|You hold no"))).to_have_count(0)
    ann.fits()


def test_past_positions_show_the_side_the_cost_the_payout_and_the_date(exchange, visit, alice, bob):
    won, sold = exchange.market(title="Won?"), exchange.market(title="Sold?")
    trade(won, bob, alice, 7, 10)
    exchange.settle(won, outcome="no")
    trade(sold, alice, bob, 6, 5)
    rest(exchange.user(), sold, "yes", 4, 5)
    ok(alice.order(sold, "yes", 4, 5, action="sell"))
    ann, date = visit("portfolio", alice), re.compile(r"\w{3} \d+, \d{4}")

    expect(cells(ann.row("Won?"))).to_have_text(
        ["Won?", "NO", "NO", "30.00", "100.00", "0.00", "+70.00", date]
    )
    expect(cells(ann.row("Sold?"))).to_have_text(
        ["Sold?", "YES", "Sold", "30.00", "20.00", "0.00", "\u221210.00", date]
    )
    ann.fits()


def test_a_user_is_told_once_of_what_happened_whether_or_not_they_saw_it(
    exchange, visit, alice, bob
):
    market = exchange.market(title="Snow?")
    trade(market, alice, bob, 6, 10)
    rest(alice, market, "yes", 1, 1)
    rest(alice, market, "yes", 2, 1)
    exchange.settle(market, outcome="yes")
    ok(exchange.correct(market, outcome="no"))
    ann = visit("account", alice)
    missed = ann.card("What you missed")
    told = [
        "Your 2 orders were cancelled, as the market closed: Snow?",
        "Settled YES, paying you 100.00: Snow?",
        "Corrected to NO, taking back 100.00: Snow?",
    ]
    expect(missed.locator("p")).to_have_text(told)
    ann.page.reload()
    expect(missed.locator("p")).to_have_text(told)
    button(missed, "Dismiss").click()

    ok(exchange.correct(market, outcome="yes"))
    ann.sees("Corrected to YES, paying you 100.00: Snow?")
    expect(ann.page.get_by_text("Snow?")).to_have_count(1)


def test_the_history_stays_live_while_an_order_fills(exchange, visit, market, alice, bob):
    memo = {"userId": alice.id, "amount": 5, "txnId": unique("txn"), "memo": "Quiz prize"}
    ok(exchange.operator.post("/v1/deposits", memo))
    rest(alice, market, "no", 4, 10)
    ann = visit("history", alice)
    ann.sees("0 of 10")
    ok(bob.order(market, "yes", 6, 3))
    expect(ann.row("3 of 10")).to_be_visible(timeout=10_000)  # Sooner than the list's own timer.

    ann.go("history/statement")
    expect(ann.row("Quiz prize")).to_contain_text("1,105.00")
    expect(ann.row("Bought 3 NO at 4.00")).to_contain_text("1,093.00")
    ann.fits()


def test_a_long_history_is_filtered_downloaded_and_found_again_by_back(exchange, visit, alice):
    rare, usual = exchange.market(title="Rare?"), exchange.market(title="=Usual?")
    orders = [buy(rare, "yes", 1, 1)] * 10 + [buy(usual, "yes", 1, 1)] * 250
    ok(alice.post("/v1/batch", orders))
    ann = visit("history", alice, timezone_id="UTC")
    page, today = ann.page, datetime.now(UTC).date()
    market, first, last = (page.get_by_label(name, exact=True) for name in ("Market", "From", "To"))

    market.select_option(label="Rare?")
    expect(ann.row("0 of 1")).to_have_count(10)
    ann.fits()
    first.fill(str(today + timedelta(days=2)))
    ann.sees("Nothing matches these filters")
    last.fill(str(today + timedelta(days=1)))
    ann.sees("The last day is before the first")
    first.fill(str(today - timedelta(days=1)))
    market.select_option(label="=Usual?")
    with page.expect_download() as download:
        ann.submit("Download CSV")
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [(row["Market"], row["Question"]) for row in rows] == [(usual, "'=Usual?")] * 250

    ann.submit("Show more")
    link = ann.row("=Usual?").nth(80).get_by_role("link")
    link.scroll_into_view_if_needed()
    page.evaluate("new Promise(requestAnimationFrame)")  # A page hears of scrolling once a frame.
    link.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("=Usual?")
    page.go_back()
    expect(link).to_be_in_viewport()
    expect(market).to_have_value(usual)
    expect(last).to_have_value(str(today + timedelta(days=1)))


def test_converted_positions_show_no_cost_or_payout_that_was_not_so(exchange, visit, alice, bob):
    event, (first, _, third) = exchange.event(3, title="Converted?")
    trade(first, bob, alice, 3, 10)
    trade(third, alice, bob, 2, 5)
    ok(alice.post(f"/v1/events/{event}/convert", {"markets": [first], "quantity": 10}))
    ann, date = visit("portfolio", alice), re.compile(r"\d{4}")

    def row(title, *figures):
        found = ann.card("Past positions").get_by_role("row").filter(has_text=title)
        expect(cells(found)).to_have_text([re.compile(title), *figures])

    row("No. 0", "NO", "Converted", UNKNOWN, UNKNOWN, "0.00", "0.00", UNKNOWN)
    plain, (won, _) = exchange.event([{"title": "Kept"}, {}])
    trade(won, alice, bob, 4, 5)
    exchange.settle(plain, "events", winner=won)
    exchange.settle(event, "events", winner=third)
    row("No. 2", "YES", "YES", UNKNOWN, UNKNOWN, "0.00", "+105.00", date)
    row("Kept", "YES", "YES", "20.00", "50.00", "0.00", "+30.00", date)


def test_a_large_event_is_read_in_a_few_requests_and_its_result_told_once(
    exchange, visit, alice, bob
):
    event, markets = exchange.event(40, title="Who of forty?")
    trade(markets[0], bob, alice, 1, 10)
    ok(alice.post(f"/v1/events/{event}/convert", {"markets": markets[:1], "quantity": 10}))
    ann, asked = visit("account", alice), []
    ann.page.on("request", lambda request: event in request.url and asked.append(request.url))
    ann.go("portfolio")
    expect(ann.card("Positions").get_by_text("Who of forty?")).to_have_count(39)
    assert len(asked) < 15

    ann.go("account")
    exchange.settle(event, "events", winner=markets[1])
    ann.sees("Settled as No. 1, paying you 100.00: Who of forty?")
    ok(exchange.correct(event, "events", winner=markets[0]))
    ann.sees("Corrected to No. 0, taking back 100.00: Who of forty?")
    ok(exchange.correct(event, "events", outcome="refund"))
    ann.sees("paying you 90.00: Who of forty?")


def test_a_user_is_told_of_an_operator_s_cancel_but_not_of_their_own(
    exchange, visit, market, alice
):
    ann = visit(f"markets/{market}", alice)
    for price in ("1", "2"):
        ann.draft("YES", 1, price).click()
        expect(ann.level(f"Bid: 1 YES at {price}.00")).to_be_visible()
        ann.sees("is in the book")
    button(ann.card("Open orders"), "Cancel").first.click()
    ann.sees("Cancelled 1 order")
    ok(alice.delete(f"/v1/orders/{rest(alice, market, 'yes', 3, 1)}"))  # As a program would.

    [order] = ok(alice.get("/v1/orders/open"))
    ok(exchange.operator.delete(f"/v1/orders/{order['orderId']}"))
    told = ann.page.get_by_text("cancelled by an operator")
    expect(told).to_have_text([re.compile("^Your order was")])
