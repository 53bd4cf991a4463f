"""Events: markets of which exactly one will win, and which are run as one."""

from typing import Any

from app.http.routing import Call, Paged, Routes
from app.routes.markets import QuestionFilter
from engine.public.listings import Event, Revision
from persistence.reads import market_data
from persistence.reads.paging import Page
from tasks.messages.questions import ForEvent

routes = Routes("Events")


@routes.add("GET /v1/events", "public", Page[Event], QuestionFilter)
async def list_events(call: Call, **filters: Any) -> Page[Event]:
    """Events with their markets, newest first."""
    return await call.read_fresh(lambda sql: market_data.events(sql, **filters))


routes.message("GET /v1/events/{event}", "GET_EVENT", "One event, with its markets.")


class OfEvent(Paged, ForEvent):
    pass


@routes.add("GET /v1/events/{event}/revisions", "public", Page[Revision], OfEvent)
async def list_revisions(call: Call, **filters: Any) -> Page[Revision]:
    """The event as it stood before each edit since its first trade, newest first."""
    return await call.read_fresh(lambda sql: market_data.revisions(sql, **filters))


routes.message(
    "POST /v1/events/{event}/convert",
    "CONVERT",
    "Give up NO in some outcomes, for cash and YES in each of the others.",
    201,
)
routes.message("POST /v1/events", "CREATE_EVENT", "Create an event and all its markets.", 201)
routes.message("PATCH /v1/events/{event}", "EDIT_EVENT", "Edit its text or times.")
routes.message("POST /v1/events/{event}/pause", "PAUSE_EVENT", "Pause trading; cancels still work.")
routes.message("POST /v1/events/{event}/resume", "RESUME_EVENT", "Resume it, or reopen it.")
routes.message("POST /v1/events/{event}/close", "CLOSE_EVENT", "Close it and cancel its orders.")
routes.message(
    "GET /v1/events/{event}/settlement-preview",
    "PREVIEW_EVENT_SETTLEMENT",
    "Who would be paid what, in order of user id.",
)
routes.message(
    "POST /v1/events/{event}/settle", "SETTLE_EVENT", "Pay out a closed event, now or at payAt."
)
routes.message(
    "GET /v1/events/{event}/correction-preview",
    "PREVIEW_EVENT_CORRECTION",
    "Who would gain and lose what by another result, in order of user id.",
)
routes.message("POST /v1/events/{event}/correct", "CORRECT_EVENT", "Change a settled result.")
routes.message(
    "POST /v1/events/{event}/subsidy", "SUBSIDIZE_EVENT", "Start a house, or deepen it.", 201
)
