"""Redis or the database is replaced by an older copy, or by an empty one."""

import shutil

from oddsmith.local.scratch import wait_for
from persistence.accounts.cache import digest_of
from tests.app.steps import PASSWORD, has, initiate, new_key, rest, sign_in
from tests.app.stream.sockets import socket_to
from tests.conftest import CORE
from tests.harness import ok, refusal, unique
from tests.oddsmith.commands import oddsmith

UNAVAILABLE = (503, "UNAVAILABLE")


def delete_database(exchange):
    exchange.kill(*CORE)
    for part in exchange.path.glob("exchange.db*"):
        part.unlink()


def test_with_an_empty_database_only_health_answers_and_nothing_is_written(new_exchange, tmp_path):
    exchange, file = new_exchange(SIGN_UP="on"), tmp_path / "backup.db"
    market, ann, nobody = exchange.market(), exchange.user(), exchange.nobody
    assert oddsmith("backup", file, env=exchange.environment).returncode == 0
    delete_database(exchange)
    assert oddsmith("migrate", env=exchange.environment).returncode == 0
    exchange.start(*CORE)
    wait_for(lambda: nobody.get("/healthz").is_success, "the web process")

    for reply in (
        nobody.post("/v1/users", {"userId": ann.id}),
        nobody.post("/v1/sessions", {"userId": ann.id, "password": PASSWORD}),
        initiate(ann, market, "yes", 9, 100),
        exchange.operator.post("/v1/users", {"userId": "other"}),
        *map(ann.get, ("/v1/orders", "/v1/fills", "/v1/keys", "/v1/markets", "/v1/exchange")),
    ):
        assert refusal(reply) == UNAVAILABLE
        assert "do not join up" in reply.text
    with socket_to(exchange) as socket:
        assert socket.ask(method="auth", key=ann.key)[1]["code"] == "UNAVAILABLE"
    assert "oddsmith restore" in ok(exchange.operator.get("/v1/status"))["problems"][0]

    assert oddsmith("restore", file, "--yes", env=exchange.environment).returncode == 0
    exchange.wait_until_ready()
    assert (ann.cash(), ann.items("/v1/orders")) == ((1000, 0), [])
    assert len(exchange.operator.items("/v1/users")) == 1


def test_a_stranger_cannot_take_the_cash_of_a_user_whom_the_backup_lacks(new_exchange, tmp_path):
    exchange, file = new_exchange(processes=("web", "matcher"), SIGN_UP="on"), tmp_path / "b.db"
    exchange.market()
    assert oddsmith("backup", file, env=exchange.environment).returncode == 0
    late = exchange.user()
    delete_database(exchange)
    assert late.id in oddsmith("restore", file, "--yes", env=exchange.environment).stdout
    exchange.run(*CORE)
    assert refusal(exchange.nobody.post("/v1/users", {"userId": late.id}))[1] == "ALREADY_EXISTS"
    has(ok(exchange.operator.get("/v1/account", userId=late.id)), available="1000.0000")


def test_a_restore_ends_sessions_and_lists_the_operators_and_keys(new_exchange, tmp_path):
    exchange, file = new_exchange(), tmp_path / "backup.db"
    boss = exchange.user(role="operator", password=PASSWORD)
    session = sign_in(exchange, boss)
    ok(boss.post("/v1/keys", {"label": "old laptop"}))
    assert oddsmith("backup", file, env=exchange.environment).returncode == 0
    ok(exchange.operator.patch(f"/v1/users/{boss.id}", {"suspended": True}))
    delete_database(exchange)
    private = exchange.environment | {"ODDSMITH_MEMBERS_ONLY": "on"}
    said = oddsmith("restore", file, "--yes", env=private).stdout
    assert f"but not now: {boss.id}" in said
    assert f"Operators: {boss.id}" in said
    assert "old laptop" in said
    exchange.run(*CORE)
    assert refusal(session.get("/v1/account")) == (401, "UNAUTHENTICATED")
    assert boss.cash() == (1000, 0)
    assert exchange.nobody.get("/v1/markets").status_code == 401, "it was told to be private"


