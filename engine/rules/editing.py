"""Changing a question's text, times and limit."""

from typing import Any

from msgspec import UNSET, UnsetType

from engine.commands import Command
from engine.errors import Refusal, invalid
from engine.money import Money
from engine.public import listings
from engine.question import Question
from engine.records import Event, Market
from engine.rules import lifecycle
from engine.state import State

_TEXTS = ("title", "description", "resolution_source")


def folded(name: str) -> str:
    """Outcomes whose names are equal in this form could not be told apart."""
    return name.strip().casefold()


class Edit(Command, kw_only=True):
    title: str | None = None
    description: str | None = None
    resolution_source: str | None = None
    tags: str | None = None
    opens_ms: int | UnsetType | None = UNSET
    closes_ms: int | UnsetType | None = UNSET
    max_exposure: Money | UnsetType | None = UNSET
    revision: int | None = None

    def new_texts(self, question: Question, row: Market | Event) -> dict[str, Any]:
        lifecycle.require_unsettled(question)
        if self.revision not in (None, row.revision):
            raise Refusal(
                "CHANGED",
                f"{row.id} is at revision {row.revision}, not {self.revision}; read it again",
            )
        given = {name: getattr(self, name) for name in _TEXTS}
        return {
            name: text for name, text in given.items() if text not in (None, getattr(row, name))
        }

    def new_terms(self, state: State, market: Market) -> dict[str, Any]:
        """Those that all of an event's markets share."""
        terms: dict[str, Any] = {}
        if self.opens_ms is not UNSET and self.opens_ms != market.opens_ms:
            if market.status != "scheduled":
                raise invalid("opensAt", "can change only while the market is scheduled")
            terms.update(opens_ms=self.opens_ms, status=lifecycle.live_status(state, self.opens_ms))
        if self.closes_ms is not UNSET and self.closes_ms != market.closes_ms:
            terms.update(closes_ms=self.closes_ms)
        if terms:
            lifecycle.check_closing_time(
                state,
                terms.get("opens_ms", market.opens_ms),
                terms.get("closes_ms", market.closes_ms),
            )
        if self.tags not in (None, market.tags):
            terms.update(tags=self.tags)
        if self.max_exposure not in (UNSET, market.max_exposure):
            terms.update(max_exposure=self.max_exposure)
        return terms


class EditMarket(Edit, tag="EDIT_MARKET"):
    reply_type = "MARKET"

    market: str

    def run(self, state: State) -> listings.Market:
        book = state.book(self.market)
        if self.tags is not None or {self.opens_ms, self.closes_ms, self.max_exposure} != {UNSET}:
            lifecycle.lone_market(state, self.market)
        market = book.market
        texts = self.new_texts(book.question, market)
        titles = (other.market.title for other in book.question.books if other is not book)
        if "title" in texts and folded(texts["title"]) in map(folded, titles):
            raise invalid("title", "is that of another outcome of this event")
        if edits := texts | self.new_terms(state, market):
            lifecycle.revise(state, book, **edits)
            book.question.count_open_buys()
        return listings.market_of(book)


class EditEvent(Edit, tag="EDIT_EVENT"):
    reply_type = "EVENT"

    event: str

    def run(self, state: State) -> listings.Event:
        question = state.event(self.event)
        assert question.event
        texts = self.new_texts(question, question.event)
        terms = self.new_terms(state, question.first)
        if texts or terms:
            lifecycle.revise_all(state, question, texts, **terms)
            question.count_open_buys()
        return listings.event_of(question)
