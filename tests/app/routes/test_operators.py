"""Named operators, suspension, and the record of who did what."""

from datetime import datetime

import pytest

from engine.rules.orders import SuspendUser
from oddsmith.local.scratch import wait_for
from persistence.accounts import sync
from tests.app.steps import PASSWORD, column, faulted, has, initiate, new_key, rest
from tests.harness import ok, refusal, unique

FORBIDDEN = (403, "FORBIDDEN")


def change(exchange, user, **fields):
    return ok(exchange.operator.patch(f"/v1/users/{user.id}", fields))


def test_a_suspended_user_loses_their_orders_and_can_only_read(exchange, market, alice):
    order = rest(alice, market, "yes", 5, 1)
    has(change(exchange, alice, suspended=True), userId=alice.id, suspended=True)
    has(ok(alice.get(f"/v1/orders/{order}")), status="cancelled", reason="suspended")
    assert refusal(alice.order(market, "yes", 5, 1)) == FORBIDDEN
    assert refusal(initiate(alice, market, "yes", 5, 1)) == FORBIDDEN
    assert refusal(exchange.operator.order(market, "yes", 5, 1, userId=alice.id)) == FORBIDDEN
    assert alice.cash() == (1000, 0)
    change(exchange, alice, suspended=False)
    rest(alice, market, "yes", 5, 1)


def test_the_operators_role_can_be_given_suspended_and_taken(exchange, alice):
    for fields, status in (
        ({"role": "operator"}, 200),
        ({"suspended": True}, 403),
        ({"suspended": False}, 200),
        ({"role": "trader"}, 403),
    ):
        change(exchange, alice, **fields)
        assert alice.get("/v1/fees").status_code == status
    assert faulted(exchange.operator.patch(f"/v1/users/{alice.id}", {})) == ["role"]
    unknown = exchange.operator.patch("/v1/users/stranger", {"role": "trader"})
    assert refusal(unknown) == (404, "NOT_FOUND")


def test_users_are_listed_newest_first_and_found_by_part_of_their_id(each_exchange):
    stem = unique("Clan") + "_"
    names = [each_exchange.user(cash=0, userId=f"{stem}{tail}").id for tail in "abc"]
    each_exchange.user(cash=0, userId=stem.replace("_", "-"))
    found = each_exchange.operator.items("/v1/users", q=stem.upper(), limit=2)
    assert column(found, "userId") == names[::-1]
    assert set(found[0]) == {
        "userId",
        "name",
        "email",
        "role",
        "suspended",
        "joined",
        "choseId",
        "createdAt",
    }


def test_what_an_operator_does_to_others_is_recorded_in_order(each_exchange):
    exchange, market, name = each_exchange, unique("market"), unique("user")
    exchange.market()
    boss = exchange.user(role="operator")
    deposit = {"userId": name, "amount": 12.5, "txnId": unique("txn")}
    ok(boss.post("/v1/markets", {"market": market, "title": "Will it?"}))
    ok(boss.post("/v1/users", {"userId": name}))
    ok(boss.post("/v1/deposits", deposit))
    ok(boss.request("PUT", f"/v1/users/{name}/password", {"password": PASSWORD}))
    ok(boss.delete(f"/v1/orders/{rest(boss, market, 'yes', 1, 1, userId=name)}"))
    ok(boss.post("/v1/deposits", deposit | {"userId": boss.id, "txnId": unique("txn")}))

    # Their own trading, a repeat, a refusal and a read are no actions.
    ok(boss.delete(f"/v1/orders/{rest(boss, market, 'yes', 1, 1)}", userId=boss.id))
    new_key(exchange, boss)
    ok(boss.post("/v1/deposits", deposit))
    assert boss.post(f"/v1/markets/{market}/settle", {"outcome": "no"}).status_code == 409
    ok(boss.get("/v1/account", userId=name))

    actions, cursor = [], ""
    for _ in range(4):
        page = ok(boss.get("/v1/operator-actions", limit=3, cursor=cursor))
        actions, cursor = actions + page["items"], page["next"]
    assert actions == ok(boss.get("/v1/operator-actions", limit=12))["items"]
    times = [datetime.fromisoformat(action["time"]) for action in actions]
    assert times == sorted(times, reverse=True)
    taken = [action for action in actions if action["operator"] == boss.id]
    assert sorted(column(taken, "type")) == [
        "CANCEL_ORDER", "CREATE_KEY", "CREATE_MARKET", "CREATE_ORDER", "CREATE_USER", "ON_RAMP",
        "ON_RAMP", "SET_PASSWORD",
    ]  # fmt: skip
    assert deposit | {"amount": "12.5"} in column(taken, "detail")
    assert column(actions, "operator").count("(operator)") == 4
    assert "argon2" not in str(actions)
    assert PASSWORD not in str(actions)


def test_a_suspension_while_the_matcher_is_away_comes_before_any_later_order(new_exchange):
    exchange = new_exchange(MAX_INBOX_ORDERS=1)
    market, cheat, other = exchange.market(), exchange.user(), exchange.user()
    order = rest(cheat, market, "yes", 5, 1)
    exchange.stop("matcher")
    ok(initiate(cheat, market, "yes", 6, 1))
    has(change(exchange, cheat, suspended=True), suspended=True)
    exchange.kill("web", "redis")
    exchange.run("redis", "web", "matcher")
    assert ok(other.order(market, "no", 5, 2))["executedQty"] == 0
    has(ok(cheat.get(f"/v1/orders/{order}")), status="cancelled", reason="suspended")
    assert refusal(cheat.order(market, "yes", 5, 1)) == FORBIDDEN


def test_a_suspension_that_sql_failed_to_commit_does_not_stay_in_the_engine(
    exchange, market, alice
):
    def announce_and_fail():
        with exchange.store.database.writing() as connection:
            sync.lock(exchange.store, connection)
            user = exchange.store.directory.user(alice.id)
            sync.announce(exchange.store, connection, [user], [SuspendUser(user.id, True)])
            assert refusal(alice.order(market, "yes", 5, 1)) == FORBIDDEN
            raise InterruptedError

    with pytest.raises(InterruptedError):
        announce_and_fail()
    wait_for(lambda: alice.order(market, "yes", 5, 1).is_success, "the engine to be told")
