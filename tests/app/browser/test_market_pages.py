"""The list, an event's page, and how a question's page stays true."""

from playwright.sync_api import expect

from tests.app.browser.trader import Stream, bet
from tests.app.browser.visitor import button, pick
from tests.app.steps import buy, rest, take, trade
from tests.harness import ok, unique

COLOURS = [{"title": "Red"}, {"title": "Blue"}, {"title": "Green"}]
AWAY = {"error": {"code": "UNAVAILABLE", "message": "no matcher"}}


def test_an_event_is_bet_on_converted_settled_and_corrected_on_one_page(exchange, visit, alice):
    event, (red, blue, green) = exchange.event(COLOURS, subsidy=1000)
    ann = visit(f"markets/{red}", alice)
    ann.page.get_by_role("link", name="See them all").click()
    button(ann.page, "Bet NO on Blue").click()
    expect(ann.ticket.get_by_label("Amount")).to_be_focused()
    send = bet(ann, "70", "NO")
    ann.sees("win 100.00 if NO")
    send.click()
    ann.sees("Bought 10 NO")
    expect(ann.page.locator(".chart .line")).to_have_count(3)
    expect(ann.page.get_by_role("img", name="Chance of Blue: from 33% to 31%")).to_be_visible()

    ok(alice.order(red, "no", None, 10, type="market"))
    ok(alice.order(green, "yes", 1, 1))
    expect(ann.card("Your positions")).to_contain_text("Red")
    expect(ann.card("Open orders")).to_contain_text("Green")
    ann.fits()
    button(ann.page, "Convert…").click()
    ann.sees("You get 100.00 in cash, and 10 YES in each of: Green")
    ann.fits()
    ann.answer("Convert")
    expect(ann.card("Your positions")).to_contain_text("10 YES")

    exchange.settle(event, "events", winner=green, note="Counted")
    expect(ann.card("Result")).to_contain_text("Result: GreenWhy: Counted")
    stranger = visit(f"events/{event}")
    stranger.sees("Result: Green")
    ok(exchange.operator.post(f"/v1/events/{event}/correct", {"winner": blue, "note": "Recount"}))
    expect(stranger.card("Result")).to_contain_text("Corrected from Green to Blue")
    stranger.fits()


def test_the_list_has_an_event_as_one_card_and_back_keeps_its_filters(exchange, visit, alice):
    tag = unique("tag")
    exchange.event(COLOURS, title="Which colour?", tags=[tag], closesAt="2198-01-01T00:00:00Z")
    market = exchange.market(title="Which day?", tags=[tag])
    ann = visit(f"markets/{market}", alice)
    ann.page.get_by_role("link", name=f"#{tag}").click()
    titles = ann.page.get_by_role("listitem").get_by_role("heading")
    expect(titles).to_have_text(["Which day?", "Which colour?"])
    expect(ann.page.get_by_role("link", name="Propose a question")).to_be_visible()
    pick(ann.page, "Closing soon")
    expect(titles).to_have_text(["Which colour?", "Which day?"])
    exchange.market(title="Who?", tags=[tag])
    expect(titles).to_have_count(3, timeout=5000)  # Sooner than the list would ask by itself.
    ann.fits()

    ann.page.get_by_label("Search markets").fill("which")
    expect(titles).to_have_count(2)
    ann.page.get_by_role("link", name="Which colour?").click()
    expect(ann.card("Chances")).to_be_visible()
    ann.page.go_back()
    expect(titles).to_have_text(["Which colour?", "Which day?"])
    expect(ann.page.get_by_label("Search markets")).to_have_value("which")
    expect(button(ann.page, f"#{tag}")).to_have_attribute("aria-pressed", "true")


def test_an_operator_who_finds_no_markets_is_led_to_make_one(exchange, visit):
    operator = visit("account", exchange.user(role="operator"))
    nothing = {"items": [], "next": None}
    operator.page.route("**/v1/questions?*", lambda route: route.fulfill(json=nothing))
    link = operator.go("").page.get_by_role("link", name="Create a market")
    expect(link).to_have_attribute("href", "#/operator/markets")


def test_a_page_keeps_up_while_its_stream_is_down(exchange, visit, alice, bob):
    market = exchange.market(description="By noon on Friday.")
    ok(alice.order(market, "yes", 5, 2))
    ann = visit(f"markets/{market}", alice)
    stream = Stream(ann)
    ok(bob.order(market, "no", 5, 1))
    expect(ann.level("Bid: 1 YES at 5.00")).to_be_visible()
    stream.cut()
    ann.sees("Connection lost")

    rules = {"description": "By dusk on Friday.", "resolutionSource": "https://example.org/a."}
    ok(exchange.operator.request("PATCH", f"/v1/markets/{market}", rules))
    ok(bob.order(market, "no", 5, 8))
    expect(ann.level("Ask: 7 YES at 5.00")).to_be_visible()
    expect(ann.card("Your position")).to_contain_text("2 YES")
    expect(ann.card("Recent trades").get_by_role("row")).to_have_count(3)
    expect(ann.card("Rules").get_by_role("link")).to_have_text("https://example.org/a")
    expect(ann.card("Edits").locator("del")).to_have_text("noon")
    ann.fits()

    ann.excuse("503")
    for path in ("account", f"markets/{market}", f"markets/{market}/depth"):
        ann.page.route(f"**/v1/{path}", lambda route: route.fulfill(status=503, json=AWAY))
    expect(ann.book).to_contain_text("Stale")
    expect(ann.card("Your position")).to_contain_text("This is as it was at")
    stream.mend()
    expect(ann.book).not_to_contain_text("Stale")
    expect(ann.card("Your position")).not_to_contain_text("This is as it was at")


