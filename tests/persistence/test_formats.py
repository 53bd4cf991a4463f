"""Data that earlier versions stored must open whole. Never change the files in format1/.

They hold an exchange stopped in mid-flight: a database, Redis commands (bytes spelled as Latin-1)
for entries that it lacks and an order in the inbox, and the replies that it went on to give.
"""

import json
import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import msgspec
from sqlalchemy import MetaData, func, select

from engine.rows import KINDS
from oddsmith.local.scratch import wait_for
from persistence.redis import journal
from persistence.sql import schema
from tasks.monitoring.auditing import run_audit
from tests.app.steps import column
from tests.harness import ok
from tests.oddsmith.commands import oddsmith

FORMAT_1 = Path(__file__).parent / "format1"


def lines_of(name):
    return map(json.loads, (FORMAT_1 / name).read_text().splitlines())


def write_database(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((FORMAT_1 / "exchange.sql").read_text(encoding="utf-8"))


def holds(found, expected):
    """Later versions may add fields."""
    if isinstance(expected, dict):
        return all(holds(found[name], value) for name, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == expected


def go_back_to_format_1(database, file):
    """Build format 1's tables in either kind of database, and copy the data set into them."""
    write_database(file)
    with database.writing() as connection, closing(sqlite3.connect(file)) as source:
        found = MetaData()
        found.reflect(connection)
        found.drop_all(connection)
        schema.upgrade(connection, "1")
        found.clear()
        found.reflect(connection)
        for table in found.tables.values():
            connection.execute(table.delete())
            rows = source.execute(f"SELECT * FROM {table.name}")
            names = [each[0] for each in rows.description]
            for row in rows:
                connection.execute(table.insert(), dict(zip(names, row, strict=True)))
            if not database.is_sqlite and (serial := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(table.name, serial.name)
                connection.execute(select(func.setval(sequence, func.max(serial))))


def test_format_1_opens_whole(new_exchange, database, tmp_path):
    exchange = new_exchange(database, processes=())
    go_back_to_format_1(exchange.store.database, tmp_path / "format1.db")
    for words in lines_of("redis.jsonl"):
        exchange.store.redis.execute_command(*(word.encode("latin-1") for word in words))
    schema.migrate(exchange.store.database)
    operator = exchange.run("web", "matcher", "persistence").operator

    for path, expected in lines_of("replies.jsonl"):
        assert holds(ok(operator.get(path)), expected), path
    assert ok(operator.order("rain", "yes", 6, 10, userId="ann", clientOrderId="first"))[
        "duplicate"
    ]
    deposit = {"userId": "ann", "amount": "1000.0001", "txnId": "ann-1"}
    assert ok(operator.post("/v1/deposits", deposit))["duplicate"]
    ok(exchange.nobody.post("/v1/sessions", {"userId": "bob", "password": "format one"}))
    assert run_audit(exchange.store).faults == []

    assert not ok(operator.get("/v1/users/ann"))["choseId"]
    # Its one settled market traded at 0.6, and YES won.
    assert holds(ok(operator.get("/v1/calibration")), {"markets": 1, "brier": 0.16})
    places = operator.items("/v1/leaderboard", by="settledProfit")
    assert column(places, "userId", "settledProfit")[0] == ("ann", "4.0000")

    def cash_of_ann():
        return Decimal(ok(operator.get("/v1/account", userId="ann"))["available"])

    # She had paid 6 for the 10 YES that won.
    as_settled = cash_of_ann()
    for outcome, change in (("no", -10), ("refund", -4), ("void", -5), ("yes", 0)):
        ok(exchange.correct("done", outcome=outcome))
        assert cash_of_ann() == as_settled + change
    assert run_audit(exchange.store).faults == []


def test_a_format_1_backup_restores(new_exchange, tmp_path):
    exchange = new_exchange("postgresql", processes=())
    write_database(tmp_path / "backup.db")
    assert oddsmith("restore", tmp_path / "backup.db", env=exchange.environment).returncode == 0
    exchange.run("web", "matcher", "persistence")
    assert exchange.depth("rain") == ([["6.0", "6"]], [["9.0", "2"]])
    assert run_audit(exchange.store).faults == []


def test_a_journal_in_a_newer_format_is_refused(new_exchange):
    exchange = new_exchange(processes=("web", "matcher"))
    exchange.stop("matcher")
    exchange.store.redis.xadd(journal.STREAM, {99: b"from the future"}, id="1-0")
    exchange.store.redis.hset(journal.STATE, "head", 1)
    exchange.start("matcher")
    problem = wait_for(lambda: exchange.store.problems.of("matcher"), "the matcher to refuse")
    assert "in format 99" in problem
    assert "run the newer version" in problem


def test_a_record_keeps_format_1s_fields_in_place_and_adds_only_ones_with_defaults(tmp_path):
    """Which is what lets one decoder read the journal's older entries."""
    write_database(tmp_path / "format1.db")
    with closing(sqlite3.connect(tmp_path / "format1.db")) as old:
        for record in KINDS:
            columns = [row[1] for row in old.execute(f"PRAGMA table_info({record.storage.table})")]
            if not record.storage.key:
                columns = columns[:-1]
            fields = msgspec.structs.fields(record)
            assert [field.name for field in fields[: len(columns)]] == columns
            assert not (columns and any(field.required for field in fields[len(columns) :]))


def test_the_journal_and_the_database_are_in_the_same_format(exchange):
    with exchange.store.database.reading() as connection:
        revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    assert int(revision) == journal.FORMAT
