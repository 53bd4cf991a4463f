"""Sees that a stream's reader gets each fill once and in order, whatever the stream missed."""

import threading
import time

from msgspec.structs import replace

from oddsmith.client.errors import Temporary, UnexpectedReply
from oddsmith.client.models import Fill, Page
from oddsmith.client.paging import FURTHER_PAGES
from oddsmith.client.request import Request, Send
from oddsmith.client.retries import log, pause_s
from oddsmith.client.updates import AnyUpdate, UserUpdate

_FILLS = Request("GET /v1/fills", Page[Fill], {"order": "oldest"}, is_for_user=True)


class MissedFills:
    """It works as updates are read, not as they arrive, so updates dropped unread are covered.

    Missed fills come just before the snapshot that reveals them. If they cannot be fetched, as
    when the database is down, updates go on without their fills, which are then owed too.
    """

    def __init__(self, send: Send, after_trade_id: str | None) -> None:
        self.given_up_to = None if after_trade_id is None else int(after_trade_id)
        self._send = send
        self._owed_up_to = 0
        self._latest: UserUpdate | None = None
        self._failures, self._retry_at = 0, 0.0
        self._lock = threading.Lock()

    @property
    def due_in_s(self) -> float | None:
        """How soon to call `fetch`, or None if nothing is owed."""
        if self.given_up_to is None or self._owed_up_to <= self.given_up_to:
            return None
        return max(self._retry_at - time.monotonic(), 0)

    def begin_at(self, update: AnyUpdate) -> None:
        """Called as each update arrives, since the first snapshot may be dropped unread."""
        if self.given_up_to is None and isinstance(update, UserUpdate) and update.snapshot:
            self.given_up_to = int(update.last_trade_id or 0)

    def look_ahead(self, update: AnyUpdate) -> None:
        """Note what must come before this update. Seeing it twice is harmless."""
        if isinstance(update, UserUpdate) and update.snapshot:
            with self._lock:
                self._latest, self._owed_up_to = update, int(update.last_trade_id or 0)
                # An id beyond the exchange's latest is another exchange's, or one that it lost.
                self.given_up_to = min(self.given_up_to or 0, self._owed_up_to)

    def pass_on(self, update: AnyUpdate) -> AnyUpdate:
        """The update as its reader should get it."""
        if not isinstance(update, UserUpdate):
            return update
        with self._lock:
            self._latest = update
            if not update.fills:
                return update
            is_behind, self._owed_up_to = self.due_in_s is not None, int(update.fills[-1].trade_id)
            if is_behind:
                return replace(update, fills=[])
            self.given_up_to = self._owed_up_to
            return update

    async def fetch(self) -> UserUpdate | None:
        """Try once for the next page of what is owed."""
        after, up_to, latest = self.given_up_to, self._owed_up_to, self._latest
        assert after is not None
        assert latest
        try:
            page = await self._send(_FILLS.having(after=str(after), limit=FURTHER_PAGES))
        except (Temporary, UnexpectedReply) as error:
            log.warning("Cannot fetch missed fills yet: %s", error)
            self._failures += 1
            self._retry_at = time.monotonic() + max(error.retry_after_s, pause_s(self._failures))
            return None
        with self._lock:
            if self.given_up_to != after:  # Another reader of the stream was quicker.
                return None
            # Later ones are on their way in the stream itself.
            fills = [fill for fill in page.items if int(fill.trade_id) <= up_to]
            has_more = page.next and len(fills) == len(page.items)
            self.given_up_to, self._failures = int(fills[-1].trade_id) if has_more else up_to, 0
        if not fills:
            return None
        balance = latest.balance or latest.account
        return UserUpdate(stream="user", seq=latest.seq, balance=balance, fills=fills, missed=True)
