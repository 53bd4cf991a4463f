"""Markets: what anyone can see of them, and how an operator runs them."""

from functools import partial
from typing import Any, get_args

from app.http.routing import Call, Paged, PagedPeriod, Period, Routes
from engine.errors import invalid
from engine.public import replies
from engine.public.listings import Market, Revision
from engine.records import MarketStatus
from engine.rules import queries
from persistence.reads import chances, market_data, past_books, questions
from persistence.reads.paging import Page
from persistence.sql.projections import candles
from tasks.messages import admission
from tasks.messages.fields import Choice, MarketId, Moment, Text, Whole
from tasks.messages.parsing import Schema
from tasks.messages.schemas import ForMarket, GetDepth, page_size

routes = Routes("Markets")


class StatusFilter(Schema):
    status = Choice(get_args(MarketStatus))


class QuestionFilter(Paged, StatusFilter):
    q = Text(100, about="Words that the id, title, description or tags must hold.")
    tag = Text(100, about="Only those with this tag, in any letter case.")


class MarketFilter(QuestionFilter):
    event = MarketId(about="Only this event's.")


@routes.add("GET /v1/markets", "public", Page[Market], MarketFilter)
async def list_markets(call: Call, **filters: Any) -> Page[Market]:
    """Markets, newest first."""
    return await call.read_fresh(lambda sql: market_data.markets(sql, **filters))


class SortedQuestions(QuestionFilter):
    sort = Choice(
        get_args(questions.Sort),
        about="newest unless given. activity goes by the minute of the latest trade, or else of "
        "creation, and closing puts the soonest first. One that moves between pages can be missed.",
    )


@routes.add("GET /v1/questions", "public", Page[questions.Question], SortedQuestions)
async def list_questions(call: Call, **filters: Any) -> Page[questions.Question]:
    """Events, and the markets that are in none, in one list."""
    return await call.read_fresh(lambda sql: questions.questions(sql, **filters))


@routes.add("GET /v1/tags", "public", list[questions.Tag], StatusFilter)
async def list_tags(call: Call, **filters: Any) -> list[questions.Tag]:
    """The 100 commonest tags, with how many questions have each."""
    return await call.read_fresh(lambda sql: questions.tags(sql, **filters))


routes.message("GET /v1/markets/{market}", "GET_MARKET", "One market, with its statistics.")


class DepthQuery(GetDepth):
    at_ms = Moment(data_key="at", about="The book as it stood then.")
    seq = Whole(0, 2**63 - 1, about="The book after this message of its stream.")

    def check(self, fields: dict[str, Any]) -> None:
        if "at_ms" in fields and "seq" in fields:
            raise invalid("at", "and seq each name a book; give only one")


@routes.add(
    "GET /v1/markets/{market}/depth", "public", past_books.Depth, DepthQuery, message="GET_DEPTH"
)
async def get_depth(call: Call, **fields: Any) -> object:
    """The order book in YES prices, best first: as it is, or as it was."""
    if "at_ms" in fields or "seq" in fields:
        return await call.desk.if_room(call.read_fresh, partial(past_books.depth, **fields))
    reader = admission.reader_of(call.caller_or_none, call.address)
    return await call.ask(queries.GetDepth(**fields, reader=reader))


class DepthChanges(Period, ForMarket):
    limit = page_size()
    cursor = Whole(0, 2**63 - 1, about="The `next` of the page before.")


@routes.add(
    "GET /v1/markets/{market}/depth-changes", "public", Page[past_books.DepthChange], DepthChanges
)
async def list_depth_changes(call: Call, **filters: Any) -> Page[past_books.DepthChange]:
    """The book as a period began, then its depth stream's messages, oldest first."""
    return await call.read_fresh(lambda sql: past_books.changes(sql, **filters))


class OfMarket(Paged, ForMarket):
    pass


class PastOfMarket(PagedPeriod, ForMarket):
    pass


@routes.add("GET /v1/markets/{market}/trades", "public", Page[replies.Trade], PastOfMarket)
async def list_trades(call: Call, **filters: Any) -> Page[replies.Trade]:
    """A market's trades in YES prices, newest first."""
    return await call.read_fresh(lambda sql: market_data.trades(sql, **filters))


@routes.add("GET /v1/markets/{market}/revisions", "public", Page[Revision], OfMarket)
async def list_revisions(call: Call, **filters: Any) -> Page[Revision]:
    """The market as it stood before each edit since its first trade, newest first."""
    return await call.read_fresh(lambda sql: market_data.revisions(sql, **filters))


class CandleFilter(PastOfMarket):
    interval = Choice(candles.LENGTHS_MS, about="1m unless given.")


@routes.add("GET /v1/markets/{market}/candles", "public", Page[market_data.Candle], CandleFilter)
async def list_candles(call: Call, **filters: Any) -> Page[market_data.Candle]:
    """A market's candles in YES prices, newest first. A period with no trade has none."""
    return await call.read_fresh(lambda sql: market_data.price_candles(sql, **filters))


class ChanceFilter(PastOfMarket):
    interval = Choice(candles.LENGTHS_MS, about="Only the last of each; every change unless given.")


@routes.add("GET /v1/markets/{market}/chances", "public", Page[chances.Chance], ChanceFilter)
async def list_chances(call: Call, **filters: Any) -> Page[chances.Chance]:
    """A market's chance over time, newest first, even where it moved with no trade."""
    return await call.read_fresh(lambda sql: chances.over_time(sql, **filters))


routes.message("POST /v1/markets", "CREATE_MARKET", "Create a market.", 201)
routes.message("PATCH /v1/markets/{market}", "EDIT_MARKET", "Edit its text, times or limit.")
routes.message(
    "POST /v1/markets/{market}/pause", "PAUSE_MARKET", "Pause trading; cancels still work."
)
routes.message(
    "POST /v1/markets/{market}/resume",
    "RESUME_MARKET",
    "Resume a paused market, or reopen a closed one. A closing time that has passed is dropped.",
)
routes.message("POST /v1/markets/{market}/close", "CLOSE_MARKET", "Close it and cancel its orders.")
routes.message(
    "GET /v1/markets/{market}/settlement-preview",
    "PREVIEW_SETTLEMENT",
    "Who would be paid what, in order of user id.",
)
routes.message(
    "POST /v1/markets/{market}/settle",
    "SETTLE_MARKET",
    "Pay out a closed market, now or at payAt.",
)
routes.message(
    "GET /v1/markets/{market}/correction-preview",
    "PREVIEW_CORRECTION",
    "Who would gain and lose what by another result, in order of user id.",
)
routes.message("POST /v1/markets/{market}/correct", "CORRECT_MARKET", "Change a settled result.")
routes.message(
    "POST /v1/markets/{market}/subsidy", "SUBSIDIZE_MARKET", "Start a house, or deepen it.", 201
)
