"""Signing up, in and out; names, keys, sessions and passwords."""

import pytest
from playwright.sync_api import expect

from tests.app.browser.visitor import PASSWORD, button, pick
from tests.app.steps import column, sign_in
from tests.harness import Caller, ok, unique

NEW_PASSWORD = "battery staple"
CHANGE = {"Current password": PASSWORD, "New password": NEW_PASSWORD}
FIREFOX = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0"


@pytest.fixture
def member(exchange):
    return exchange.user(password=PASSWORD)


def test_a_user_makes_a_key_changes_their_password_and_signs_out(exchange, visit):
    user = exchange.user(password=PASSWORD)
    ann = visit("account", permissions=["clipboard-read", "clipboard-write"])
    ann.fits()
    ann.excuse("401")
    ann.sign_in(user.id, "not the password")
    ann.sees("The user id or the password is wrong")
    ann.sign_in(user.id)

    ann.submit("New key")
    pick(ann.dialog, "Read-only")
    ann.answer("Create key", {"Label": "reports"})
    reader = Caller(exchange.http, ann.dialog.get_by_label("API key", exact=True).input_value())
    assert ok(reader.get("/v1/sessions"))["readOnly"]
    ann.answer("Copy")
    expect(button(ann.dialog, "Copied")).to_be_visible()
    assert ann.page.evaluate("navigator.clipboard.readText()") == reader.key
    ann.fits()
    ann.answer("Done")
    button(ann.row("reports"), "Revoke").click()
    ann.answer("Revoke")
    expect(ann.row("reports")).to_be_hidden()

    ann.submit("Change password", CHANGE)
    ann.sees("Your password is changed")
    assert ann.page.context.cookies() == []
    ann.submit("Sign out")
    expect(ann.page.get_by_role("link", name="Sign in")).to_be_visible()
    assert [key["kind"] for key in user.items("/v1/keys")] == ["full"]
    ok(exchange.nobody.post("/v1/sessions", {"userId": user.id, "password": NEW_PASSWORD}))


def test_a_user_changes_their_name_and_tells_their_sessions_apart(exchange, visit, member):
    login = {"userId": member.id, "password": PASSWORD}
    made = ok(exchange.nobody.request("POST", "/v1/sessions", login, {"User-Agent": FIREFOX}))
    ann = visit("account")
    ann.sign_in(member.id)
    ann.submit("Save name", {"Name": "Zoë Ångström"})
    ann.sees("Zoë Ångström · cash")

    expect(ann.row("This one")).to_contain_text("Chrome on Linux")
    ann.fits()
    button(ann.row("Firefox on Windows"), "End").click()
    ann.answer("End")
    expect(ann.row("Firefox on Windows")).to_be_hidden()
    assert Caller(exchange.http, made["key"]).get("/v1/account").status_code == 401


def test_suspending_restoring_and_promoting_show_without_a_reload(exchange, visit, alice):
    ann = visit("account", alice)
    page = ann.page
    expect(page.get_by_label("Name", exact=True)).to_be_visible()
    ok(exchange.operator.patch(f"/v1/users/{alice.id}", {"suspended": True}))
    ann.sees("You can look, but not trade")
    expect(page.get_by_label("Name", exact=True)).to_be_hidden()

    ok(exchange.operator.patch(f"/v1/users/{alice.id}", {"suspended": False, "role": "operator"}))
    expect(page.get_by_role("link", name="Operator", exact=True)).to_be_visible()
    expect(page.get_by_text("suspended")).to_have_count(0)


def test_a_sign_up_with_no_answer_says_what_is_known_and_then_signs_in(visit):
    ann = visit("sign-up")
    ann.excuse("ERR_FAILED", "401", "409")
    ann.lose_request("POST", "/v1/users")
    ann.submit("Create account", {"Username": unique("ann"), "Password": PASSWORD})
    ann.sees("the account has not been made")
    ann.fits()

    ann.lose_reply("POST", "/v1/users")
    ann.lose_request("POST", "/v1/sessions")
    ann.submit("Create account")
    ann.sees("it is not known whether your account was made")
    ann.submit("Create account")
    expect(ann.cash).to_have_text("100.00")


def test_a_password_change_with_no_answer_finds_out_what_happened(exchange, visit, member):
    ann, path = visit("account", member), f"/v1/users/{member.id}/password"
    ann.excuse("ERR_FAILED", "403")
    ann.lose_request("PUT", path)
    ann.submit("Change password", CHANGE)
    ann.sees("your password has not changed")

    ann.lose_reply("PUT", path, times=2)
    ann.submit("Change password")
    ann.sees("it is not known whether your password changed")
    ann.submit("Change password")
    ann.sees("Your password is changed")
    sign_in(exchange, member, NEW_PASSWORD)


def test_a_key_whose_reply_is_lost_is_revoked_and_a_retry_leaves_one(visit, alice):
    ann = visit("account", alice)
    ann.excuse("ERR_FAILED")
    ann.submit("New key")
    ann.lose_reply("POST", "/v1/keys")
    ann.answer("Create key", {"Label": "bot"})
    ann.sees("so it has been revoked")
    assert column(alice.items("/v1/keys"), "label") == ["first key"]

    ann.lose_reply("POST", "/v1/keys")
    ann.lose_request("DELETE", "/v1/keys/")
    ann.answer("Create key")
    ann.sees("it is not known whether a key was made")
    ann.answer("Create key")
    expect(ann.dialog.get_by_label("API key", exact=True)).to_be_visible()
    assert column(alice.items("/v1/keys"), "label") == ["bot", "first key"]


def test_a_sign_out_is_called_certain_only_if_the_session_has_ended(exchange, visit, member):
    ann = visit("account", sign_in(exchange, member, PASSWORD))
    ann.excuse("ERR_FAILED", "401", "404")
    ann.lose_request("DELETE", "/v1/sessions", times=2)
    ann.submit("Sign out")
    ann.sees("did not confirm that the sign-in has ended")
    assert ann.page.evaluate("localStorage['oddsmith.key']") is None

    ann.sign_in(member.id)
    ann.page.get_by_role("link", name="Account", exact=True).click()
    ann.lose_reply("DELETE", "/v1/sessions")
    ann.submit("Sign out")
    expect(ann.page.get_by_role("heading", level=1)).to_have_text("Markets")
    assert column(member.items("/v1/keys"), "kind") == ["session", "full"]
