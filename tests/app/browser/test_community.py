"""Comments, proposals, the leaderboard and calibration."""

import re

from playwright.sync_api import expect

from tests.app.browser.visitor import button, pick
from tests.app.steps import column, has, trade
from tests.harness import ok, unique


def test_comments_are_posted_once_kept_fresh_and_removed(exchange, visit, market, alice):
    path, bob = f"/v1/markets/{market}/comments", exchange.user(name="Bob")
    ann = visit(f"markets/{market}", alice)
    comments = ann.card("Comments")
    ann.excuse("ERR_FAILED")
    ann.lose_reply("POST", path)
    text = "<b>See</b> https://example.org/rain."
    ann.submit("Post comment", {"Your comment": text}, comments)
    expect(comments.get_by_role("listitem")).to_contain_text(text)
    expect(comments.get_by_role("link")).to_have_attribute("href", "https://example.org/rain")
    expect(comments.get_by_label("Your comment")).to_have_value("")
    assert column(alice.items(path), "text") == [text]

    ok(bob.post(path, {"text": "I doubt it"}))
    expect(comments.get_by_role("listitem").first).to_contain_text(f"Bob {bob.id}")
    ann.fits()
    button(comments, "Remove").click()  # Only her own has one.
    ann.answer("Remove")
    expect(comments.get_by_role("listitem")).to_have_count(1)
    assert column(alice.items(path), "text") == ["I doubt it"]


def test_a_stranger_reads_an_event_s_comments_and_is_asked_to_sign_in(exchange, visit, alice):
    event, _ = exchange.event(2)
    ok(alice.post(f"/v1/events/{event}/comments", {"text": "A close race"}))
    comments = visit(f"events/{event}").card("Comments")
    expect(comments).to_contain_text("A close race")
    expect(comments).to_contain_text("Sign in to comment")


def test_a_user_proposes_both_kinds_of_question_and_sees_the_answers(exchange, visit, alice):
    ann, title = visit("proposals", alice), unique("Who wins quiz ")
    ann.submit("Propose", {"Question": "Will it hail?", "Tags": "weather, office"})
    ann.sees("Sent.")
    pick(ann.page, "Several outcomes")
    ann.submit("Propose", {"Question": title, "Outcomes": "Red"})
    ann.sees("Outcomes must be at least two")
    ann.submit("Propose", {"Outcomes": "Red\n\n Blue \n"})
    ann.sees("Red · Blue")

    quiz, hail = alice.items("/v1/proposals")
    has(hail, tags=["weather", "office"], outcomes=[])
    post = exchange.operator.post
    ok(post(f"/v1/proposals/{hail['proposalId']}/decline", {"reason": "Too vague"}))
    event = ok(post(f"/v1/proposals/{quiz['proposalId']}/accept"))["event"]
    ann.sees("Too vague")
    expect(ann.page.get_by_role("link", name=title)).to_have_attribute("href", f"#/events/{event}")
    ann.fits()
    ann.submit("Remove")
    ann.answer("Remove")
    expect(ann.page.get_by_text("Will it hail?")).to_have_count(0)


def test_the_leaderboard_has_its_options_its_time_and_one_s_own_place(exchange, visit, bob):
    tag, user = unique("cup"), exchange.user(role="operator", name="Ann")
    settled, running = exchange.market(tags=[tag]), exchange.market(tags=[tag])
    trade(settled, user, bob, 6, 10)
    exchange.settle(settled, outcome="yes")
    trade(running, user, bob, 9, 10)
    trade(running, exchange.user(), bob, 1, 1)
    ann = visit("leaderboard", user)
    page = ann.page

    page.get_by_label("Tag").select_option(tag)
    ann.sees("You are number 3, with a profit of \u221240.00")
    page.get_by_label("Rank by").select_option(label="Settled profit")
    ann.sees("You are number 1, with a settled profit of 40.00")
    expect(page.get_by_role("row").nth(1)).to_contain_text(f"Ann {user.id} You")
    ann.sees(re.compile(r"As of \w{3} \d+, \d{4}, \d+:\d\d"))
    ann.fits()
    page.get_by_label("Settled to").fill("2001-01-01")
    ann.sees("You have no place here yet")


def test_a_closed_leaderboard_leads_to_calibration_as_a_plot_and_a_table(exchange, visit, alice):
    tag = unique("season")
    markets = [exchange.market(tags=[tag], subsidy=100, chance=0.75) for _ in range(2)]
    for market, outcome in zip(markets, ("yes", "no"), strict=True):
        exchange.settle(market, outcome=outcome)
    ann = visit("leaderboard", alice)
    ann.sees("only operators see the leaderboard")
    ann.page.get_by_role("link", name="See how good the forecasts have been").click()

    ann.page.get_by_label("Tag").select_option(tag)
    ann.sees("Over 2 settled markets")
    expect(ann.page.get_by_role("cell")).to_have_text(["70\u201380%", "75%", "50%", "2.00"])
    expect(ann.card("Said and happened").locator("circle")).to_have_text("Said 75%, happened 50%")
    ann.fits()