def test_orders_that_cannot_be_read_are_not_shown_as_none(visit, alice):
    ann = visit("portfolio", alice)
    ann.excuse("503")
    stream = Stream(ann)
    stream.cut()
    ann.page.route("**/v1/account", lambda route: route.fulfill(status=503, json=AWAY))
    ann.page.reload()
    expect(ann.card("Open orders")).to_contain_text("not available just now")
    expect(ann.card("Open orders")).not_to_contain_text("No open orders")


def test_a_slow_answer_does_not_undo_what_the_stream_has_said(exchange, visit, alice):
    market = exchange.market(subsidy=1000)
    ann = visit(f"markets/{market}")
    ok(alice.order(market, "yes", 1, 1))
    button(ann.book, "More prices").wait_for()
    held = []
    ann.page.route(f"**/v1/markets/{market}", lambda route: held.append((route, route.fetch())))
    with ann.page.expect_request(f"**/v1/markets/{market}"):
        ok(exchange.operator.request("PATCH", f"/v1/markets/{market}", {"title": "Edited"}))
    while not held:
        ann.page.evaluate("0")  # Lets Playwright run the route.
    ok(alice.order(market, "yes", None, 60, type="market"))
    expect(ann.card("Price")).to_contain_text("60% chance")

    route, answer = held[0]
    route.fulfill(response=answer)
    ann.sees("Edited")
    expect(ann.card("Price")).to_contain_text("60% chance")


def test_a_page_credits_the_proposer_and_shows_a_result_before_it_is_paid(exchange, visit):
    market, author = unique("rain"), exchange.user(name="Ada")
    proposal = ok(author.post("/v1/proposals", {"title": "Rain?"}))["proposalId"]
    ok(exchange.operator.post(f"/v1/proposals/{proposal}/accept", {"market": market}))
    exchange.settle(market, outcome="no", note="It stayed dry", payAt="2199-01-01T12:00:00Z")
    stranger = visit(f"markets/{market}", timezone_id="UTC")
    stranger.sees("Proposed by Ada")
    result = stranger.card("Result")
    expect(result).to_contain_text("Announced: NO")
    expect(result).to_contain_text("12:00 PM UTC")
    expect(result).to_contain_text("It stayed dry")


def test_a_past_with_no_record_of_chances_is_drawn_from_trades(visit, market, alice, bob):
    for price in (2, 7):
        ok(alice.order(market, "yes", price, 1))
        ok(bob.order(market, "no", 10 - price, 1))
    ann = visit("account", alice)
    ann.page.route("**/chances?*", lambda route: route.fulfill(json={"items": [], "next": None}))
    ann.go(f"markets/{market}")
    expect(ann.page.get_by_role("img", name="Chance of YES: from 20% to 70%")).to_be_visible()


def test_trades_beyond_the_latest_are_drawn_from_candles(exchange, visit, market, alice, bob):
    trade(market, alice, bob, 2, 1)
    ok(alice.post("/v1/batch", [buy(market, "yes", 1, 1)] * 500))
    ok(exchange.user(cash=4500).order(market, "no", 9, 500))
    ann = visit("account", alice)
    ann.page.route("**/chances?*", lambda route: route.fulfill(json={"items": [], "next": None}))
    with ann.page.expect_request("**/candles?*"):
        ann.go(f"markets/{market}")
    expect(ann.page.get_by_role("img", name="Chance of YES: from 20% to 10%")).to_be_visible()


def test_an_event_s_outcomes_share_its_comments_and_its_cancel_all(exchange, visit, market, alice):
    event, markets = exchange.event(COLOURS)
    for each in (*markets[:2], market):
        rest(alice, each, "yes", 1, 1)
    ok(alice.post(f"/v1/events/{event}/comments", {"text": "Blue, surely"}))
    ann = visit(f"markets/{markets[0]}", alice)
    ann.sees("Blue, surely")
    button(ann.go(f"events/{event}").page, "Cancel all").click()
    ann.sees("Cancelled 2 orders")
    assert [order["market"] for order in ok(alice.get("/v1/orders/open"))] == [market]


def test_a_chart_stays_live_without_its_stream_and_without_reading_its_past_again(
    exchange, visit, alice
):
    market, asked = exchange.market(subsidy=1000), []
    ann = visit(f"markets/{market}")
    stream = Stream(ann)
    expect(ann.page.locator(".chart .line")).to_be_attached()
    ann.page.on("request", lambda request: "/chances" in request.url and asked.append(request))
    with ann.page.expect_response("**/chances?*"):
        stream.cut()
    take(alice, market, "yes", 60)
    expect(ann.page.get_by_role("img", name="from 50% to 60%")).to_be_visible()
    with ann.page.expect_response(f"**/v1/markets/{market}"):
        pass
    assert len(asked) <= 2  # On connecting, and on losing the stream.


def test_back_returns_to_the_same_place_in_a_long_list(exchange, visit):
    tag = unique("tag")
    for number in range(60):
        exchange.market(title=f"Number {number}?", tags=[tag])
    ann = visit(f"?tag={tag}", width=390)
    ann.submit("Show more")
    link = ann.page.get_by_role("link", name="Number 5?")
    link.scroll_into_view_if_needed()
    ann.page.evaluate("new Promise(requestAnimationFrame)")  # Scrolling is heard once a frame.
    link.click()
    expect(ann.ticket).to_be_visible()
    ann.page.go_back()
    expect(link).to_be_in_viewport()


def test_a_long_name_does_not_cover_the_logo_on_a_phone(exchange, visit):
    ann = visit("account", exchange.user(name="Wilhelmina " * 8), width=390)
    ann.sees("Wilhelmina")
    assert ann.page.locator(".brand").evaluate("brand => brand.scrollWidth <= brand.clientWidth")
    ann.is_usable()
