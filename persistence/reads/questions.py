"""Lone markets and events in one list, as people browse them, and the tags that they have."""

from collections import Counter
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, func, select

from engine.public import listings, replies
from engine.records import MarketStatus
from persistence.reads import market_data
from persistence.reads.paging import Page, Window
from persistence.sql import tables
from persistence.sql.projections import candles

Sort = Literal["newest", "activity", "closing"]

MOST_TAGS = 100
_MINUTE_MS = candles.LENGTHS_MS["1m"]
# A cursor is one integer: a minute, with the question's number below it to break ties.
_NUMBERS = 2**30
_NEVER_MS = 2**32 * _MINUTE_MS

_markets, _events = tables.markets, tables.events
_with_events = _markets.outerjoin(_events, _markets.c.event == _events.c.id)
_number = func.coalesce(_events.c.number, _markets.c.number)


class Question(replies.Payload):
    """One of the two is null."""

    market: listings.Market | None
    event: listings.Event | None


class Tag(replies.Payload):
    tag: str
    questions: int


def questions(
    connection: Connection, window: Window, sort: Sort = "newest", **filters: Any
) -> Page[Question]:
    """An event is listed if any of its markets passes the filters."""
    passing = market_data.filtered(select(_number).select_from(_with_events), **filters)
    key = _number + (_time_ms(sort) // _MINUTE_MS) * _NUMBERS
    each = select(_number.label("number"), key.label("key")).select_from(_with_events)
    keyed = each.where(_number.in_(passing.correlate(None))).subquery()
    ranks = select(keyed.c.number, func.max(keyed.c.key).label("key"))
    ranked = ranks.group_by(keyed.c.number).subquery()
    window = window._replace(order="oldest" if sort == "closing" else "newest")
    rows = connection.execute(window.of(select(ranked), ranked.c.key)).all()
    found = _numbered(connection, [row.number for row in rows])
    return window.page(rows, lambda row: row.key, lambda row: found[row.number])


def _time_ms(sort: Sort) -> ColumnElement[int]:
    if sort == "closing":
        return func.coalesce(_markets.c.closes_ms, _NEVER_MS)
    if sort == "newest":
        return _markets.c.created_ms
    bars = candles.table.c
    traded = select(func.max(bars.start_ms)).where(
        bars.market == _markets.c.id, bars.length_ms == _MINUTE_MS
    )
    return func.coalesce(traded.scalar_subquery(), _markets.c.created_ms)


def _numbered(connection: Connection, numbers: list[int]) -> dict[int, Question]:
    lone = select(_markets).where(_markets.c.number.in_(numbers), _markets.c.event.is_(None))
    events = select(_events).where(_events.c.number.in_(numbers))
    return {
        row.number: Question(listings.market(row, stats), None)
        for row, stats in market_data.with_stats(connection, lone)
    } | {
        number: Question(None, event)
        for number, event in market_data.with_outcomes(connection, events)
    }


def tags(connection: Connection, status: MarketStatus | None = None) -> list[Tag]:
    """Tags that differ only in letter case are one, spelt as on the oldest question."""
    firsts = select(_markets.c.tags).select_from(_with_events).where(_markets.c.number == _number)
    tagged = market_data.filtered(firsts, status).where(_markets.c.tags != "")
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for joined in connection.scalars(tagged.order_by(_markets.c.number)):
        counts.update({spellings.setdefault(tag.casefold(), tag) for tag in joined.split(",")})
    commonest = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0].casefold()))
    return [Tag(*pair) for pair in commonest[:MOST_TAGS]]
