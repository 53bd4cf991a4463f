"""What has happened to markets that a webhook may want to hear."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from sqlalchemy import Connection, exists, select

from engine.book import whole_chance
from engine.money import RATE_UNIT
from engine.public import listings
from engine.records import Market, Stats
from persistence.reads import market_data
from persistence.sql import bulk, tables
from persistence.sql.tables import announced, markets
from persistence.webhooks import outbox
from persistence.webhooks.outbox import Notice, Topic

CLOSING_SOON_MS = 3_600_000
LEAST_MOVE = RATE_UNIT // 10


def queue_from(connection: Connection, entries: list[Any]) -> None:
    """For journal entries that are about to be saved, while SQL still has the rows before them."""
    if not outbox.has_webhooks(connection):
        return
    ids = {row.market for entry in entries for row in entry.forecasts}
    ids |= {row.id for entry in entries for row in entry.markets}
    before = {market.id: (market, stats) for market, stats in _saved(connection, ids)}
    latest = dict(before)
    notices: list[Notice] = []
    for entry in entries:
        stats = {row.market: row for row in entry.stats}
        speakers = _speakers(entry.markets)
        for market in entry.markets:
            old = latest[market.id][0] if market.id in latest else None
            for topic in _topics(old, market):
                shown = listings.market(market, stats[market.id])
                notices.append(Notice(topic, entry.totals.time_ms, shown, market.id in speakers))
            before.setdefault(market.id, (market, stats[market.id]))
            latest[market.id] = market, stats[market.id]
        latest |= {name: (latest[name][0], row) for name, row in stats.items() if name in latest}
    notices += _moves(connection, before, latest, entries[-1].totals.time_ms)
    outbox.queue(connection, notices)


def closing_soon(connection: Connection, now_ms: int) -> list[tuple[Market, Stats]]:
    """The markets that will close within the hour, and whose closing time has not been told."""
    told = exists().where(
        announced.c.market == markets.c.id, announced.c.closes_ms == markets.c.closes_ms
    )
    query = select(markets).where(
        markets.c.closes_ms.between(now_ms, now_ms + CLOSING_SOON_MS),
        markets.c.status.in_(("open", "paused")),
        ~told,
    )
    return market_data.with_stats(connection, query.order_by(markets.c.number))


def queue_closing_soon(connection: Connection, now_ms: int) -> None:
    tables.take_turn(connection)
    closing = closing_soon(connection, now_ms)
    speakers = _speakers([market for market, _ in closing])
    for market, stats in closing:
        _remember(connection, market.id, closes_ms=market.closes_ms)
        shown = listings.market(market, stats)
        outbox.queue(
            connection, [Notice("market.closing_soon", now_ms, shown, market.id in speakers)]
        )


def _saved(connection: Connection, ids: set[str]) -> Iterator[tuple[Market, Stats]]:
    for some in _in_pages(ids):
        yield from market_data.with_stats(connection, select(markets).where(markets.c.id.in_(some)))


def _in_pages(ids: Iterable[str]) -> Iterator[list[str]]:
    """A query can take only so many values."""
    listed = sorted(ids)
    return (listed[start : start + 1000] for start in range(0, len(listed), 1000))


def _topics(old: Market | None, new: Market) -> Iterator[Topic]:
    had = old.status if old else None
    if old is None:
        yield "market.created"
    if new.status in ("closed", "settled") and had not in ("closed", "settled"):
        yield "market.closed"
    if new.status == "settled" and had != "settled":
        yield "market.settled"
    if new.corrections != (old.corrections if old else "[]"):
        yield "market.corrected"


def _speakers(changed: list[Market]) -> set[str]:
    """Each lone market, and for each event the market that pays most, or else its first."""
    speakers = {}
    for market in sorted(changed, key=lambda market: (market.yes_value or 0, -market.number)):
        speakers[market.event, None if market.event else market.id] = market.id
    return set(speakers.values())


def _moves(
    connection: Connection,
    before: dict[str, tuple[Market, Stats]],
    latest: dict[str, tuple[Market, Stats]],
    time_ms: int,
) -> Iterator[Notice]:
    """A move counts from the chance that was last told, so that a slow drift is news too."""
    last_told: dict[str, int | None] = {}
    for some in _in_pages(latest):
        query = select(announced.c.market, announced.c.chance).where(announced.c.market.in_(some))
        last_told.update(connection.execute(query).tuples().all())
    for name, (market, stats) in latest.items():
        if (chance := whole_chance(stats, market.payout)) is None or market.status != "open":
            continue
        told = last_told.get(name)
        base = next(
            c for c in (told, whole_chance(before[name][1], market.payout), chance) if c is not None
        )
        if abs(chance - base) >= LEAST_MOVE:
            data = msgspec.to_builtins(listings.market(market, stats))
            yield Notice("market.moved", time_ms, data | {"previousChance": base / RATE_UNIT})
            base = chance
        if base != told:
            _remember(connection, name, chance=base)


def _remember(connection: Connection, market: str, **values: int | None) -> None:
    changes = ", ".join(f"{name} = excluded.{name}" for name in values)
    conflict = f"ON CONFLICT (market) DO UPDATE SET {changes}"
    bulk.insert_tuples(
        connection, announced, ["market", *values], [(market, *values.values())], conflict
    )
