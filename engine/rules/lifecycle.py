"""A question's life until it closes: scheduled, open, paused, closed, and open again."""

from collections.abc import Iterable

from engine import house_trades, matching
from engine.book import Book
from engine.errors import Refusal, invalid
from engine.question import Question
from engine.records import Event, Market, MarketStatus, Revision
from engine.state import State

NO_RESULT = {"outcome": None, "yes_value": None, "note": "", "pay_ms": None}


def lone_market(state: State, market: str) -> Question:
    """The question of a market that is in no event."""
    book = state.book(market)
    if event := book.market.event:
        raise Refusal(
            "PART_OF_EVENT", f"market {market} is an outcome of event {event}; act on the event"
        )
    return book.question


def pause(state: State, question: Question) -> None:
    require_unsettled(question)
    if question.first.status == "open" or question.first.paused_with_exchange:
        _cancel_for_pause(state, question)
        change_all(state, question, status="paused")
    elif question.first.status != "paused":
        raise Refusal("MARKET_NOT_OPEN", f"{question.name} is {question.first.status}")


def pause_with_exchange(state: State, question: Question) -> None:
    """For an open question, once the exchange is paused: `change` then keeps it from being open."""
    _cancel_for_pause(state, question)
    change_all(state, question)


def _cancel_for_pause(state: State, question: Question) -> None:
    ending = [order for book in question.books for order in book.orders() if order.cancel_on_pause]
    matching.end_all(state, ending, "cancelled", "market_paused")


def resume(state: State, question: Question, closes_ms: int | None) -> None:
    """Drops a closing time that has passed, and a result that has not been paid."""
    require_unsettled(question)
    first = question.first
    check_closing_time(state, first.opens_ms, closes_ms)
    if closes_ms is None and (first.closes_ms or 0) > state.totals.time_ms:
        closes_ms = first.closes_ms
    status = live_status(state, first.opens_ms)
    had = "open" if first.paused_with_exchange else first.status
    if (status, closes_ms) != (had, first.closes_ms):
        if closes_ms != first.closes_ms:
            revise_all(state, question, {}, closes_ms=closes_ms)
        change_all(state, question, status=status, **NO_RESULT)
        house_trades.take_passed_orders(state, question)


def close(state: State, question: Question) -> None:
    require_unsettled(question)
    if question.first.status != "closed":
        resting = [order for book in question.books for order in book.orders()]
        matching.end_all(state, resting, "cancelled", "market_closed")
        change_all(state, question, status="closed")


def revise_all(state: State, question: Question, texts: dict[str, str], **terms: object) -> None:
    """`texts` are an event's own, which its markets follow."""
    if event := question.event:
        _keep_old(state, question, event)
        event.revision += 1
        for name, text in texts.items():
            setattr(event, name, text)
            terms["event_title" if name == "title" else name] = text
        state.touched.add(event)
    for book in question.books:
        revise(state, book, **terms)


def revise(state: State, book: Book, **fields: object) -> None:
    _keep_old(state, book.question, book.market)
    change(state, book, **fields, revision=book.market.revision + 1)


def _keep_old(state: State, question: Question, row: Market | Event) -> None:
    """Once anyone has traded on a question's words, no change to them goes without a trace."""
    if question.has_traded:
        market = row if isinstance(row, Market) else None
        old = Revision(
            market=market.id if market else None,
            event=None if market else row.id,
            revision=row.revision,
            replaced_ms=state.totals.time_ms,
            title=row.title,
            event_title=market.event_title if market else None,
            description=row.description,
            resolution_source=row.resolution_source,
            closes_ms=(market or question.first).closes_ms,
        )
        state.touched.add(old)


def change_all(state: State, question: Question, **fields: object) -> None:
    for book in question.books:
        change(state, book, **fields)


def change(state: State, book: Book, **fields: object) -> None:
    market = book.market
    state.clear_timer(market)
    for name, value in fields.items():
        setattr(market, name, value)
    if "status" in fields or market.status == "open":
        market.paused_with_exchange = market.status == "open" and state.pause.since_ms is not None
        if market.paused_with_exchange:
            market.status = "paused"
    state.set_timer(market)
    state.touched.add(market)
    state.touched.books[market.id] = book


def require_unsettled(question: Question) -> None:
    if question.first.status == "settled":
        raise Refusal("ALREADY_SETTLED", f"{question.name} has settled and cannot change")


def require_outcomes(question: Question, field: str, markets: Iterable[str]) -> None:
    for market in markets:
        if market not in question.markets:
            raise invalid(field, f"names {market}, which is not an outcome of {question.name}")


def live_status(state: State, opens_ms: int | None) -> MarketStatus:
    return "scheduled" if opens_ms is not None and opens_ms > state.totals.time_ms else "open"


def check_closing_time(state: State, opens_ms: int | None, closes_ms: int | None) -> None:
    if closes_ms is None:
        return
    if closes_ms <= state.totals.time_ms:
        raise invalid("closesAt", "must be in the future")
    if opens_ms is not None and closes_ms <= opens_ms:
        raise invalid("closesAt", "must be after opensAt")
