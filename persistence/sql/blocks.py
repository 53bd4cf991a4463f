"""Summaries of each finished block of ids, which find a period or a past balance without a scan.

An index on time would cost every insert, and time alone cannot be trusted to rise with the ids,
since a wrong clock can be put right.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, Connection, Select, case, func, literal, select

from engine.records import FEE_ACCOUNT, Totals
from persistence.sql import bulk, tables

BLOCK = 8192
PAST_ALL_IDS = 2**63 - 1
# SQLite refuses a sum that passes 64 bits on its way, so each amount is added up in two halves.
_HALF = 2**32


class Source(NamedTuple):
    ids: Column[int]
    times: Column[int]

    @property
    def name(self) -> str:
        return str(self.ids.table.name)


ORDERS = Source(tables.orders.c.id, tables.orders.c.created_ms)
TRADES = Source(tables.trades.c.id, tables.trades.c.time_ms)
MOVEMENTS = Source(tables.movements.c.id, tables.movements.c.time_ms)
POSTINGS = TRADES, MOVEMENTS


def ends_one(old: Totals, new: Totals) -> bool:
    ids = (old.last_order_id, new.last_order_id), (old.last_posting_id, new.last_posting_id)
    return any(before // BLOCK != after // BLOCK for before, after in ids)


def summarize(connection: Connection, saved: Totals) -> None:
    """Take in the blocks that are finished, once SQL has every row up to these totals."""
    _add_times(connection, ORDERS, saved.last_order_id // BLOCK)
    end = saved.last_posting_id // BLOCK
    blocks = {block for source in POSTINGS for block in _add_times(connection, source, end)}
    for block in sorted(blocks):
        moved = _cash_moved(connection, None, block * BLOCK, (block + 1) * BLOCK)
        rows = [(user_id, block, amount) for user_id, amount in moved.items()]
        bulk.insert_tuples(connection, tables.block_cash, tables.block_cash.c.keys(), rows)


def first_id_from(connection: Connection, source: Source, time_ms: int) -> int:
    """The lowest id of a row that is not before this time."""
    times = tables.block_times.c
    reaching = select(func.min(times.block)).filter_by(source=source.name)
    block = connection.scalar(reaching.where(times.latest_ms >= time_ms))
    start = BLOCK * (_next_block(connection, source) if block is None else block)
    rows = select(source.ids).where(source.ids >= start, source.times >= time_ms)
    return connection.scalar(rows.order_by(source.ids).limit(1)) or PAST_ALL_IDS


def last_id_before(connection: Connection, source: Source, time_ms: int) -> int:
    """The highest id of a row that is before this time, or 0."""
    times = tables.block_times.c
    rows = select(source.ids).where(source.times < time_ms).order_by(source.ids.desc()).limit(1)
    if newest := connection.scalar(
        rows.where(source.ids >= BLOCK * _next_block(connection, source))
    ):
        return newest
    reaching = select(func.max(times.block)).filter_by(source=source.name)
    block = connection.scalar(reaching.where(times.earliest_ms < time_ms))
    if block is None:
        return 0
    return connection.scalar(rows.where(source.ids < (block + 1) * BLOCK)) or 0


def cash_before(connection: Connection, user_ids: Collection[str], end: int) -> Counter[str]:
    """What the postings below this id leave in each account. SQL must have them all."""
    block, stored = end // BLOCK, tables.block_cash.c
    block = min(block, max(_next_block(connection, source) for source in POSTINGS))
    finished = select(stored.user_id).where(stored.user_id.in_(user_ids), stored.block < block)
    cash = _cash_moved(connection, user_ids, block * BLOCK, end)
    cash.update(_sums(connection, finished.group_by(stored.user_id), stored.amount))
    return cash


def cash_at(
    connection: Connection, user_ids: Collection[str], time_ms: int, end: int
) -> Counter[str]:
    """What the postings that are before this time, and below this id, leave in each account."""
    first_later = min(end, *(first_id_from(connection, source, time_ms) for source in POSTINGS))
    last_earlier = max(last_id_before(connection, source, time_ms) for source in POSTINGS)
    cash = cash_before(connection, user_ids, first_later)
    if last_earlier > first_later:  # Only where the clock has been turned back.
        end = min(end, last_earlier + 1)
        cash.update(_cash_moved(connection, user_ids, first_later, end, time_ms))
    return cash


def _next_block(connection: Connection, source: Source) -> int:
    last = select(func.max(tables.block_times.c.block)).filter_by(source=source.name)
    block = connection.scalar(last)
    return 0 if block is None else block + 1


def _add_times(connection: Connection, source: Source, end: int) -> list[int]:
    """Returns the blocks that it added. One with no rows gets none: a repair skips billions."""
    start, block = _next_block(connection, source), source.ids.op("/")(literal(BLOCK))
    spans = select(block.label("block"), func.min(source.times), func.max(source.times))
    spans = spans.where(source.ids >= start * BLOCK, source.ids < end * BLOCK).group_by("block")
    rows = [(source.name, *span) for span in connection.execute(spans)]
    if rows:
        bulk.insert_tuples(connection, tables.block_times, tables.block_times.c.keys(), rows)
    return [row[1] for row in rows]


def _cash_moved(
    connection: Connection,
    user_ids: Collection[str] | None,
    start: int,
    end: int,
    before_ms: int | None = None,
) -> Counter[str]:
    moved: Counter[str] = Counter()
    for source, account, amount in _amounts():
        rows = select(account).where(source.ids >= start, source.ids < end)
        if before_ms is not None:
            rows = rows.where(source.times < before_ms)
        if isinstance(account, Column):
            rows = rows.group_by(account)
            rows = rows if user_ids is None else rows.where(account.in_(user_ids))
        elif user_ids is not None and FEE_ACCOUNT not in user_ids:
            continue
        moved.update(_sums(connection, rows, amount))
    return moved


def _amounts() -> Iterator[tuple[Source, ColumnElement[str], ColumnElement[int]]]:
    """Each way in which a posting changes an account's cash."""
    trades, movements = tables.trades.c, tables.movements.c

    def proceeds(role: str) -> ColumnElement[int]:
        value = trades[f"{role}_price"] * trades.quantity
        return case((trades[f"{role}_action"] == "sell", value), else_=-value)

    yield MOVEMENTS, movements.user_id, movements.amount
    yield TRADES, trades.maker_user_id, proceeds("maker")
    yield TRADES, trades.taker_user_id, proceeds("taker") - trades.fee
    yield TRADES, literal(FEE_ACCOUNT), trades.fee


def _sums(connection: Connection, rows: Select[Any], amount: ColumnElement[int]) -> dict[str, int]:
    halves = (func.sum(amount.self_group().op(sign)(literal(_HALF))) for sign in "/%")
    return {
        account: int(high or 0) * _HALF + int(low or 0)
        for account, high, low in connection.execute(rows.add_columns(*halves))
    }
