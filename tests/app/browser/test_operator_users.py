"""An operator finds a user, sees all about them, and runs their account."""

import re

from playwright.sync_api import expect

from tests.app.browser.visitor import PASSWORD, button, pick, shows
from tests.app.steps import rest, sign_in, trade
from tests.harness import Caller, ok, unique


def test_a_user_s_page_shows_all_about_them_and_their_keys_can_be_revoked(exchange, visit, bob):
    user = exchange.user(name="Zoë O'Neil", password=PASSWORD, email=f"{unique('zoe')}@example.org")
    market = exchange.market(title="Will the canteen reopen by March?")
    trade(market, user, bob, 6, 12)
    rest(user, market, "yes", 2, 7)
    session = sign_in(exchange, user, PASSWORD)
    operator = visit(f"operator/users/{user.id}", exchange.operator)
    shows(operator.page, {"Name": "Zoë O'Neil", "Role": "Trader", "Status": "Active"})
    shows(operator.page, {"Available cash": "1,014.00", "In open orders": "14.00"})
    expect(operator.card("Positions")).to_contain_text("12 YES")
    expect(operator.card("Open orders")).to_contain_text("0 of 7")
    expect(operator.card("Statement")).to_contain_text("\N{MINUS SIGN}72.00")
    operator.fits()

    button(operator.row("Session"), "Revoke").click()
    operator.answer("Revoke")
    expect(operator.row("Session")).to_have_count(0)
    assert session.get("/v1/account").status_code == 401

    operator.submit("Freeze withdrawals")
    shows(operator.page, {"Withdrawals": "Frozen"})
    assert ok(user.get("/v1/account"))["withdrawalsFrozen"]

    operator.submit("Reset password")
    operator.dialog.get_by_label("Revoke their API keys too").check()
    operator.fits()
    operator.answer("Reset password", {"New password": "another horse"})
    operator.sees("No keys, and not signed in anywhere")
    assert user.get("/v1/account").status_code == 401


def test_a_deposit_is_read_in_the_locale_has_a_memo_and_counts_once(exchange, visit):
    user = exchange.user(cash=0)
    operator = visit(f"operator/users/{user.id}", exchange.operator, locale="de-DE")
    operator.lose_reply("POST", "/v1/deposits")
    operator.submit("Deposit")
    operator.answer("Deposit", {"Amount": "1.000,5", "Memo": "Prize"})
    shows(operator.page, {"Available cash": "1.100,50"})
    operator.submit("Withdraw")
    operator.answer("Withdraw", {"Amount": "0,25"})
    shows(operator.page, {"Available cash": "1.100,25"})
    assert [line["memo"] for line in user.items("/v1/statement")] == [None, "Prize", None]


def test_the_pages_follow_another_operator_and_back_keeps_the_search(exchange, visit):
    word = unique("ann") + "x"
    for user_id, name in ((word, "Ann Lee"), (f"{word}a@example.org", ""), (f"{word}b", "Annika")):
        exchange.user(cash=0, userId=user_id, name=name)
    operator = visit("operator/users", exchange.operator)
    operator.page.get_by_label("Search users").fill(word)
    rows = operator.page.locator("tbody tr")
    expect(rows).to_have_count(3)
    ok(exchange.operator.patch(f"/v1/users/{word}", {"suspended": True}))
    expect(rows.first).to_contain_text("Suspended")
    operator.fits()

    rows.first.get_by_role("link").click()
    shows(operator.page, {"Status": "Suspended"})
    ok(exchange.operator.patch(f"/v1/users/{word}", {"suspended": False, "role": "operator"}))
    shows(operator.page, {"Status": "Active", "Role": "Operator"})
    operator.excuse("ERR_FAILED")
    operator.page.route(f"**/v1/users/{word}", lambda route: route.abort())
    expect(operator.card("Account")).to_contain_text("This is as it was at")

    operator.page.go_back()
    expect(operator.page.get_by_label("Search users")).to_have_value(word)
    expect(rows).to_have_count(3)