def test_an_older_redis_does_not_outrank_the_database(new_exchange, database, tmp_path):
    exchange = new_exchange(database)
    market, ann, boss = exchange.market(), exchange.user(), exchange.user(role="operator")
    cheat, leaked = exchange.user(), new_key(exchange, ann)
    order = rest(cheat, market, "yes", 5, 1)
    exchange.wait_until_saved()
    exchange.stop("matcher")  # With no new entry, the old copy will still join up.
    shutil.copytree(exchange.path / "redis", tmp_path / "old")
    ok(ann.delete(f"/v1/keys/{leaked.key_id}"))
    ok(exchange.operator.patch(f"/v1/users/{boss.id}", {"role": "trader"}))
    exchange.operator.patch(f"/v1/users/{cheat.id}", {"suspended": True})

    exchange.kill("redis", "web")
    shutil.rmtree(exchange.path / "redis")
    shutil.copytree(tmp_path / "old", exchange.path / "redis")
    exchange.run("redis", "web", "matcher")
    assert refusal(leaked.order(market, "yes", 1, 1)) == (401, "UNAUTHENTICATED")
    deposit = {"userId": boss.id, "amount": 1, "txnId": unique("txn")}
    assert refusal(boss.post("/v1/deposits", deposit)) == (403, "FORBIDDEN")
    has(ok(cheat.get(f"/v1/orders/{order}")), reason="suspended")


def test_with_no_database_a_new_process_believes_only_a_redis_that_has_not_restarted(new_exchange):
    exchange = new_exchange("postgresql")
    ann = exchange.user()
    wait_for(lambda: exchange.store.redis.exists("accounts:checked"), "the check")
    exchange.stop("postgres")
    exchange.run("web")
    assert ann.cash() == (1000, 0)
    exchange.kill("web")
    exchange.run("redis", "web")
    assert refusal(ann.get("/v1/account")) == UNAVAILABLE
    exchange.start("postgres")
    wait_for(lambda: ann.get("/v1/account").is_success, "the database")


def test_revoked_and_expiring_keys_leave_redis(exchange):
    user, redis = exchange.user(password=PASSWORD), exchange.store.redis
    key, session = new_key(exchange, user), sign_in(exchange, user)
    ok(user.delete(f"/v1/keys/{key.key_id}"))
    assert key.get("/v1/account").status_code == 401
    assert not redis.exists(f"key:{digest_of(key.key)}")
    ok(session.get("/v1/account"))
    assert 0 < redis.ttl(f"key:{digest_of(session.key)}") <= 7 * 86_400


def test_no_stream_uses_a_seq_again_after_a_repair(new_exchange):
    exchange = new_exchange(processes=CORE)
    market, a, b = exchange.market(), exchange.user(), exchange.user()
    streams = ["user", *(f"{kind}@{market}" for kind in ("depth", "trade", "ticker", "status"))]

    def seqs_of_some_trading(rounds):
        with socket_to(exchange, a) as socket:
            socket.subscribe(*streams)
            for _ in range(rounds):
                ok(a.order(market, "yes", 5, 1))
                ok(b.order(market, "no", 5, 1))
                for change in ("pause", "resume"):
                    ok(exchange.operator.post(f"/v1/markets/{market}/{change}"))
            last = ok(a.get("/v1/account"))["seq"]
            socket.until(lambda _: len(socket.seqs) == 5 and socket.seqs["user"] == last)
            socket.follow_to(ok(a.get(f"/v1/markets/{market}/depth")))
            return socket.seqs

    exchange.wait_until_saved()
    exchange.kill("persistence")
    seqs = seqs_of_some_trading(5)
    for rounds in (2, 1):
        exchange.store.redis.flushall()
        assert oddsmith("repair", "--yes", env=exchange.environment).returncode == 0
        exchange.run("web")
        before, seqs = seqs, seqs_of_some_trading(rounds)
        assert all(seqs[name] > before[name] for name in streams)
    assert ok(a.get(f"/v1/markets/{market}"))["tradeCount"] == 1
