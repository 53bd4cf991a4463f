"""Markets: what anyone can see of them, and how an operator runs them."""

from typing import Any, get_args

from app.http.routing import Call, Paged, Routes
from engine.public import replies
from engine.public.listings import Market, Revision
from engine.records import MarketStatus
from persistence.reads import market_data
from persistence.reads.paging import Page
from persistence.sql.projections import candles
from tasks.messages.fields import Choice, MarketId, Text
from tasks.messages.schemas import ForMarket

routes = Routes("Markets")


class QuestionFilter(Paged):
    status = Choice(get_args(MarketStatus))
    q = Text(100, about="Words that the id, title, description or tags must hold.")
    tag = Text(100, about="Only those with this tag, in any letter case.")


class MarketFilter(QuestionFilter):
    event = MarketId(about="Only this event's.")


@routes.add("GET /v1/markets", "public", Page[Market], MarketFilter)
async def list_markets(call: Call, **filters: Any) -> Page[Market]:
    """Markets, newest first."""
    return await call.read_fresh(lambda sql: market_data.markets(sql, **filters))


routes.message("GET /v1/markets/{market}", "GET_MARKET", "One market, with its statistics.")
routes.message(
    "GET /v1/markets/{market}/depth",
    "GET_DEPTH",
    "The order book in YES prices, best first.",
)


class OfMarket(Paged, ForMarket):
    pass


@routes.add("GET /v1/markets/{market}/trades", "public", Page[replies.Trade], OfMarket)
async def list_trades(call: Call, **filters: Any) -> Page[replies.Trade]:
    """A market's trades in YES prices, newest first."""
    return await call.read_fresh(lambda sql: market_data.trades(sql, **filters))


@routes.add("GET /v1/markets/{market}/revisions", "public", Page[Revision], OfMarket)
async def list_revisions(call: Call, **filters: Any) -> Page[Revision]:
    """The market as it stood before each edit since its first trade, newest first."""
    return await call.read_fresh(lambda sql: market_data.revisions(sql, **filters))


class CandleFilter(OfMarket):
    interval = Choice(candles.LENGTHS_MS, about="1m unless given.")


@routes.add("GET /v1/markets/{market}/candles", "public", Page[market_data.Candle], CandleFilter)
async def list_candles(call: Call, **filters: Any) -> Page[market_data.Candle]:
    """A market's candles in YES prices, newest first. A period with no trade has none."""
    return await call.read_fresh(lambda sql: market_data.price_candles(sql, **filters))


routes.message("POST /v1/markets", "CREATE_MARKET", "Create a market.", 201)
routes.message("PATCH /v1/markets/{market}", "EDIT_MARKET", "Edit its text or times.")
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
