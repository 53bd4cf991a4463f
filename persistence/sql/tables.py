"""The SQL tables. Those that hold the engine's records take their columns from them."""

from typing import Any

import msgspec
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    MetaData,
    PrimaryKeyConstraint,
    Table,
    Text,
    text,
)

from engine import records

metadata = MetaData()

# In SQLite, only a key declared as INTEGER is the row's own id; it has 64 bits all the same.
Number = BigInteger().with_variant(Integer(), "sqlite")


def _columns_of(record: type[records.Record]) -> list[Column[Any]]:
    columns = []
    for field in msgspec.structs.fields(record):
        kind: Any = Text
        if field.type in (int, int | None):
            kind = Number
        elif field.type is bool:
            kind = Boolean
        nullable = type(None) in getattr(field.type, "__args__", ())
        columns.append(Column(field.name, kind, nullable=nullable, autoincrement=False))
    return columns


def _where(condition: str) -> dict[str, Any]:
    return {"sqlite_where": text(condition), "postgresql_where": text(condition)}


def _table(name: str, record: type[records.Record], key: list[str], *indexes: Index) -> Table:
    return Table(name, metadata, *_columns_of(record), PrimaryKeyConstraint(*key), *indexes)


orders = _table(
    "orders",
    records.Order,
    ["id"],
    Index("orders_by_user", "user_id", "id"),
    Index("orders_by_user_and_market", "user_id", "market", "id"),
    Index("orders_open", "id", **_where("status = 'open'")),
    Index(
        "orders_by_client_id", "user_id", "client_order_id", **_where("client_order_id IS NOT NULL")
    ),
)
trades = _table(
    "trades",
    records.Trade,
    ["id"],
    Index("trades_by_market", "market", "id"),
    Index("trades_by_maker", "maker_user_id", "id"),
    Index("trades_by_taker", "taker_user_id", "id"),
    Index("trades_by_maker_and_market", "maker_user_id", "market", "id"),
    Index("trades_by_taker_and_market", "taker_user_id", "market", "id"),
    Index("trades_by_maker_order", "maker_order_id"),
    Index("trades_by_taker_order", "taker_order_id"),
)
movements = _table(
    "movements", records.Movement, ["id"], Index("movements_by_user", "user_id", "id")
)
balances = _table("balances", records.Balance, ["user_id"])
positions = _table(
    "positions",
    records.Position,
    ["user_id", "market"],
    Index("positions_unsettled", "market", **_where("NOT settled")),
)
markets = _table("markets", records.Market, ["id"], Index("markets_by_number", "number"))
market_stats = _table("market_stats", records.Stats, ["market"])

operator_actions = Table(
    "operator_actions",
    metadata,
    *_columns_of(records.OperatorAction),
    Column("id", Number, primary_key=True),
    Index("operator_actions_by_time", "time_ms", "id"),
)

# How far each writing step has got in the journal, with the exchange's totals at that entry.
cursors = Table(
    "cursors",
    metadata,
    Column("step", Text, primary_key=True),
    Column("history", Text),
    Column("seq", Number, nullable=False),
    *_columns_of(records.Totals),
)

candles = Table(
    "candles",
    metadata,
    Column("market", Text, primary_key=True),
    Column("length_ms", Number, primary_key=True),
    Column("start_ms", Number, primary_key=True),
    *(Column(name, Number, nullable=False) for name in ("open", "high", "low", "close", "volume")),
)

market_words = Table(
    "market_words",
    metadata,
    Column("market", Text, primary_key=True),
    Column("words", Text, nullable=False),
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
