"""The public shapes of markets and events, and how records turn into them."""

from datetime import datetime
from typing import Any

import msgspec
from msgspec import UNSET, UnsetType
from msgspec.structs import asdict

from engine import records
from engine.book import Book, chance_of
from engine.money import RATE_UNIT, cash_text, price_number
from engine.public.replies import Payload, for_strangers, moment, moment_or_none, price_or_none
from engine.question import Question
from engine.records import MarketStatus, Outcome

_decode_corrections = msgspec.json.Decoder(list[records.Correction]).decode


class Result(Payload):
    outcome: Outcome | None
    yes_value: float | None
    refunded: bool
    note: str


class Pending(Result):
    pay_at: datetime


class Correction(Result):
    time: datetime
    previous: Result


class Listed(Payload, kw_only=True):
    """What markets and events both show."""

    title: str
    description: str
    resolution_source: str
    tags: list[str]
    revision: int
    status: MarketStatus
    payout: float
    tick: float
    fee_rate: float
    subsidy: str | None
    max_exposure: str | None
    paused_with_exchange: bool
    opens_at: datetime | None
    closes_at: datetime | None
    created_at: datetime
    settled_at: datetime | None
    refunded: bool
    note: str
    proposed_by: str | None
    proposer_name: str | None
    duplicate: bool | UnsetType = UNSET  # In the reply to a subsidy that was sent again.


class Market(Listed):
    market: str
    event: str | None
    event_title: str | None
    below: float | None
    outcome: Outcome | None
    yes_value: float | None
    pending: Pending | None
    corrections: list[Correction]
    chance: float | None
    best_bid: float | None
    best_ask: float | None
    last_price: float | None
    volume: int
    open_interest: int
    order_count: int
    trade_count: int


class Event(Listed):
    event: str
    winner: str | None
    markets: list[Market]


class Revision(Payload):
    revision: int
    replaced_at: datetime
    title: str
    event_title: str | None
    description: str
    resolution_source: str
    closes_at: datetime | None


def corrections_of(row: records.Market) -> list[records.Correction]:
    return _decode_corrections(row.corrections)


def result(row: records.Market | records.Correction) -> Result:
    is_refund = row.outcome == "void" and row.yes_value is None
    return Result(row.outcome, price_or_none(row.yes_value), is_refund, row.note)


def market_of(book: Book) -> Market:
    book.requote()
    return market(book.market, book.stats)


def event_of(question: Question) -> Event:
    assert question.event
    for book in question.books:
        book.requote()
    return event(question.event, [(book.market, book.stats) for book in question.books])


def market(row: records.Market, stats: records.Stats) -> Market:
    stated, is_settled = result(row), row.status == "settled"
    pending = None
    if row.pay_ms is not None:
        pending = Pending(**asdict(stated), pay_at=moment(row.pay_ms))
    replaced = corrections_of(row)
    results = [*map(result, replaced), stated]
    corrections = [
        Correction(**asdict(results[index + 1]), time=moment(old.time_ms), previous=results[index])
        for index, old in enumerate(replaced)
    ]
    return Market(
        market=row.id,
        event=row.event,
        event_title=row.event_title,
        below=None if row.below is None else float(row.below),
        outcome=stated.outcome if is_settled else None,
        yes_value=stated.yes_value if is_settled else None,
        pending=pending,
        corrections=corrections,
        chance=chance_of(stats, row.payout),
        best_bid=price_or_none(stats.best_bid),
        best_ask=price_or_none(stats.best_ask),
        last_price=price_or_none(stats.last_price),
        volume=stats.volume,
        open_interest=stats.open_interest,
        order_count=stats.order_count,
        trade_count=stats.trade_count,
        **_listed(row, row),
    )


def event(row: records.Event, rows: list[tuple[records.Market, records.Stats]]) -> Event:
    markets = [market(*each) for each in rows]
    winners = (each.market for each in markets if each.yes_value == each.payout)
    return Event(row.id, next(winners, None), markets, **_listed(row, rows[0][0]))


def revision(row: records.Revision) -> Revision:
    texts = row.title, row.event_title, row.description, row.resolution_source
    return Revision(row.revision, moment(row.replaced_ms), *texts, moment_or_none(row.closes_ms))


def _listed(text: records.Market | records.Event, terms: records.Market) -> dict[str, Any]:
    return {
        "title": text.title,
        "description": text.description,
        "resolution_source": text.resolution_source,
        "revision": text.revision,
        "tags": terms.tags.split(",") if terms.tags else [],
        "status": terms.status,
        "payout": price_number(terms.payout),
        "tick": price_number(terms.tick),
        "fee_rate": terms.fee_rate / RATE_UNIT,
        "subsidy": cash_text(terms.subsidy) if terms.subsidy else None,
        "max_exposure": cash_text(terms.max_exposure) if terms.max_exposure else None,
        "paused_with_exchange": terms.paused_with_exchange,
        "opens_at": moment_or_none(terms.opens_ms),
        "closes_at": moment_or_none(terms.closes_ms),
        "created_at": moment(terms.created_ms),
        "settled_at": moment_or_none(terms.settled_ms),
        "refunded": terms.status == "settled" and terms.yes_value is None,
        "note": terms.note,
        "proposed_by": terms.proposed_by and for_strangers(terms.proposed_by),
        "proposer_name": terms.proposer_name,
    }
