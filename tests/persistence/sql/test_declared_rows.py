"""What follows from declaring a kind of row, or a projection."""

from typing import Literal

import pytest
from sqlalchemy import MetaData, delete, select, text

from engine.records import Record, Storage
from engine.rows import kind_of
from persistence.sql import bulk, catch_up, cursors, schema, tables
from persistence.sql.database import Database
from persistence.sql.projections import PROJECTIONS
from tests.harness import ok
from tests.persistence.books import trade_a_little


class Note(Record):
    storage = Storage("notes", ("id",), open_when={"state": "new"}, fixed=("author",))

    id: int
    author: str
    state: Literal["new", "read"]
    size: int | None = None


def test_a_table_and_its_writes_follow_from_the_record(tmp_path):
    database, table = Database(f"sqlite:///{tmp_path}/notes.db"), tables.table_of(Note, MetaData())
    database.create_file()
    with database.writing() as connection:
        table.create(connection)
        bulk.save(connection, table, [Note(1, "ann", "new"), Note(2, "ann", "new")])
        bulk.save(connection, table, [Note(1, "bob", "read", 5)])
        assert bulk.read(connection, Note, select(table).limit(1)) == [Note(1, "ann", "read", 5)]
        still_open = connection.exec_driver_sql(
            f"SELECT id FROM notes WHERE {tables.is_open(Note)}"
        )
        assert still_open.all() == [(2,)]
    database.engine.dispose()


@pytest.mark.parametrize("kind", [float, bytes, list[str], int | str], ids=str)
def test_a_column_of_an_unsupported_type_is_an_error(kind):
    class Odd(Note):
        odd: kind = None

    with pytest.raises(TypeError, match=r"Odd\.odd must be an int, a bool or a str"):
        tables.table_of(Odd, MetaData())


def test_a_new_projection_is_filled_from_the_rows_that_exist_and_then_follows(
    new_exchange, database
):
    exchange = new_exchange(database, processes=("web", "matcher"))
    store = exchange.store
    market, _, b = trade_a_little(exchange)
    catch_up.drain(store)
    ok(b.order(market, "yes", 9, 1))
    catch_up.save_trades(store)  # The trades are now ahead of the other tables.

    with store.database.writing() as connection:
        for projection in PROJECTIONS:
            connection.execute(delete(projection.table))
            connection.execute(delete(tables.cursors).filter_by(step=projection.name))
        cursors.put(connection, "retired", cursors.read(connection)["orders"])
    schema.migrate(store.database)
    exchange.start("persistence")
    assert sum(candle["volume"] for candle in b.items(f"/v1/markets/{market}/candles")) == 14
    assert len(b.items("/v1/markets", q="will it")) == 2
    with store.database.reading() as connection:
        assert len({cursor.seq for cursor in cursors.read(connection).values()}) == 1


def test_a_row_may_be_all_key_with_a_reserved_name_and_open_while_null(shared_exchange, database):
    class Member(Record):
        storage = Storage("members", ("group",), open_when={"end": None}, fixed=("end",))

        group: str
        end: int | None

    table = tables.table_of(Member, MetaData())
    with shared_exchange(database).store.database.writing() as connection:
        table.create(connection)
        for _ in range(2):
            bulk.save(connection, table, [Member("a", None), Member("b", 5)])
        still_open = select(table).where(text(tables.is_open(Member)))
        assert bulk.read(connection, Member, still_open) == [Member("a", None)]
        table.drop(connection)


@pytest.mark.parametrize(
    "slip",
    [{"fixed": ("autor",)}, {"open_when": {"state": "neu"}}, {"open_when": None}, {"key": ()}],
    ids=str,
)
def test_a_slip_in_a_declaration_is_an_error(slip):
    class Slipped(Note):
        storage = Note.storage._replace(**slip)

    assert kind_of("notes", Note)
    with pytest.raises((TypeError, ValueError)):
        kind_of("notes", Slipped)
