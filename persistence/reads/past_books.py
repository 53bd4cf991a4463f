"""A market's book as it once stood, and the messages that changed it."""

from collections.abc import Iterator
from datetime import datetime
from math import inf
from typing import Any, NamedTuple

import msgspec
from msgspec import UNSET, Struct, UnsetType
from sqlalchemy import ColumnElement, Connection, Select, select

from engine.errors import Refusal
from engine.public import replies
from engine.public.replies import PriceAndSize
from engine.records import Levels
from persistence.reads import market_data
from persistence.reads.paging import Page
from persistence.sql import tables

table = tables.past_books
LEVELS_PER_PAGE = 50_000  # A page of large messages ends early.


class Depth(replies.Depth):
    time: datetime | UnsetType = UNSET  # Of the message that left a past book.


class DepthChange(Struct, tag_field="e", tag="depth", omit_defaults=True, gc=False):
    b: list[PriceAndSize]
    a: list[PriceAndSize]
    seq: int
    T: int
    snapshot: bool = False


class _Message(NamedTuple):
    seq: int
    time_ms: int
    bids: Levels
    asks: Levels


_decode_messages = msgspec.json.Decoder(list[_Message]).decode
_decode_book = msgspec.json.Decoder(tuple[Levels, Levels]).decode


def depth(
    connection: Connection,
    market: str,
    at_ms: int | None = None,
    seq: int | None = None,
    levels: int | None = None,
) -> Depth:
    market_data.require_market(connection, market)
    if at_ms is not None:
        seq = _seq_at(connection, market, at_ms)
    book = None if seq is None else _book(connection, market, seq)
    if book is None:
        what = f"with seq {seq}" if at_ms is None else "that early"
        raise Refusal("NOT_FOUND", f"the record has no book of market {market} {what}")
    time = replies.moment(book.time_ms)
    return Depth(market, book.bids[:levels], book.asks[:levels], book.seq, time)


def changes(
    connection: Connection,
    market: str,
    from_ms: int = 0,
    to_ms: int | None = None,
    limit: int = 100,
    cursor: int | None = None,
) -> Page[DepthChange]:
    """A cursor is the `seq` of the last message shown."""
    market_data.require_market(connection, market)
    items: list[DepthChange] = []
    levels = 0
    # By number, since each message builds on the last, even one that a wrong clock misdated.
    last_seq = inf if to_ms is None else _seq_at(connection, market, to_ms - 1)
    for change in _changes(connection, market, from_ms, cursor):
        if last_seq is None or change.seq > last_seq:
            break
        if len(items) == limit or levels > LEVELS_PER_PAGE:
            return Page(items, str(items[-1].seq))
        items.append(change)
        levels += len(change.b) + len(change.a)
    return Page(items, None)


def _changes(
    connection: Connection, market: str, from_ms: int, seq: int | None
) -> Iterator[DepthChange]:
    if seq is None:
        seq = _seq_at(connection, market, from_ms - 1)
        if seq is not None and (book := _book(connection, market, seq)):
            yield DepthChange(book.bids, book.asks, seq, from_ms, snapshot=True)
        else:
            seq = None
    start = 0 if seq is None else _last_start(connection, market, table.c.first_seq <= seq) or 0
    for whole_book, message in _messages(connection, market, start):
        if seq is not None and message.seq == seq + 1:
            yield DepthChange(message.bids, message.asks, message.seq, message.time_ms)
        elif whole_book and (seq is None or message.seq > seq):
            yield DepthChange(*_decode_book(whole_book), message.seq, message.time_ms, True)
        else:
            continue
        seq = message.seq


def _rows(market: str, *columns: ColumnElement[Any]) -> Select[Any]:
    return select(*columns).where(table.c.market == market)


def _last_start(connection: Connection, market: str, *tests: ColumnElement[bool]) -> int | None:
    starts = _rows(market, table.c.first_seq).where(*tests).order_by(table.c.first_seq.desc())
    start: int | None = connection.scalar(starts.limit(1))
    return start


def _seq_at(connection: Connection, market: str, time_ms: int) -> int | None:
    rows = _rows(market, table.c.messages).where(table.c.first_ms <= time_ms)
    latest = rows.order_by(table.c.first_ms.desc(), table.c.first_seq.desc()).limit(1)
    messages = _decode_messages(connection.scalar(latest) or "[]")
    return max((each.seq for each in messages if each.time_ms <= time_ms), default=None)


def _book(connection: Connection, market: str, seq: int) -> _Message | None:
    """The message of this number, with the whole book that it left, best first."""
    is_whole = table.c.whole_book.is_not(None)
    start = _last_start(connection, market, is_whole, table.c.first_seq <= seq)
    if start is None:
        return None
    bids: dict[str, tuple[str, ...]] = {}
    asks: dict[str, tuple[str, ...]] = {}
    for whole_book, message in _messages(connection, market, start, table.c.first_seq <= seq):
        changed = _decode_book(whole_book) if whole_book else (message.bids, message.asks)
        for side, levels in zip((bids, asks), changed, strict=True):
            side.update({level[0]: level for level in levels})
        if message.seq == seq:
            return message._replace(bids=_rising(bids)[::-1], asks=_rising(asks))
    return None


def _rising(side: dict[str, tuple[str, ...]]) -> Levels:
    return [side[price] for price in sorted(side, key=float) if side[price][1] != "0"]


def _messages(
    connection: Connection, market: str, start: int, *tests: ColumnElement[bool]
) -> Iterator[tuple[str | None, _Message]]:
    """From the row that begins with `start` on, each with its whole book if that is stored."""
    rows = _rows(market, table.c.first_seq, table.c.whole_book, table.c.messages).where(*tests)
    rows, count = rows.order_by(table.c.first_seq), 4
    # A row may hold one message or a thousand, so the first reads are small.
    while page := connection.execute(rows.where(table.c.first_seq >= start).limit(count)).all():
        for row in page:
            for index, message in enumerate(_decode_messages(row.messages)):
                yield None if index else row.whole_book, message
        start, count = page[-1].first_seq + 1, min(count * 4, 256)
