"""What Redis holds about each user."""

import pytest

from oddsmith.local.scratch import wait_for
from persistence.accounts import users
from persistence.accounts.cache import VERSION_KEY, Directory, digest_of
from tests.app.steps import buy, column, new_key, rest
from tests.harness import ok, refusal


def test_active_markets_counts_open_orders_and_drops_a_market_at_none(exchange, market, alice, bob):
    def counts():
        view = exchange.store.redis.zrange(f"active_markets:{alice.id}", 0, -1, withscores=True)
        found = {name.decode(): count for name, count in view}
        assert found == ok(alice.get("/v1/account"))["activeMarkets"]
        return found

    other = exchange.market()
    first, *_ = (rest(alice, where, "yes", 5, 2) for where in (market, market, other))
    assert counts() == {market: 2, other: 1}
    ok(alice.delete(f"/v1/orders/{first}"))
    ok(bob.order(market, "no", 5, 1))
    assert counts() == {market: 1, other: 1}
    ok(bob.order(market, "no", 5, 1))
    assert counts() == {other: 1}
    ok(exchange.operator.post(f"/v1/markets/{other}/close"))
    assert counts() == {}


def test_fill_lists_empty_into_sql_and_no_reader_sees_a_gap(exchange, market, alice, bob):
    ok(alice.post("/v1/batch", [buy(market, "yes", 1, 1)] * 60))
    trade_ids = []
    for _ in range(20):
        trade_ids += column(ok(bob.order(market, "no", 9, 3))["fills"], "tradeId")
        assert column(alice.items("/v1/fills", limit=25), "tradeId") == trade_ids[::-1]
    lists = (f"filled:{alice.id}", f"filler:{bob.id}")
    wait_for(lambda: not exchange.store.redis.exists(*lists), "the lists to empty")
    assert column(bob.items("/v1/fills"), "tradeId") == trade_ids[::-1]


def in_a_new_process(exchange):
    return Directory(exchange.store.redis, exchange.store.database, exchange.store.clock)


def test_an_account_is_found_in_memory_then_redis_then_sql(exchange, alice, monkeypatch):
    monkeypatch.setattr("persistence.accounts.cache.LOCAL_TTL_S", 3600)
    redis, name = exchange.store.redis, f"user:{alice.id}"
    without_sql = Directory(redis, None, exchange.store.clock)
    user = without_sql.user(alice.id)
    assert redis.delete(name)
    assert without_sql.user(alice.id) == user
    assert not redis.exists(name)
    assert in_a_new_process(exchange).user(alice.id) == user
    assert redis.exists(name)


@pytest.mark.parametrize("late", [False, True], ids=["before the commit", "after the commit"])
def test_a_reader_with_an_old_row_cannot_bring_back_a_revoked_key(exchange, alice, late):
    key, reader = new_key(exchange, alice), in_a_new_process(exchange)
    digest = digest_of(key.key)
    old_row, version = reader.key(digest), int(exchange.store.redis.get(VERSION_KEY))
    with users.editing(exchange.store, None) as edit:
        edit.revoke_key(alice.id, old_row.id)
        if not late:
            reader.remember(old_row, version)
    if late:
        reader.remember(old_row, version)
    assert in_a_new_process(exchange).key(digest) is None
    assert refusal(key.get("/v1/account")) == (401, "UNAUTHENTICATED")


def test_a_revocation_that_is_rolled_back_leaves_the_key_working(exchange, alice):
    key = new_key(exchange, alice)

    def revoke_and_fail():
        with users.editing(exchange.store, None) as edit:
            edit.revoke_key(alice.id, int(key.key_id))
            raise InterruptedError

    with pytest.raises(InterruptedError):
        revoke_and_fail()
    ok(key.get("/v1/account"))


def test_a_process_forgets_the_accounts_that_have_changed_and_only_those(
    exchange, alice, bob, monkeypatch
):
    monkeypatch.setattr("persistence.accounts.cache.LOCAL_TTL_S", 0)
    reader = in_a_new_process(exchange)
    assert [reader.user(user.id).role for user in (alice, bob)] == ["trader"] * 2
    ok(exchange.operator.patch(f"/v1/users/{alice.id}", {"role": "operator"}))
    monkeypatch.setattr("persistence.accounts.cache.LOCAL_TTL_S", 3600)
    reader.user(exchange.user().id)
    assert reader.from_memory(f"user:{bob.id}").role == "trader"
    assert reader.user(alice.id).role == "operator"
