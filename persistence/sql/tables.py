"""The SQL tables. Those of the engine's rows follow from `engine.records`."""

import secrets
from typing import Any

import msgspec
from msgspec import inspect
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Index,
    Integer,
    MetaData,
    PrimaryKeyConstraint,
    Table,
    Text,
    select,
    text,
)

from engine import records
from engine.records import Record
from engine.rows import KINDS

metadata = MetaData()

# In SQLite, only a key declared as INTEGER is the row's own id; it has 64 bits all the same.
Number = BigInteger().with_variant(Integer(), "sqlite")

_TYPES: dict[type, Any] = {int: Number, bool: Boolean, str: Text}
_PYTHON_TYPES = {inspect.IntType: int, inspect.BoolType: bool, inspect.StrType: str}


def table_of(record: type[Record], metadata: MetaData = metadata) -> Table:
    name, key = record.storage.table, record.storage.key
    keys = PrimaryKeyConstraint(*key) if key else Column("id", Number, primary_key=True)
    return Table(name, metadata, *_columns_of(record), keys)


def is_open(record: type[Record]) -> str:
    """In SQL, and with no parameter, which would keep SQLite from using a partial index."""
    tests: dict[object, str] = {True: '"{}"', False: 'NOT "{}"', None: '"{}" IS NULL'}
    terms = [
        f'"{name}" = {value!r}' if type(value) in (int, str) else tests[value].format(name)
        for name, value in (record.storage.open_when or {}).items()
    ]
    return " AND ".join(terms) or "1 = 1"


def _columns_of(record: type[Record]) -> list[Column[Any]]:
    columns = []
    for field in msgspec.structs.fields(record):
        kinds = _python_types(inspect.type_info(field.type))
        nullable = type(None) in kinds
        kinds.discard(type(None))
        if len(kinds) != 1 or not kinds <= _TYPES.keys():
            raise TypeError(f"{record.__name__}.{field.name} must be an int, a bool or a str")
        kind = _TYPES[kinds.pop()]
        columns.append(Column(field.name, kind, nullable=nullable, autoincrement=False))
    return columns


def _python_types(shape: inspect.Type) -> set[type]:
    if isinstance(shape, inspect.UnionType):
        return set().union(*map(_python_types, shape.types))
    if isinstance(shape, inspect.LiteralType):
        return set(map(type, shape.values))
    if isinstance(shape, inspect.NoneType):
        return {type(None)}
    return {_PYTHON_TYPES.get(type(shape), object)}


def _index(table: Table, name: str, *columns: str, where: str = "") -> None:
    partial: dict[str, Any] = {f"{kind}_where": text(where) for kind in ("sqlite", "postgresql")}
    Index(name, *(table.c[column] for column in columns), **(partial if where else {}))


OF_RECORD = {record: table_of(record) for record in KINDS}

orders = OF_RECORD[records.Order]
_index(orders, "orders_by_user", "user_id", "id")
_index(orders, "orders_by_user_and_market", "user_id", "market", "id")
_index(orders, "orders_open", "id", where=is_open(records.Order))
_index(
    orders, "orders_by_client_id", "user_id", "client_order_id", where="client_order_id IS NOT NULL"
)

trades = OF_RECORD[records.Trade]
_index(trades, "trades_by_market", "market", "id")
for _role in ("maker", "taker"):
    _index(trades, f"trades_by_{_role}", f"{_role}_user_id", "id")
    _index(trades, f"trades_by_{_role}_and_market", f"{_role}_user_id", "market", "id")
    _index(trades, f"trades_by_{_role}_order", f"{_role}_order_id")

movements = OF_RECORD[records.Movement]
_index(movements, "movements_by_user", "user_id", "id")

positions = OF_RECORD[records.Position]
_index(positions, "positions_unsettled", "market", where=is_open(records.Position))
_index(positions, "positions_settled", "market", where="settled")

markets = OF_RECORD[records.Market]
_index(markets, "markets_by_number", "number")
_index(markets, "markets_by_event", "event", where="event IS NOT NULL")
_index(markets, "markets_by_proposal", "proposal", where="proposal IS NOT NULL")

events = OF_RECORD[records.Event]
_index(events, "events_by_number", "number")

revisions = OF_RECORD[records.Revision]
_index(revisions, "revisions_by_market", "market", "revision")

forecasts = OF_RECORD[records.Forecast]
_index(forecasts, "forecasts_by_market", "market", "time_ms", "id")

operator_actions = OF_RECORD[records.OperatorAction]
_index(operator_actions, "operator_actions_by_time", "time_ms", "id")

balances = OF_RECORD[records.Balance]
market_stats = OF_RECORD[records.Stats]

# A market's depth messages, many to a row.
past_books = Table(
    "past_books",
    metadata,
    Column("market", Text, primary_key=True),
    Column("first_seq", Number, primary_key=True, autoincrement=False),
    Column("first_ms", Number, nullable=False),
    Column("whole_book", Text),  # In some rows: JSON [bids, asks], as the first message left them.
    Column("messages", Text, nullable=False),  # A JSON list of [seq, time in ms, bids, asks].
    Index("past_books_by_time", "market", "first_ms", "first_seq"),
)
_index(past_books, "whole_books", "market", "first_seq", where="whole_book IS NOT NULL")

