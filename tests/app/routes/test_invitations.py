"""Joining by invitation, names, and what an operator can do about a user's keys."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from oddsmith.local.scratch import wait_for
from persistence.sql import tables
from tests.app.steps import PASSWORD, column, faulted, has, new_key, shortly, sign_in
from tests.harness import Caller, ok, refusal, unique


def invite(exchange, **fields):
    return ok(exchange.operator.post("/v1/invitations", fields))


def redeem(exchange, invitation, user_id, **fields):
    body = {"userId": user_id, "password": PASSWORD, "invitation": invitation["token"]}
    return exchange.nobody.post("/v1/users", body | fields)


def test_it_lets_so_many_join_with_sign_up_off_and_is_stored_as_a_digest(each_exchange):
    exchange = each_exchange
    invitation = invite(exchange, uses=2, name="Room 12")
    assert invitation["url"] == f"{exchange.url()}/#/join/{invitation['token']}"
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda _: redeem(exchange, invitation, unique("new")), range(3)))
    assert sorted(reply.status_code for reply in replies) == [201, 201, 403]
    has(exchange.operator.items("/v1/invitations")[0], status="used", usesLeft=0)
    assert exchange.operator.items("/v1/users", q="Room 12") == []
    with exchange.store.database.reading() as connection:
        for table in (tables.invitations, tables.operator_actions):
            assert invitation["token"] not in str(connection.execute(select(table)).all())


def test_one_that_names_a_user_sets_their_password_once(exchange):
    user_id = unique("d'arcy") + "@example.com"
    user = exchange.user(userId=user_id, name="Zoë 李")
    first, second = (invite(exchange, userId=f" {user_id.upper()} ") for _ in range(2))
    found = ok(exchange.nobody.post("/v1/invitations/look-up", {"invitation": first["token"]}))
    has(found, userId=user_id, name="Zoë 李")

    assert refusal(redeem(exchange, first, unique("other"))) == (403, "FORBIDDEN")
    assert ok(redeem(exchange, first, user_id.upper()))["userId"] == user_id
    assert sign_in(exchange, user).cash() == (1000, 0)
    has(ok(user.get(f"/v1/users/{user_id}")), choseId=False, name="Zoë 李")
    assert "has been used" in redeem(exchange, first, user_id).text
    assert "withdrawn" in redeem(exchange, second, user_id).text


def test_an_open_one_gives_no_way_into_an_account_or_a_role(exchange, alice):
    invitation, kept = invite(exchange), unique("kept")
    for_kept = invite(exchange, userId=kept, name="Kept")
    address = f"{kept}@example.com"
    exchange.user(email=address)
    for user_id in (alice.id, kept, address.upper()):
        assert refusal(redeem(exchange, invitation, user_id)) == (409, "ALREADY_EXISTS")
    for more in ({"role": "operator"}, {"email": "boss@example.com"}):
        assert refusal(redeem(exchange, invitation, unique("new"), **more))[0] == 401
    assert faulted(redeem(exchange, invitation, unique("new"), password=None)) == ["password"]
    own = ok(redeem(exchange, invitation, unique("new")))["userId"]  # None of those used it up.
    has(ok(exchange.operator.get(f"/v1/users/{own}")), joined=True, choseId=True)
    made = ok(redeem(exchange, for_kept, kept))
    assert ok(Caller(exchange.http, made["apiKey"]).get("/v1/sessions"))["name"] == "Kept"


def test_it_expires_and_can_be_revoked(exchange):
    revoked = invite(exchange)
    ok(exchange.operator.delete(f"/v1/invitations/{revoked['invitationId']}"))
    brief = shortly(lambda soon: exchange.operator.post("/v1/invitations", {"expiresAt": soon}))
    wait_for(
        lambda: exchange.operator.items("/v1/invitations")[0]["status"] == "expired", "its end"
    )
    for invitation, cause in (
        (revoked, "withdrawn"),
        (brief, "expired"),
        ({"token": "x"}, "not known"),
    ):
        response = redeem(exchange, invitation, unique("late"))
        assert refusal(response) == (403, "FORBIDDEN")
        assert cause in response.text


def test_it_ends_with_its_makers_role_or_when_its_user_gains_one(exchange, alice, bob):
    maker = exchange.user(role="operator")
    for_alice = invite(exchange, userId=alice.id)
    for_bob = ok(maker.post("/v1/invitations", {"userId": bob.id}))
    for user, role in ((maker, "trader"), (alice, "operator")):
        ok(exchange.operator.patch(f"/v1/users/{user.id}", {"role": role}))
    for invitation, user in ((for_alice, alice), (for_bob, bob)):
        assert "withdrawn" in redeem(exchange, invitation, user.id).text


def test_invitations_are_outside_the_limit_on_sign_ups(new_exchange):
    exchange = new_exchange(SIGN_UP="on", RATE_LIMIT=1000, STARTING_BALANCE=50)
    for _ in range(30):
        ok(exchange.nobody.post("/v1/users", {"userId": unique("walk-in")}))
    assert refusal(exchange.nobody.post("/v1/users", {"userId": "late"})) == (429, "RATE_LIMITED")
    made = ok(redeem(exchange, invite(exchange), "late"))
    assert Caller(exchange.http, made["apiKey"]).cash() == (50, 0)

    boss, path = exchange.user(role="operator", userId="boss"), "/v1/users/boss"
    for change in ({"role": "trader"}, {"suspended": True}):
        assert refusal(boss.patch(path, change)) == (409, "LAST_OPERATOR")
    assert ok(boss.patch(path, {"role": "trader", "confirm": True}))["role"] == "trader"


def test_a_user_may_change_their_own_name_and_nothing_else(each_exchange):
    user, other, operator = each_exchange.user(), each_exchange.user(), each_exchange.operator
    path, name = f"/v1/users/{user.id}", unique("Ærø Łukasz ")
    assert ok(user.patch(path, {"name": f" \u202e{name}"}))["name"] == name
    assert column(operator.items("/v1/users", q=name.upper()), "userId") == [user.id]
    for caller, change in (
        (user, {"role": "operator"}),
        (user, {"email": "a@b.c"}),
        (other, {"name": "x"}),
    ):
        assert refusal(caller.patch(path, change)) == (403, "FORBIDDEN")
    address = f"{user.id}@example.com"
    assert ok(operator.patch(path, {"email": address.upper()}))["email"] == address
    taken = operator.patch(f"/v1/users/{other.id}", {"email": address})
    assert refusal(taken) == (409, "ALREADY_EXISTS")


@pytest.mark.parametrize("with_password", [True, False])
def test_an_operator_revokes_all_of_a_users_keys_in_one_step(exchange, with_password):
    user, operator = exchange.user(password=PASSWORD), exchange.operator
    callers = [user, new_key(exchange, user, "read_only"), sign_in(exchange, user)]
    assert len(operator.items("/v1/keys", userId=user.id)) == 3
    if with_password:
        reset = {"password": "another password", "revokeKeys": True}
        ok(operator.request("PUT", f"/v1/users/{user.id}/password", reset))
    else:
        assert len(ok(operator.delete("/v1/keys", userId=user.id))) == 3
    assert operator.items("/v1/keys", userId=user.id) == []
    assert [caller.get("/v1/account").status_code for caller in callers] == [401] * 3