def test_the_last_operator_is_warned_before_giving_up_the_role(exchange, visit):
    for other in exchange.operator.items("/v1/users"):
        if other["role"] == "operator":
            ok(exchange.operator.patch(f"/v1/users/{other['userId']}", {"role": "trader"}))
    user = exchange.user(role="operator")
    operator = visit(f"operator/users/{user.id}", user)
    operator.excuse("409", "403")
    operator.submit("Change role")
    pick(operator.dialog, "Trader")
    operator.answer("Set role")
    operator.sees("You are the last operator")
    operator.fits()
    assert ok(user.get("/v1/sessions"))["operator"]
    operator.answer("Give up the role")
    operator.sees("without access to this page")


def test_a_lost_reply_to_a_new_user_or_key_is_found_out_and_makes_no_second(exchange, visit):
    user_id = unique("bob+") + "@example.org"
    operator = visit("operator/users", exchange.operator)
    operator.lose_reply("POST", "/v1/users")
    operator.submit("New user")
    operator.fits()
    operator.answer("Create user", {"Username": user_id})
    operator.sees(f"{user_id} was created")
    operator.answer("Done")
    operator.row(user_id).get_by_role("link").click()

    def cut_off(route):  # The reply is lost, and so is every read after it.
        route.fetch()
        operator.page.route("**/v1/keys?*", lambda later: later.abort())
        route.abort()

    operator.page.route("**/v1/keys", cut_off, times=1)
    operator.submit("New key")
    operator.answer("Create key", {"Name": "bot"})
    operator.sees("it is not known whether this was done")
    operator.page.unroute("**/v1/keys?*")
    operator.answer("Create key")
    operator.sees("The key was made, but cannot be shown")
    operator.answer("Done")
    assert len(exchange.operator.items("/v1/keys", userId=user_id)) == 2

    operator.submit("New key")
    operator.answer("Create key", {"Name": "bot"})
    user = Caller(exchange.http, operator.dialog.get_by_label("API key").input_value())
    assert ok(user.get("/v1/account"))["userId"] == user_id


def test_a_second_deposit_is_not_taken_for_an_old_one_that_got_no_answer(exchange, visit):
    user = exchange.user(cash=0)
    operator = visit(f"operator/users/{user.id}", exchange.operator)
    operator.lose_reply("POST", "/v1/deposits", times=3)
    operator.submit("Deposit")
    operator.answer("Deposit", {"Amount": "50"})
    operator.sees("this may have gone through")
    operator.answer("Back")

    operator.submit("Deposit")
    operator.answer("Deposit", {"Amount": "50"})
    operator.sees("Nothing was deposited just now")
    assert user.cash() == (150, 0)
    operator.answer("Deposit")
    operator.sees("50.00 was deposited. 200.00 is now available")


def test_a_user_s_address_is_mended_and_the_frozen_are_listed(exchange, visit):
    word = unique("cold") + "x"
    user, _ = (exchange.user(userId=word + end, name="Ann") for end in "ab")
    operator = visit(f"operator/users/{user.id}", exchange.operator)
    operator.submit("Edit")
    operator.fits()
    ok(user.patch(f"/v1/users/{user.id}", {"name": "Anna"}))
    operator.answer("Save", {"Email": f"{word}@example.org"})
    shows(operator.page, {"Name": "Anna", "Email": f"{word}@example.org"})

    operator.submit("Freeze withdrawals")
    shows(operator.page, {"Withdrawals": "Frozen"})
    operator.go("operator/users").page.get_by_label("Search users").fill(word)
    expect(operator.row(word)).to_have_count(2)
    pick(operator.page, "Withdrawals frozen")
    expect(operator.row(word)).to_have_text([re.compile("Anna")])
    operator.fits()


def test_enter_confirms_nothing_and_a_refusal_has_local_numbers(exchange, visit):
    user = exchange.user(cash="1737.9")
    operator = visit(f"operator/users/{user.id}", exchange.operator, locale="de-DE")
    operator.excuse("409")
    operator.submit("Withdraw")
    operator.answer("Withdraw", {"Amount": "5.000"})
    operator.sees("cannot withdraw 5.000: 1.837,9 is available")
    operator.answer("Back")

    button(operator.page, "Suspend").press("Enter")
    expect(button(operator.dialog, "Back")).to_be_focused()
