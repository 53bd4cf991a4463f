"""API keys: making them, revoking them, and keeping them secret."""

import time

from sqlalchemy import select

from persistence.accounts import users
from persistence.accounts.cache import digest_of
from persistence.sql import tables
from tests.app.steps import PASSWORD, another_web, column, has, initiate, new_key, sign_in
from tests.harness import Caller, ok, refusal


def test_a_key_is_shown_once_and_listed_until_it_is_revoked(each_exchange):
    user, other = each_exchange.user(), each_exchange.user()
    made = ok(user.post("/v1/keys", {"kind": "READ_ONLY", "label": "Dashboard"}))
    key, path = Caller(each_exchange.http, made.pop("apiKey")), f"/v1/keys/{made['keyId']}"
    has(ok(key.get("/v1/sessions")), userId=user.id, readOnly=True)
    newest, first = user.items("/v1/keys", limit=1)
    assert (newest, first["kind"]) == (made, "full")
    assert refusal(other.delete(path)) == (404, "NOT_FOUND")
    ok(user.delete(path))
    assert refusal(key.get("/v1/account")) == (401, "UNAUTHENTICATED")
    assert refusal(user.delete(path)) == (404, "NOT_FOUND")
    assert user.items("/v1/keys") == [first]


def test_a_user_may_have_only_so_many_keys(exchange, alice):
    with users.editing(exchange.store, None) as edit:
        for _ in range(users.MAX_API_KEYS - 2):
            edit.create_key(alice.id, "full")
    last = new_key(exchange, alice)
    assert refusal(alice.post("/v1/keys")) == (409, "LIMIT_REACHED")
    ok(alice.delete(f"/v1/keys/{last.key_id}"))
    new_key(exchange, alice)


def test_a_revoked_key_stops_working_in_another_process_within_two_seconds(exchange, alice):
    key = new_key(exchange, alice)
    with another_web(exchange, "web.2") as http:
        elsewhere = Caller(http, key.key)
        ok(elsewhere.get("/v1/sessions"))
        ok(alice.delete(f"/v1/keys/{key.key_id}"))
        revoked_at = sent_at = time.monotonic()
        # Timed as each request leaves, so that a slow reply cannot count against the server.
        while (reply := elsewhere.get("/v1/sessions")).is_success:
            assert sent_at - revoked_at < 2
            sent_at = time.monotonic()
        assert refusal(reply) == (401, "UNAUTHENTICATED")


def test_no_key_or_password_is_kept_in_sql_redis_or_a_log(exchange, market):
    user = exchange.user(password=PASSWORD)
    callers = [user, new_key(exchange, user), sign_in(exchange, user)]
    for caller in callers:
        ok(caller.order(market, "yes", 1, 1))
        ok(initiate(caller, market, "yes", 1, 1))
        assert caller.post("/v1/orders", {}).status_code == 422
    assert len(user.items("/v1/orders")) == 6
    digests = {digest_of(caller.key) for caller in callers}
    with exchange.store.database.reading() as connection:
        rows = connection.execute(select(tables.keys).filter_by(user_id=user.id)).mappings()
        assert set(column(rows, "digest")) == digests

    # Redis's append-only file has every write, even of a task that has long been taken.
    files = [p for p in exchange.path.rglob("*") if p.suffix in (".aof", ".log", ".db", ".db-wal")]
    assert {".aof", ".log", ".db"} <= {path.suffix for path in files}
    kept = b"".join(path.read_bytes() for path in files)
    assert all(f"key:{digest}".encode() in kept for digest in digests)
    secrets = [PASSWORD, exchange.operator_key, *(caller.key for caller in callers)]
    assert [secret for secret in secrets if secret.encode() in kept] == []
