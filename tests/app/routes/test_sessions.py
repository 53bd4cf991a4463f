"""Passwords, signing in and signing out."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from unittest.mock import AsyncMock, Mock

import pytest

from app import limits, passwords
from app.http.routing import Call
from app.pools import Pools
from app.routes import keys as key_routes
from app.routes import users as user_routes
from engine.errors import Refusal
from oddsmith.local.scratch import wait_for
from persistence.accounts import users
from persistence.clock import wall_ms
from tests.app.steps import PASSWORD, column, faulted, has, sign_in
from tests.harness import Caller, ok, refusal, unique

UNAUTHENTICATED = (401, "UNAUTHENTICATED")
NEW_PASSWORD = "pässword 🔑 two"


@pytest.fixture
def member(exchange):
    return exchange.user(password=PASSWORD)


def try_password(exchange, user_id, password):
    return exchange.nobody.post("/v1/sessions", {"userId": user_id, "password": password})


def set_password(caller, user_id, **fields):
    return caller.request("PUT", f"/v1/users/{user_id}/password", fields)


def test_a_session_works_like_a_key_until_it_signs_out(each_exchange):
    user = each_exchange.user(password=PASSWORD)
    assert users.login_of(each_exchange.store, user.id).password_hash.startswith("$argon2id$")
    reply = try_password(each_exchange, user.id, PASSWORD)
    assert reply.status_code == 201
    lasts = datetime.fromisoformat(reply.json()["expiresAt"]) - datetime.now(UTC)
    assert timedelta(days=6) < lasts <= timedelta(days=7)
    session = Caller(each_exchange.http, reply.json()["key"])
    has(ok(session.get("/v1/sessions")), userId=user.id, operator=False, readOnly=False)
    assert refusal(user.delete("/v1/sessions")) == (403, "FORBIDDEN")
    ok(session.delete("/v1/sessions"))
    assert refusal(session.get("/v1/account")) == UNAUTHENTICATED
    assert user.cash() == (1000, 0)


def test_a_session_expires_and_its_holder_can_sign_in_again(exchange, member):
    expires_ms = wall_ms() + 500
    with users.editing(exchange.store, None) as edit:
        secret, _ = edit.create_key(member.id, "session", expires_ms=expires_ms)
    session = Caller(exchange.http, secret)
    wait_for(lambda: session.get("/v1/account").status_code == 401, "the expiry")
    assert wall_ms() >= expires_ms
    assert column(member.items("/v1/keys"), "kind") == ["full"]
    ok(session.post("/v1/sessions", {"userId": member.id, "password": PASSWORD}))


def test_a_failed_sign_in_does_not_say_whether_the_user_exists(exchange, member, alice):
    replies = [try_password(exchange, name, "wrong") for name in (member.id, alice.id, "stranger")]
    assert {refusal(reply) for reply in replies} == {UNAUTHENTICATED}
    assert len({reply.text for reply in replies}) == 1


@pytest.mark.parametrize("password", ["short", " " * 8, "a" * 257, "password\0", 12345678], ids=str)
def test_an_unfit_password_is_refused_without_being_quoted(exchange, password):
    reply = exchange.operator.post("/v1/users", {"userId": unique("user"), "password": password})
    assert faulted(reply) == ["password"]
    assert str(password) not in reply.text


def test_guesses_are_throttled_even_when_they_come_at_once(exchange, member):
    other, allowed = exchange.user(password=PASSWORD), passwords.MAX_FAILURES_BY_PAIR
    names = [member.id, member.id.upper()] * allowed
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda name: try_password(exchange, name, "wrong"), names))
    assert [reply.status_code for reply in replies].count(429) == allowed
    right = try_password(exchange, member.id, PASSWORD)
    assert refusal(right) == (429, "RATE_LIMITED")
    assert 1 < int(right.headers["Retry-After"]) <= limits.THROTTLE_WINDOW_S
    sign_in(exchange, other)
    assert member.cash() == (1000, 0)


def test_changing_a_password_needs_the_old_one_and_ends_other_sessions(exchange, member):
    here, elsewhere = sign_in(exchange, member), sign_in(exchange, member)
    for proof in ({}, {"currentPassword": "wrong"}):
        unproven = set_password(here, member.id, password=NEW_PASSWORD, **proof)
        assert refusal(unproven) == (403, "FORBIDDEN")
    ok(set_password(here, member.id, password=NEW_PASSWORD, currentPassword=PASSWORD))
    assert refusal(elsewhere.get("/v1/account")) == UNAUTHENTICATED
    assert refusal(try_password(exchange, member.id, PASSWORD)) == UNAUTHENTICATED
    assert here.cash() == member.cash() == sign_in(exchange, member, NEW_PASSWORD).cash()


def test_an_operators_reset_ends_every_session(exchange, member):
    session = sign_in(exchange, member)
    ok(set_password(exchange.operator, member.id, password=NEW_PASSWORD))
    assert refusal(session.get("/v1/account")) == UNAUTHENTICATED
    sign_in(exchange, member, NEW_PASSWORD)
    unknown = set_password(exchange.operator, "stranger", password=NEW_PASSWORD)
    assert refusal(unknown) == (404, "NOT_FOUND")


@pytest.mark.parametrize(
    ("handler", "fields"),
    [(key_routes.sign_in, {"password": PASSWORD}),
     (user_routes.set_password, {"password": "taken over", "current_password": PASSWORD})],
)  # fmt: skip
def test_a_password_that_is_reset_while_being_checked_proves_nothing(
    each_exchange, handler, fields
):
    exchange, user = each_exchange, each_exchange.user(password=PASSWORD)
    pools = Pools()
    checker = passwords.Passwords(exchange.store, pools)
    verify = checker.verify

    async def verify_then_reset(*args):
        verdict = await verify(*args)
        ok(set_password(exchange.operator, user.id, password=NEW_PASSWORD))
        return verdict

    checker.verify = verify_then_reset
    desk = Mock(store=exchange.store, settings=exchange.store.settings, pools=pools)
    desk.passwords, desk.acting_for = checker, AsyncMock(return_value=user.id)
    call = Call(desk, None, Mock(user_id=user.id, read_only=False, key_id=None), "127.0.0.1")
    with pytest.raises(Refusal, match="wrong"):
        asyncio.run(handler(call, user.id, **fields))
    assert column(user.items("/v1/keys"), "kind") == ["full"]


def test_a_user_is_found_in_any_letter_case_and_with_spaces_around(each_exchange):
    exchange, operator, market = each_exchange, each_exchange.operator, each_exchange.market()
    user = exchange.user(cash=0, userId=unique("Trader"), password=PASSWORD)
    for typed in (user.id.lower(), f" {user.id.upper()} "):
        has(ok(try_password(exchange, typed, PASSWORD)), userId=user.id)
        deposit = {"userId": typed, "amount": 5, "txnId": f"once {user.id}"}
        has(ok(operator.post("/v1/deposits", deposit)), userId=user.id, available="5.0000")
        ok(user.order(market, "yes", 1, 1, userId=typed))
        has(ok(operator.get("/v1/account", userId=typed)), userId=user.id)
        has(ok(operator.patch(f"/v1/users/{typed}", {"role": "trader"})), userId=user.id)
    ok(set_password(operator, user.id.lower(), password=NEW_PASSWORD))
    assert sign_in(exchange, user, NEW_PASSWORD).cash() == (3, 2)


def test_right_passwords_that_come_at_once_lock_nobody_out(exchange, member):
    with ThreadPoolExecutor(25) as pool:
        replies = list(pool.map(lambda _: try_password(exchange, member.id, PASSWORD), range(25)))
    assert 429 not in {reply.status_code for reply in replies}
    sign_in(exchange, member)


def test_sign_ins_while_the_database_is_down_lock_nobody_out(new_exchange):
    exchange = new_exchange("postgresql")
    user = exchange.user(password=PASSWORD)
    exchange.stop("postgres")
    for _ in range(passwords.MAX_FAILURES_BY_PAIR + 1):
        assert refusal(try_password(exchange, user.id, PASSWORD)) == (503, "UNAVAILABLE")
    exchange.start("postgres")
    wait_for(lambda: user.get("/v1/keys").is_success, "the database")
    sign_in(exchange, user)
