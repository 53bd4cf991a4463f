"""Getting into a members-only exchange, by single sign-on and by invitation."""

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from persistence.accounts import users
from persistence.accounts.cache import Key
from persistence.sql import bulk
from persistence.sql.tables import keys
from tests.app.browser.visitor import PASSWORD, button
from tests.app.providers import enrol, mock_provider, settings_for
from tests.conftest import CORE
from tests.harness import Caller, Exchange, ok, unique


@pytest.fixture(scope="module")
def issuer():
    with mock_provider() as issuer:
        yield issuer


@pytest.fixture(scope="module")
def exchange(issuer):
    settings = {"ODDSMITH_MEMBERS_ONLY": "on", "ODDSMITH_STARTING_BALANCE": "100"}
    with Exchange("sqlite", settings | settings_for(issuer)) as exchange:
        yield exchange.run(*CORE)


def invite(exchange, **fields):
    made = ok(exchange.operator.post("/v1/invitations", fields))
    return made["url"].partition("/#/")[2], made["invitationId"]


def test_single_sign_on_returns_to_the_page_and_a_password_can_follow(exchange, issuer, visit):
    email = unique("o'neil") + "@example.org"
    subject = enrol(issuer, email=email, email_verified=True)
    ann = visit("account")
    page, addresses = ann.page, []
    page.on("request", lambda request: addresses.append(request.url))
    # The provider's page names a style sheet on the internet.
    page.route("https://**/*", lambda route: route.fulfill(content_type="text/css", body=""))
    ann.excuse("404")  # Its icon.
    page.get_by_role("link", name="Sign in with single sign-on").click()
    page.get_by_placeholder("sub").fill(subject)
    button(page, "Authorize").click()

    expect(page.get_by_role("heading", name=email)).to_be_visible()
    expect(ann.cash).to_have_text("100.00")
    assert [cookie["name"] for cookie in page.context.cookies()] == ["oddsmith.sso"]
    key = page.evaluate("localStorage['oddsmith.key']")
    assert not any(key in address for address in addresses)

    expect(ann.row("This one")).to_contain_text("Chrome on Linux")
    ann.sees("You have no password yet")
    expect(page.get_by_label("Current password")).to_be_hidden()
    ann.submit("Set password", {"New password": PASSWORD})
    ann.sees("Your password is set")
    expect(page.get_by_label("Current password")).to_be_visible()
    ok(exchange.nobody.post("/v1/sessions", {"userId": email, "password": PASSWORD}))

    ann.excuse("403")
    page.goto(next(address for address in addresses if "/sso/callback?" in address))
    ann.sees("This sign-on has expired, was used")
    ann.fits()


def test_someone_invited_joins_though_the_reply_is_lost(exchange, visit):
    user_id = unique("d'arcy") + "@example.org"
    link, _ = invite(exchange, userId=user_id, name="Zoë")
    ann = visit(link, Caller(exchange.http, "odd_a-session-that-has-ended"))
    ann.excuse("401", "403", "ERR_FAILED")
    expect(ann.page.get_by_label("Username")).to_have_value(user_id)
    expect(ann.page.get_by_label("Username")).not_to_be_editable()
    ann.lose_reply("POST", "/v1/users")
    ann.submit("Join", {"Password": PASSWORD})
    expect(ann.cash).to_have_text("100.00")
    assert ok(exchange.operator.get(f"/v1/users/{user_id}"))["name"] == "Zoë"
    assert [key["kind"] for key in exchange.operator.items("/v1/keys", userId=user_id)] == [
        "session"
    ]
    ann.go(link).sees("This invitation has been used")


def test_an_open_invitation_asks_for_an_id_and_says_when_it_is_withdrawn(exchange, visit, alice):
    link, invitation_id = invite(exchange, uses=5)
    user_id = unique("o'hara")
    bob = visit(link)
    bob.excuse("409", "403")
    bob.submit("Join", {"Username": alice.id, "Name": "Bob", "Password": PASSWORD})
    bob.sees("Username is taken")
    bob.fits()
    bob.submit("Join", {"Username": user_id})
    bob.sees("Bob · cash")
    assert ok(exchange.operator.get(f"/v1/users/{user_id}"))["name"] == "Bob"
    ok(exchange.operator.delete(f"/v1/invitations/{invitation_id}"))
    bob.go(link).sees("This invitation has been withdrawn")


def test_a_session_that_expires_asks_for_a_sign_in_and_returns_to_the_page(exchange, visit):
    user = exchange.user(password=PASSWORD)
    ann = visit("history/statement")
    ann.excuse("401")
    ann.sees("This exchange is for its members only")
    ann.sign_in(user.id)
    ann.sees("Deposit")

    with users.editing(exchange.store, None) as edit:
        ageing = update(keys).filter_by(user_id=user.id, kind="session").returning(keys)
        soon = {"expires_ms": edit.now_ms + 500, "version": keys.c.version + 1}
        edit.changed += bulk.read(edit.connection, Key, ageing.values(soon))
    ann.sees("Your sign-in has ended")
    ann.sign_in(user.id)
    ann.sees("Deposit")
