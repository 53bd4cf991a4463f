"""Events, houses, refunds and corrections, as the pages tell of them."""

from playwright.sync_api import expect

from tests.app.browser.operating import press, running
from tests.app.browser.visitor import pick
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
    operator, _ = running(visit, exchange, market)

    press(operator, market, "Settle")
    operator.answer("Settle…")
    operator.sees("Give the result and check its preview first")
    pick(operator.dialog, "Refund")
    expect(operator.row("The house")).to_be_visible()
    operator.lose_reply("POST", "/settle")
    operator.answer("Settle as a refund")
    operator.sees("Settled as a refund. Everyone is paid.")
    assert alice.cash() == (1100, 0)


def test_neither_enter_nor_a_stale_preview_settles(exchange, visit, bob):
    market, ada = exchange.market(), exchange.user(name="Ada Lovelace")
    ok(bob.order(market, "no", 4, 20))
    ok(ada.order(market, "yes", 6, 10))
    operator, row = running(visit, exchange, market, locale="de-DE")
    operator.excuse("409")
    press(operator, market, "Settle")
    pick(operator.dialog, "Split")
    operator.dialog.get_by_label("Amount for each YES").fill("7,5")
    hers = operator.row("Ada Lovelace")
    expect(hers).to_contain_text("75,00+15,00")
    operator.answer("Close and settle as YES 7,50, NO 2,50")
    operator.sees("It has not closed yet")
    operator.dialog.get_by_label("Close it now").check()
    operator.dialog.get_by_label("Amount for each YES").press("Enter")
    operator.fits()

    ok(ada.order(market, "yes", 6, 10))  # Which it could not, had Enter closed the market.
    operator.answer("Close and settle as YES 7,50, NO 2,50", {"Note": "Mostly"})
    operator.sees("The amounts changed, so nothing was paid, but trading is now closed")
    expect(hers).to_contain_text("150,00+30,00")
    assert ada.cash() == (980, 0)
    operator.answer("Settle as YES 7,50, NO 2,50")
    expect(row).to_contain_text("Settled as YES 7,50")
    assert ada.cash() == (1130, 0)
    assert ok(ada.get(f"/v1/markets/{market}"))["note"] == "Mostly"


def test_a_range_is_announced_settled_and_corrected_into_a_debt(exchange, visit):
    event, (low, _, _) = exchange.event([{"below": 10}, {"below": 20}, {}], subsidy=1000)
    ada = exchange.user(name="Ada")
    ok(ada.order(low, "yes", None, 10, type="market"))
    ok(exchange.operator.post(f"/v1/events/{event}/close"))
    operator, row = running(visit, exchange, event)

    press(operator, event, "Settle")
    operator.dialog.get_by_text("Announce now, and pay later").click()
    operator.answer("Announce as “No. 1”", {"The number": "10", "Time to pay": "2100-01-01T12:00"})
    expect(row).to_contain_text("Announced as “No. 1”, to be paid Jan 1, 2100")
    press(operator, event, "Settle")
    pick(operator.dialog, "One winner")
    operator.dialog.get_by_label("Winner", exact=True).select_option("No. 0")
    operator.answer("Settle as “No. 0”")
    expect(row).to_contain_text("Settled as “No. 0”")

    everything = {"userId": ada.id, "amount": str(ada.cash()[0]), "txnId": event}
    ok(exchange.operator.post("/v1/withdrawals", everything))
    press(operator, event, "Correct")
    operator.answer("Correct to “No. 0”", {"The number": "0", "Reason": "A tie"})
    operator.sees("That is the result that it already has")
    pick(operator.dialog, "Shared")
    operator.dialog.get_by_label("No. 0").fill("4")
    operator.sees("Shares add up to 4.00, and must add up to 10.00")
    operator.dialog.get_by_label("No. 2").fill("6")
    operator.sees(f"Ada ({ada.id}) owes 60.00")
    operator.fits()
    operator.answer("Correct to a shared result")
    operator.sees("Corrected to a shared result")
    assert ada.cash() == (-60, 0)


def test_going_back_from_a_settlement_that_only_closed_says_so(exchange, visit, alice):
    market = exchange.market(subsidy=1000)
    operator, row = running(visit, exchange, market, width=1366, height=650)
    operator.excuse("409")
    ok(alice.order(market, "yes", None, 5, type="market"))
    press(operator, market, "Settle")
    pick(operator.dialog, "YES")
    expect(operator.row("The house")).to_be_visible()
    closing = operator.dialog.get_by_label("Close it now")
    assert closing.bounding_box()["y"] < operator.row("The house").bounding_box()["y"]
    closing.check()
    ok(alice.order(market, "yes", None, 5, type="market"))
    operator.answer("Close and settle as YES")
    operator.sees("Trading is now closed, and nobody is paid until it is settled")
    operator.answer("Back")
    operator.sees("You can reopen it")
    expect(row).to_contain_text("not paid yet")


def test_another_operator_s_announcement_is_not_overruled_unseen(exchange, visit):
    event, (red, _) = exchange.event([{"title": "Red"}, {"title": "Blue " + "w" * 290}])
    ok(exchange.operator.post(f"/v1/events/{event}/close"))
    operator, _ = running(visit, exchange, event)
    press(operator, event, "Settle")
    operator.dialog.get_by_label("Winner", exact=True).select_option(index=2)
    announcement = {"winner": red, "payAt": "2100-01-01T12:00:00Z"}
    ok(exchange.operator.post(f"/v1/events/{event}/settle", announcement))
    confirm = f"Settle as “Blue {'w' * 75}…”"
    operator.answer(confirm)
    operator.sees("Nothing was done, because the result is now “Red”")
    expect(operator.dialog).to_contain_text("Announced as “Red”")
    operator.answer(confirm)
    operator.sees("Everyone is paid")


def test_a_preview_names_a_holder_who_is_not_among_the_newest_users(exchange, visit):
    market, ada = exchange.market(subsidy=1000), exchange.user(name="Ada Byron")
    ok(ada.order(market, "yes", None, 5, type="market"))
    operator, _ = running(visit, exchange, market)
    others = {"items": [], "next": "1"}
    operator.page.route("**/v1/users?limit=1000", lambda route: route.fulfill(json=others))
    press(operator, market, "Settle")
    pick(operator.dialog, "YES")
    expect(operator.row("Ada Byron")).to_be_visible()
