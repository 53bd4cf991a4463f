"""Talking about a market or an event."""

from datetime import datetime
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection, and_, select

from app.http.routing import Call, Paged, Routes
from app.routes import posting
from engine.public.replies import Payload, moment
from persistence.accounts import users
from persistence.reads import market_data
from persistence.reads.paging import Page, Window
from persistence.sql.tables import comments, markets
from tasks.messages.fields import Text, Token
from tasks.messages.parsing import Schema
from tasks.messages.questions import ForEvent
from tasks.messages.schemas import ForMarket

MAX_LENGTH = 2000

routes = Routes("Comments")


class Comment(Payload):
    comment_id: str
    market: str | None
    event: str | None
    user_id: str
    name: str
    text: str
    created_at: datetime


class NewComment(posting.Post):
    text = Text(MAX_LENGTH, shortest=1, lines=True, required=True)


class OnMarket(NewComment, ForMarket):
    pass


class OnEvent(NewComment, ForEvent):
    pass


@routes.add("POST /v1/markets/{market}/comments", "user", Comment, OnMarket, status=201)
@routes.add("POST /v1/events/{event}/comments", "user", Comment, OnEvent, status=201)
async def comment(
    call: Call, text: str, market: str | None = None, event: str | None = None, **post: Any
) -> Comment:
    """Add a comment."""
    await call.read_fresh(lambda sql: market_data.require_question(sql, market, event))
    values = {"market": market, "event": event, "text": text}

    def show(edit: users.Edit, row: Any, _is_new: bool) -> Comment:
        return _show(call, row, users.names_of(edit.connection, [row.user_id])[row.user_id])

    return await posting.add(call, comments, values, show, **post)


class OfMarket(Paged, ForMarket):
    pass


class OfEvent(Paged, ForEvent):
    pass


@routes.add("GET /v1/markets/{market}/comments", "public", Page[Comment], OfMarket)
@routes.add("GET /v1/events/{event}/comments", "public", Page[Comment], OfEvent)
async def list_comments(
    call: Call, window: Window, market: str | None = None, event: str | None = None
) -> Page[Comment]:
    """Comments, newest first. An event's include those on its outcomes."""

    def read(sql: Connection) -> Page[Comment]:
        market_data.require_question(sql, market, event)
        is_about = and_(comments.c.market == market, comments.c.event == event)
        if event:
            is_about |= comments.c.market.in_(select(markets.c.id).filter_by(event=event))
        query = select(comments).where(is_about, comments.c.text.is_not(None))
        rows = sql.execute(window.of(query, comments.c.number)).all()
        names = users.names_of(sql, (row.user_id for row in rows))
        return window.page(rows, attrgetter("number"), lambda r: _show(call, r, names[r.user_id]))

    return await call.read_fresh(read)


class OneComment(Schema):
    comment_id = Token(required=True)


@routes.add("DELETE /v1/comments/{commentId}", "user", dict, OneComment)
async def remove_comment(call: Call, comment_id: str) -> dict[str, str]:
    """Remove your comment, or as an operator anyone's."""
    return await posting.remove(call, comments, comment_id)


def _show(call: Call, row: Any, name: str) -> Comment:
    author = call.shown_id(row.user_id)
    return Comment(row.id, row.market, row.event, author, name, row.text, moment(row.created_ms))
