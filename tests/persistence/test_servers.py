"""Servers that are set up in other ways than ours."""

import sqlite3

import pytest
from msgspec.structs import replace
from sqlalchemy import func, select

from engine.records import Order
from oddsmith.local.scratch import wait_for
from persistence.settings import SetupError
from persistence.sql import bulk, cursors, schema, tables
from persistence.sql.database import Database
from tasks.monitoring.auditing import run_audit
from tests.harness import ok
from tests.oddsmith.commands import oddsmith


def use_new_database(exchange, encoding):
    with exchange.store.database.engine.connect() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql(
            f"CREATE DATABASE {encoding} ENCODING '{encoding}' TEMPLATE template0"
        )
    server = exchange.environment["DATABASE_URL"].rpartition("/")[0]
    exchange.environment["DATABASE_URL"] = f"{server}/{encoding}"
    return oddsmith("migrate", env=exchange.environment)


def test_postgresql_works_with_no_encoding_and_is_refused_with_a_narrow_one(new_exchange, tmp_path):
    exchange = new_exchange("postgresql", processes=())
    assert "encoding is LATIN1" in use_new_database(exchange, "latin1").stderr
    assert use_new_database(exchange, "sql_ascii").returncode == 0
    exchange.run("web", "matcher", "persistence")
    title = "Will it rain in Zürich or 東京? 🌧"
    exchange.market(title=title)
    assert [market["title"] for market in exchange.nobody.items("/v1/markets", q="zürich")] == [
        title
    ]
    for command in (["audit"], ["backup", tmp_path / "backup.db"]):
        assert oddsmith(*command, env=exchange.environment).returncode == 0


def test_an_old_sqlite_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(SetupError, match=r"needs 3\.35 or later"):
        schema.migrate(Database(f"sqlite:///{tmp_path}/old.db"))


def test_a_redis_whose_threads_reply_before_it_syncs_is_refused(new_exchange):
    exchange = new_exchange(processes=())
    exchange.commands["redis"] += " --io-threads 4"
    exchange.start("redis")
    server = wait_for(lambda: exchange.store.redis.info("server"), "Redis")
    done = oddsmith("migrate", env=exchange.environment)
    if server["redis_version"].startswith("7."):
        pytest.skip("this server's threads wait for the sync")
    assert done.returncode == 1
    assert "`io-threads 1` (it is `4`)" in done.stderr


def test_a_step_that_keeps_failing_shows_its_cause_while_the_others_work(new_exchange):
    exchange = new_exchange()
    market, user = exchange.market(), exchange.user()
    with exchange.store.database.writing() as connection:
        connection.exec_driver_sql(
            "CREATE TRIGGER jam BEFORE INSERT ON orders BEGIN SELECT RAISE(ABORT, 'jammed'); END"
        )

    def problems():
        ok(user.order(market, "yes", 1, 1, timeInForce="ioc"))
        return ok(exchange.operator.get("/v1/status"))["problems"]

    wait_for(problems, "the problem")
    for _ in range(5):
        saved = trades_cursor(exchange)
        assert problems() == ["SQL cannot be written: jammed"]
        wait_for(lambda saved=saved: trades_cursor(exchange) > saved, "another step to succeed")
    assert "jammed" in exchange.log("persistence")
    with exchange.store.database.writing() as connection:
        connection.exec_driver_sql("DROP TRIGGER jam")
    wait_for(lambda: not problems(), "the problem to go")
    assert run_audit(exchange.store).faults == []


def trades_cursor(exchange):
    with exchange.store.database.reading() as connection:
        return cursors.read(connection)["trades"].seq


def test_more_rows_than_one_postgresql_value_can_hold_are_saved(shared_exchange):
    wordy = "x" * 14_000
    row = Order(0, "a", "m", "yes", "buy", "limit", "gtc", 1, 1, False, "cancel_taker", None, None,
                None, 0, 0, 0, 0, "cancelled", wordy)  # fmt: skip
    rows = [replace(row, id=-number) for number in range(1, 20_002)]
    with shared_exchange("postgresql").store.database.engine.connect() as connection:
        bulk.insert(connection, tables.orders, rows)
        assert connection.scalar(select(func.count()).where(tables.orders.c.id < 0)) == len(rows)
        connection.rollback()
