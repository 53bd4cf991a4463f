"""Events, whose markets are outcomes of which exactly one will happen. Each runs as one."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Literal, TypedDict, Unpack

from oddsmith.client import messages, models
from oddsmith.client.base import BaseClient
from oddsmith.client.models import Amount, Event, EventPreview, Number
from oddsmith.client.modes import Pages, call, listing
from oddsmith.client.questions import EVENT, whole_preview


class OtherResult(TypedDict, total=False):
    """The ways to name a result in place of a `winner`. Give one."""

    value: Number | None  # For ranges: the one that holds it wins.
    yes_values: Mapping[str, Amount] | None  # Shares of the payout, by market.
    outcome: Literal["refund"] | None


class EventCalls(BaseClient):
    @listing
    def events(
        self,
        *,
        status: models.MarketStatus | None = None,
        search: str | None = None,
        tag: str | None = None,
    ) -> Pages[Event]:
        return self._list("/v1/events", Event, status=status, q=search, tag=tag)

    @call
    async def event(self, event: str) -> Event:
        return await self._send(EVENT.get(event))

    @listing
    def event_revisions(self, event: str) -> Pages[models.Revision]:
        return self._list("/v1/events/{event}/revisions", models.Revision, event=event)

    @call
    async def create_event(
        self,
        event: str,
        title: str,
        outcomes: Iterable[messages.NewOutcome],
        **terms: Unpack[messages.Terms],
    ) -> Event:
        return await self._send(messages.create_event(event, title, outcomes, **terms))

    @call
    async def edit_event(
        self,
        event: str,
        title: str | None = None,
        *,
        revision: int | None = None,
        **details: Unpack[messages.MarketDetails],
    ) -> Event:
        """As `edit_market`, which also edits the text of one outcome."""
        return await self._send(EVENT.edit(event, revision, title=title, **details))

    @call
    async def pause_event(self, event: str) -> Event:
        return await self._send(EVENT.change("PAUSE", event))

    @call
    async def resume_event(self, event: str, closes_at: datetime | None = None) -> Event:
        return await self._send(EVENT.change("RESUME", event, closes_at=closes_at))

    @call
    async def close_event(self, event: str) -> Event:
        return await self._send(EVENT.change("CLOSE", event))

    @call
    async def subsidize_event(
        self,
        event: str,
        amount: Amount,
        txn_id: str | None = None,
        *,
        chances: Mapping[str, Number] | None = None,
    ) -> Event:
        """Start a house or deepen it. `chances`, one for each market, move it there."""
        return await self._send(messages.subsidize_event(event, amount, txn_id, chances=chances))

    @call
    async def preview_event_settlement(
        self, event: str, winner: str | None = None, **result: Unpack[OtherResult]
    ) -> EventPreview:
        return await self._preview_event("SETTLEMENT", event=event, winner=winner, **result)

    @call
    async def settle_event(
        self,
        event: str,
        winner: str | None = None,
        *,
        note: str | None = None,
        pay_at: datetime | None = None,
        token: str | None = None,
        **result: Unpack[OtherResult],
    ) -> Event:
        """`winner` is the market of the outcome that happened."""
        fields = {"winner": winner, "note": note, "pay_at": pay_at, "token": token}
        return await self._send(EVENT.rule("SETTLE", event, **fields, **result))

    @call
    async def preview_event_correction(
        self, event: str, winner: str | None = None, **result: Unpack[OtherResult]
    ) -> EventPreview:
        return await self._preview_event("CORRECTION", event=event, winner=winner, **result)

    @call
    async def correct_event(
        self,
        event: str,
        winner: str | None = None,
        *,
        note: str,
        token: str | None = None,
        **result: Unpack[OtherResult],
    ) -> Event:
        fields = {"winner": winner, "note": note, "token": token}
        return await self._send(EVENT.rule("CORRECT", event, **fields, **result))

    async def _preview_event(self, what: str, **fields: object) -> EventPreview:
        return await whole_preview(self._send, f"PREVIEW_EVENT_{what}", EventPreview, **fields)
