"""The leaderboard, and how good the markets' forecasts were."""

from datetime import datetime
from itertools import pairwise
from operator import attrgetter

from oddsmith.client.base import BaseClient
from oddsmith.client.errors import Changed
from oddsmith.client.models import Calibration, Leaderboard, Place, RankedBy
from oddsmith.client.modes import call
from oddsmith.client.paging import FURTHER_PAGES
from oddsmith.client.request import Request

LEADERBOARD_TRIES = 5


class Rankings(BaseClient):
    @call
    async def leaderboard(
        self,
        *,
        tag: str | None = None,
        from_: datetime | None = None,
        to: datetime | None = None,
        by: RankedBy = "profit",
        limit: int | None = None,
    ) -> Leaderboard:
        """The best `limit` places, or all, with each user once.

        It starts again if ranks move between two pages. `as_of` is that of the oldest page.
        """
        filters = {"tag": tag, "from": from_, "to": to, "by": by, "limit": FURTHER_PAGES}
        request = Request("GET /v1/leaderboard", Leaderboard, filters)
        if limit and limit <= FURTHER_PAGES:
            return await self._send(request.having(limit=limit))
        earlier = None
        for _ in range(LEADERBOARD_TRIES):
            pages = [await self._send(request)]
            while cursor := pages[-1].next:
                pages.append(await self._send(request.having(cursor=cursor)))
            places = [place for page in pages for place in page.items]
            # Without a key, ids end at the @ and so may look repeated. Then two readings agree.
            if len(pages) == 1 or _fit_together(places, by) or places == earlier:
                return Leaderboard(places[: limit or None], None, min(page.as_of for page in pages))
            earlier = places
        raise Changed("ranks keep moving between pages; ask for the best 1,000, or try later")

    @call
    async def calibration(self, tag: str | None = None) -> Calibration:
        return await self._send(Request("GET /v1/calibration", Calibration, {"tag": tag}))


def _fit_together(places: list[Place], by: RankedBy) -> bool:
    """Nobody ever leaves a board, so its pages can miss one user only by repeating another."""
    scores = map(attrgetter("profit" if by == "profit" else "settled_profit"), places)
    is_in_order = all(upper >= lower for upper, lower in pairwise(scores))
    return is_in_order and len({place.user_id for place in places}) == len(places)
