"""Proposals as they stand. The market that names one is the only record of its acceptance."""

from datetime import datetime
from operator import attrgetter
from typing import Any, Literal

import msgspec
from sqlalchemy import Connection, case, select

from engine.errors import Refusal
from engine.public.replies import Payload, moment, moment_or_none
from persistence.reads.paging import Page, Window
from persistence.sql.tables import markets, proposals, users

Status = Literal["open", "accepted", "declined"]


class Question(msgspec.Struct):
    title: str
    description: str = ""
    resolution_source: str = ""
    tags: str = ""
    closes_ms: int | None = None
    outcomes: list[str] = []


class Proposal(Payload):
    proposal_id: str
    user_id: str
    name: str
    status: Status
    title: str
    description: str
    resolution_source: str
    tags: list[str]
    closes_at: datetime | None
    outcomes: list[str]
    created_at: datetime
    reason: str | None  # Why it was declined.
    market: str | None
    event: str | None


_MADE = select(markets).where(markets.c.proposal == proposals.c.id).limit(1)
_STATUS = case(
    (_MADE.exists(), "accepted"),
    (proposals.c.declined_because.is_not(None), "declined"),
    else_="open",
)
_SELECT = select(
    proposals,
    _STATUS.label("status"),
    users.c.name,
    *(_MADE.with_only_columns(markets.c[name]).label(f"made_{name}") for name in ("id", "event")),
).outerjoin(users, users.c.id == proposals.c.user_id)
_SELECT = _SELECT.where(proposals.c.question.is_not(None))


def page(
    connection: Connection, window: Window, author: str | None, status: Status | None
) -> Page[Proposal]:
    query = _SELECT.where(proposals.c.user_id == author) if author else _SELECT
    query = query.where(_STATUS.in_([status])) if status else query
    rows = connection.execute(window.of(query, proposals.c.number))
    return window.page(rows, attrgetter("number"), lambda row: _read(row)[0])


def find(connection: Connection, proposal_id: str) -> Proposal:
    return with_question(connection, proposal_id)[0]


def with_question(connection: Connection, proposal_id: str) -> tuple[Proposal, Question]:
    row = connection.execute(_SELECT.where(proposals.c.id == proposal_id)).first()
    if row is None:
        raise Refusal("NOT_FOUND", "there is no proposal with this id")
    return _read(row)


def count_open(connection: Connection, author: str) -> int:
    theirs = _SELECT.where(proposals.c.user_id == author, _STATUS.in_(["open"]))
    return len(connection.execute(theirs).all())


def _read(row: Any) -> tuple[Proposal, Question]:
    question = msgspec.json.decode(row.question, type=Question)
    proposal = Proposal(
        proposal_id=row.id,
        user_id=row.user_id,
        name=row.name or "",
        status=row.status,
        title=question.title,
        description=question.description,
        resolution_source=question.resolution_source,
        tags=question.tags.split(",") if question.tags else [],
        closes_at=moment_or_none(question.closes_ms),
        outcomes=question.outcomes,
        created_at=moment(row.created_ms),
        reason=row.declined_because if row.status == "declined" else None,
        market=None if row.made_event else row.made_id,
        event=row.made_event,
    )
    return proposal, question
