"""An operator makes, edits and runs markets and events, and answers proposals."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tasks.messages.catalog import MESSAGES
from tests.app.browser.operating import press, running
from tests.app.browser.visitor import button, pick
from tests.harness import ROOT, ok, unique


def test_a_new_market_has_a_house_an_id_of_its_own_and_local_numbers(exchange, visit):
    number = unique("")
    exchange.market(market=f"smorrebrod-v-moskve-{number}")
    operator = visit("operator", exchange.operator, locale="de-DE", timezone_id="Europe/Berlin")
    operator.submit("New question")
    operator.sees("The most that the house can lose is 100,00")
    fields = {
        "Question": f"Smørrebrød в Москве {number}?",
        "Subsidy": "1.500,5",
        "Opening chance %": "35,5",
        "Tags": "food, travel",
        "Limit on each person's stake": "50",
        "Closes": "2030-03-31T02:30",
    }
    operator.answer("Create question", fields)
    operator.sees("The most that the house can lose is 1.500,50")
    operator.sees("Closes is in the hour that the clocks skip")
    operator.fits()
    operator.answer("Create question", {"Closes": "2030-03-31T03:30"})

    expect(operator.row(fields["Question"])).to_contain_text("3:30 MESZ")
    made = ok(exchange.nobody.get(f"/v1/markets/smorrebrod-v-moskve-{number}-2"))
    assert (made["subsidy"], made["maxExposure"]) == ("1500.5000", "50.0000")
    assert (made["chance"], made["tags"]) == (0.355, ["food", "travel"])


def test_a_refusal_is_in_view_and_in_the_form_s_words_on_a_small_screen(exchange, visit):
    operator = visit("operator", exchange.operator, width=1366, height=650)
    operator.excuse("422", "409")
    operator.submit("New question")
    operator.dialog.get_by_text("More terms").click()
    alert = operator.dialog.get_by_role("alert")
    operator.answer("Create question", {"Question": "Will it?", "Fee rate": "3"})
    expect(alert).to_contain_text("Fee rate must be")
    expect(alert).to_be_in_viewport(ratio=1)

    operator.page.set_viewport_size({"width": 390, "height": 650})
    operator.answer("Create question", {"Fee rate": "0", "Id": (taken := exchange.market())})
    expect(alert).to_contain_text(f"Id “{taken}” is taken")
    expect(alert).to_be_in_viewport(ratio=1)


def test_events_of_outcomes_and_of_ranges_are_one_row_each(exchange, visit):
    who, heat = unique("who"), unique("heat")
    operator = visit("operator", exchange.operator)
    operator.submit("New question")
    pick(operator.dialog, "One of several")
    button(operator.dialog, "Add an outcome").click()
    outcomes = {"Outcome 1": "Zoë", "Outcome 2": "Li", "Outcome 3": "Omar"}
    operator.answer(
        "Create question", {"Question": who, "Chance % of outcome 1": "99,995"} | outcomes
    )
    operator.sees("must be from 0.01 to 99.99")
    operator.fits()
    operator.answer("Create question", {"Chance % of outcome 1": "50"})
    expect(operator.row(who)).to_contain_text("3 outcomes")
    made = ok(exchange.nobody.get(f"/v1/events/{who}"))["markets"]
    assert [(each["market"], each["chance"]) for each in made] == [
        (f"{who}-zoe", 0.5),
        (f"{who}-li", 0.25),
        (f"{who}-omar", 0.25),
    ]

    operator.submit("New question")
    pick(operator.dialog, "A number")
    bounds = {"Range 1 ends just under": "-2.5", "Range 2 ends just under": "-7"}
    operator.answer("Create question", {"Question": heat} | bounds)
    operator.sees("each range must end higher")
    expect(operator.dialog.get_by_label("Range 2 ends")).to_be_in_viewport(ratio=1)
    operator.fits()
    operator.answer("Create question", {"Range 2 ends just under": "10"})
    expect(operator.row(heat).get_by_role("link")).to_have_attribute("href", f"#/events/{heat}")
    made = ok(exchange.nobody.get(f"/v1/events/{heat}"))["markets"]
    assert [each["below"] for each in made] == [-2.5, 10, None]


def test_lost_replies_make_one_question_and_one_subsidy(exchange, visit):
    title = unique("lost")
    operator = visit("operator", exchange.operator)
    operator.lose_reply("POST", "/v1/markets")
    operator.page.route(f"**/v1/markets/{title}", lambda route: route.abort(), times=1)
    operator.submit("New question")
    operator.answer("Create question", {"Question": title})
    operator.sees("this may have gone through")

    operator.page.reload()
    operator.submit("New question")
    operator.answer("Create question", {"Question": title})
    operator.sees("It had already been created")
    assert len(exchange.nobody.items("/v1/markets", q=title)) == 1

    operator.lose_reply("POST", "/subsidy")
    press(operator, title, "Subsidy")
    operator.dialog.get_by_label("Amount to add").fill("50")
    operator.sees("The most that the house can lose is 150.00")
    operator.fits()
    operator.answer("Add subsidy")
    operator.sees("The subsidy is now 150.00 in all")


def test_an_event_is_paused_resumed_closed_reopened_and_subsidised(exchange, visit):
    event, _ = exchange.event(2)
    operator, row = running(visit, exchange, event)
    operator.lose_reply("POST", "/pause")
    press(operator, event, "Pause")
    press(operator, event, "Resume")
    expect(button(row, "Pause")).to_be_visible()
    press(operator, event, "Close")
    operator.fits()
    operator.answer("Close question")
    expect(row).to_contain_text("Awaiting the result")
    operator.sees("waiting for a result")
    press(operator, event, "Reopen")
    operator.fits()
    operator.answer("Reopen question", {"New closing time": "2100-01-01T12:00"})
    expect(row).to_contain_text("Closes Jan 1, 2100, 12:00")
    press(operator, event, "Subsidy")
    operator.dialog.get_by_text("Also move the chances").click()
    operator.answer("Add subsidy", {"Amount to add": "200", "No. 1 %": "70"})
    expect(row).to_contain_text("70%No. 1")
    operator.fits()


def test_an_old_row_does_not_reopen_what_has_closed_and_says_that_it_is_old(exchange, visit):
    market = exchange.market()
    ok(exchange.operator.post(f"/v1/markets/{market}/pause"))
    operator, row = running(visit, exchange, market)
    operator.excuse("ERR_FAILED")
    operator.page.route("**/v1/questions?*", lambda route: route.abort())
    ok(exchange.operator.post(f"/v1/markets/{market}/close"))
    press(operator, market, "Resume")
    operator.sees("Nothing was done: this question is now closed")
    operator.sees("This is as it was at")
    operator.page.unroute("**/v1/questions?*")
    expect(row).to_contain_text("Awaiting the result")


def test_back_keeps_the_search_and_the_filter(exchange, visit):
    market = exchange.market(title=(title := unique("kept") + "x"))
    operator = visit("operator", exchange.operator)
    operator.page.get_by_role("searchbox").fill(title)
    pick(operator.page, "Open")
    expect(operator.page.locator("tbody tr")).to_have_count(1)
    operator.page.get_by_role("link", name=title).click()
    expect(operator.page.get_by_role("heading", level=1)).to_have_text(title)
    operator.page.go_back()
    expect(operator.page.get_by_role("searchbox")).to_have_value(title)
    expect(operator.page.get_by_role("radio", name="Open")).to_be_checked()
    expect(operator.page.locator("tbody tr")).to_contain_text([market])


def test_the_second_of_two_editors_sees_what_changed_and_keeps_what_they_typed(exchange, visit):
    event, (first, second) = exchange.event(2, description="Old", maxExposure=5)
    operator, _ = running(visit, exchange, event)
    operator.excuse("409", "422")
    press(operator, event, "Edit")
    expect(operator.dialog).to_be_visible()
    theirs = {"title": "Their title", "description": "Their rules", "maxExposure": None}
    ok(exchange.operator.patch(f"/v1/events/{event}", theirs))
    operator.answer("Save", {"Question": "My title", "Outcome 1": "Mine"})

    operator.sees("Someone else edited this first")
    operator.sees("Question: now “Their title”. Saving puts yours in its place.")
    expect(operator.dialog.get_by_text("stake: removed")).to_be_in_viewport()
    expect(operator.dialog.get_by_label("Question")).to_have_value("My title")
    expect(operator.dialog.get_by_label("Rules")).to_have_value("Their rules")
    operator.fits()

    with operator.page.expect_request(lambda request: request.method == "PATCH") as sent:
        operator.answer("Save", {"Outcome 1": "no. 1"})
    assert sent.value.post_data_json == {"title": "My title", "revision": 2}
    operator.sees("Outcome 1 needs a name that no other outcome has")
    operator.lose_reply("PATCH", f"/v1/markets/{first}")
    operator.answer("Save", {"Outcome 1": "Mine"})
    operator.sees("Your changes are saved")
    now = ok(exchange.nobody.get(f"/v1/events/{event}"))
    assert (now["title"], now["description"]) == ("My title", "Their rules")
    assert {each["market"]: each["title"] for each in now["markets"]} == {
        first: "Mine",
        second: "No. 1",
    }


def test_a_proposal_is_accepted_on_other_terms_or_declined_with_a_reason(exchange, visit):
    author, (good, bad) = exchange.user(name="Ada"), (unique("idea"), unique("notion"))
    asked = {"outcomes": ["Tea", "Cofee"], "closesAt": "2100-01-01T00:00:00Z", "tags": ["food"]}
    ok(author.post("/v1/proposals", {"title": good, "description": "By the count"} | asked))
    ok(author.post("/v1/proposals", {"title": bad}))
    operator = visit("operator", exchange.operator)
    operator.page.get_by_role("link", name="Review").click()
    cards = operator.page.get_by_role("listitem")
    expect(cards.filter(has_text=good)).to_contain_text("From Ada")
    operator.fits()

    button(cards.filter(has_text=bad), "Decline").click()
    operator.fits()
    operator.answer("Decline proposal", {"Reason": "Too vague"})
    expect(cards.filter(has_text=bad)).to_have_count(0)
    button(cards.filter(has_text=good), "Accept").click()
    expect(operator.dialog.get_by_label("Rules")).to_have_value("By the count")
    operator.fits()
    changes = {"Outcome 2": "Coffee", "Chance % of outcome 2": "80", "Closes": ""}
    operator.answer("Accept and create", changes)
    operator.sees("The question is created")

    declined, accepted = author.items("/v1/proposals")
    assert declined["reason"] == "Too vague"
    made = ok(exchange.nobody.get(f"/v1/events/{accepted['event']}"))
    assert (made["proposerName"], made["closesAt"], made["tags"]) == ("Ada", None, ["food"])
    assert (made["markets"][1]["title"], made["markets"][1]["chance"]) == ("Coffee", 0.8)


def test_an_empty_exchange_gives_three_steps_and_can_be_paused_as_a_whole(new_exchange, visit):
    empty = new_exchange()
    operator = visit("operator", empty.operator, at=empty)
    steps = operator.card("First steps")
    expect(steps.get_by_role("link")).to_have_attribute("href", "#/operator/invitations")
    expect(steps).not_to_contain_text("Done")
    operator.fits()

    market, _ = empty.market(), empty.user()
    operator.submit("Pause all")
    operator.fits()
    operator.answer("Pause all trading")
    operator.sees("All trading has been paused since")
    expect(steps.get_by_text("Done")).to_have_count(2)
    expect(operator.row(market)).to_contain_text("Paused")
    operator.fits()

    empty.settle(market, outcome="yes")
    operator.submit("Resume trading")
    operator.sees("The exchange is open")
    expect(steps).to_have_count(0)


def test_the_record_reads_as_sentences_and_shows_removals(exchange, visit):
    boss, post = exchange.user(role="operator", name="Grace"), exchange.operator.post
    terms = {"description": "Old", "closesAt": "2100-01-01T00:00:00Z", "maxExposure": 5}
    market = exchange.market(title="Rain?", subsidy=100, chance=0.3, **terms)
    cleared = {"description": "", "closesAt": None, "maxExposure": None}
    ok(boss.patch(f"/v1/markets/{market}", cleared))
    event, (first, second) = exchange.event(2)
    chances = {first: 0.25, second: 0.75}
    ok(post(f"/v1/events/{event}/subsidy", {"amount": 100, "txnId": event, "chances": chances}))
    exchange.settle(event, "events", winner=second, note="Counted")
    ok(exchange.correct(event, "events", yesValues={first: 4, second: 6}))
    order = ok(exchange.operator.order(market, "no", 1, 3, userId=boss.id))["orderId"]
    ok(exchange.operator.patch(f"/v1/orders/{order}", {"price": 2}))
    ok(exchange.operator.delete(f"/v1/orders/{order}"))
    ok(exchange.operator.patch(f"/v1/users/{boss.id}", {"email": f"{boss.id}@example.com"}))
    ok(exchange.operator.patch(f"/v1/users/{boss.id}", {"email": None}))

    operator, grace = visit("operator/actions", exchange.operator), f"Grace ({boss.id})"
    for sentence in (
        "created Rain?, with a subsidy of 100.00, an opening chance of 30%, a limit of 5.00",
        f"{grace} edited Rain?: removed the rules, removed the closing time and removed the limit",
        "added a subsidy of 100.00 to Which?, and moved “No. 0” to 25% and “No. 1” to 75%.",
        "The operator's key settled Which? as a win for “No. 1”, noting “Counted”.",
        "corrected Which? to shares of 4.00 for “No. 0” and 6.00 for “No. 1”",
        f"placed an order for {grace} to buy 3 NO at 1.00 in Rain?.",
        f"changed an order (no. {order}) to a price of 2.00.",
        f"removed the email address of {grace}.",
    ):
        operator.sees(sentence)
    expect(operator.page.get_by_role("main")).not_to_contain_text(re.compile("undefined|null|{"))
    operator.fits()


def test_every_type_of_action_that_the_server_records_has_a_sentence(visit):
    types = {each.command.name() for each in MESSAGES.values() if each.command.writes}
    types |= {f"{verb}_{post}" for verb in ("ADD", "REMOVE") for post in ("COMMENT", "PROPOSAL")}
    for package in ("app", "persistence"):
        for source in Path(ROOT, package).rglob("*.py"):
            types.update(re.findall(r'\.record\(\s*"([A-Z_]+)"', source.read_text()))
    unworded = """async (types) => {
      const { sentenceFor } = await import("/static/js/operator/questions/sentences.js");
      return types.filter((type) => !sentenceFor(type));
    }"""
    assert visit().page.evaluate(unworded, sorted(types)) == []


def test_enter_after_an_outcome_does_not_make_the_event(exchange, visit):
    title = unique("Who brings cake ")
    operator = visit("operator", exchange.operator)
    operator.submit("New question")
    pick(operator.dialog, "One of several")
    for label, text in {"Question": title, "Outcome 1": "Ann", "Outcome 2": "Bo"}.items():
        operator.dialog.get_by_label(label, exact=True).fill(text)
        operator.page.keyboard.press("Enter")
    operator.answer("Create question", {"Outcome 3": "Cy"})
    expect(operator.row(title)).to_contain_text("3 outcomes")
