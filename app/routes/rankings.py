"""Who has done best, and how good the markets' forecasts were."""

from typing import Any

from app.http.routing import Call, Paged, Routes
from engine.errors import invalid
from persistence.reads import calibration, leaderboard
from persistence.reads.leaderboard import Leaderboard
from persistence.reads.paging import Window
from persistence.sql.projections.standings import Board
from tasks.messages import admission
from tasks.messages.fields import Choice, Moment, Text
from tasks.messages.parsing import Schema

routes = Routes("Rankings")


class ByTag(Schema):
    tag = Text(100, about="Only markets with this tag, in any letter case.")


class BoardFilter(Paged, ByTag):
    by = Choice(("profit", "settledProfit"), about="What to rank by; profit unless given.")
    from_ms = Moment(data_key="from", about="Only markets that settled at or after this.")
    to_ms = Moment(data_key="to", about="Only markets that settled before this.")

    def check(self, fields: dict[str, Any]) -> None:
        if "to_ms" in fields and fields["to_ms"] <= fields.get("from_ms", 0):
            raise invalid("to", "must be after from")


@routes.add("GET /v1/leaderboard", "public", Leaderboard, BoardFilter)
async def read_leaderboard(call: Call, window: Window, **filters: Any) -> Leaderboard:
    """Those who have traded, best first. Only for operators, unless ODDSMITH_LEADERBOARD is on."""
    desk, board = call.desk, Board(**filters)
    if not desk.settings.leaderboard:
        admission.require(call.caller_or_none, "operator")
    page = await desk.pools.reads.run(leaderboard.stored_page, desk.store, board, window)
    if page is None:
        now_ms = desk.store.clock.now_ms()
        await desk.freshness.sql_has_caught_up()
        page = await desk.pools.boards.run(leaderboard.new_page, desk.store, board, window, now_ms)
    for place in page.items:
        place.user_id = call.shown_id(place.user_id)
    return page


@routes.add("GET /v1/calibration", "public", calibration.Calibration, ByTag)
async def read_calibration(call: Call, tag: str | None = None) -> calibration.Calibration:
    """The Brier score of settled markets' chances, and a table of forecast against outcome."""
    return await call.read_fresh(lambda sql: calibration.report(sql, tag))