# For each finished block of a table's ids, the span of its rows' times.
block_times = Table(
    "block_times",
    metadata,
    Column("source", Text, primary_key=True),
    Column("block", Number, primary_key=True, autoincrement=False),
    Column("earliest_ms", Number, nullable=False),
    Column("latest_ms", Number, nullable=False),
)

# And for each finished block of postings, what it added to each account's cash.
block_cash = Table(
    "block_cash",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("block", Number, primary_key=True, autoincrement=False),
    Column("amount", Number, nullable=False),
)

# How far each writing step has got in the journal, with the exchange's totals at that entry.
cursors = Table(
    "cursors",
    metadata,
    Column("step", Text, primary_key=True),
    Column("lineage", Text),
    Column("seq", Number, nullable=False),
    *_columns_of(records.Totals),
)

# One row, about the exchange as a whole.
exchange = Table(
    "exchange",
    metadata,
    Column("accounts_version", Number, nullable=False),  # Rises with each change to users or keys.
    Column("members_only", Boolean, nullable=False),
    Column("demo", Boolean, nullable=False),
)

users = Table(
    "users",
    metadata,
    Column("number", Number, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("folded_id", Text, nullable=False, unique=True),
    Column("password_hash", Text),
    Column("role", Text, nullable=False),
    Column("suspended", Boolean, nullable=False),
    Column("created_ms", Number, nullable=False),
    Column("version", Number, nullable=False),
    Column("name", Text, nullable=False),
    Column("folded_name", Text, nullable=False),
    Column("email", Text),  # In lower case, and from an operator or verified by single sign-on.
    Column("chose_id", Boolean, nullable=False),  # So the id does not show who they are.
    Index("users_by_email", "email", unique=True),
)

keys = Table(
    "keys",
    metadata,
    Column("id", Number, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("user_id", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("created_ms", Number, nullable=False),
    Column("expires_ms", Number),
    Column("revoked", Boolean, nullable=False),
    Column("version", Number, nullable=False),
    Index("keys_by_user", "user_id", "id"),
)


def take_turn(connection: Connection) -> None:
    """Hold off others who take turns, until this transaction ends. SQLite does so by itself."""
    connection.execute(select(exchange).with_for_update())


def new_id() -> str:
    return secrets.token_hex(12)


def _listed(name: str, *parts: Column[Any] | Index) -> Table:
    """Rows are paged by `number`. Their `id` is random, so none is used again after a restore."""
    return Table(
        name,
        metadata,
        Column("number", Number, primary_key=True),
        Column("id", Text, nullable=False, unique=True),
        Column("created_ms", Number, nullable=False),
        *parts,
    )


# Who a user is at a provider of single sign-on.
identities = Table(
    "identities",
    metadata,
    Column("issuer", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("user_id", Text, nullable=False),
    Index("identities_by_user", "user_id"),
)

invitations = _listed(
    "invitations",
    Column("digest", Text, nullable=False, unique=True),
    Column("user_id", Text),
    Column("folded_id", Text),
    Column("name", Text, nullable=False),
    Column("made_by", Text, nullable=False),
    Column("uses", Number, nullable=False),
    Column("uses_left", Number, nullable=False),
    Column("expires_ms", Number, nullable=False),
    Column("revoked", Boolean, nullable=False),
    Index("invitations_by_user", "folded_id"),
)

comments = _listed(
    "comments",
    Column("market", Text),
    Column("event", Text),
    Column("user_id", Text, nullable=False),
    Column("text", Text),  # None once it is removed. The row stays, so that its id stays used.
    Index("comments_by_subject", "market", "event", "number"),
)

# One has been accepted if a market names it.
proposals = _listed(
    "proposals",
    Column("user_id", Text, nullable=False),
    Column("question", Text),  # A JSON object, and None once it is removed.
    Column("declined_because", Text),
    Index("proposals_by_user", "user_id", "number"),
)

webhooks = _listed(
    "webhooks",
    Column("url", Text, nullable=False),
    Column("topics", Text, nullable=False),  # With commas between.
    Column("format", Text, nullable=False),
    Column("secret", Text, nullable=False),
)

deliveries = _listed(
    "deliveries",
    Column("webhook_id", Text, nullable=False),
    Column("topic", Text, nullable=False),
    Column("payload", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("attempts", Number, nullable=False),
    Column("due_ms", Number, nullable=False),
    Column("last_error", Text),
    Index("deliveries_by_webhook", "webhook_id", "status", "number"),
)

# What webhooks were last told of a market's chance and of its closing time.
announced = Table(
    "announced",
    metadata,
    Column("market", Text, primary_key=True),
    Column("chance", Number),
    Column("closes_ms", Number),
)

calibration = Table(
    "calibration",
    metadata,
    Column("market", Text, primary_key=True),
    Column("bands", Text, nullable=False),  # A JSON list.
)

# A large exchange's leaderboards, each in parts of so many places.
standings = Table(
    "standings",
    metadata,
    Column("board", Text, primary_key=True),
    Column("part", Number, primary_key=True, autoincrement=False),
    Column("made_from", Text, nullable=False),
    Column("as_of_ms", Number, nullable=False),
    Column("places", Text, nullable=False),  # A JSON list.
)
