"""A market's life until it closes: scheduled, open, paused, closed, and open again."""

from typing import Any

from msgspec import UNSET

from engine.book import Book
from engine.commands import CloseMarket, CreateMarket, EditMarket, PauseMarket, ResumeMarket
from engine.errors import Refusal, invalid
from engine.money import MAX_PRICE_STEPS, short_text
from engine.public import replies
from engine.records import Market, MarketStatus, Stats
from engine.rules import orders
from engine.state import State


def create_market(state: State, command: CreateMarket) -> replies.Market:
    if command.market.lower() in state.market_ids:
        raise Refusal(
            "ALREADY_EXISTS", f"market {command.market} exists, in this or another letter case"
        )
    steps, rest = divmod(command.payout, command.tick)
    if rest or not 2 <= steps <= MAX_PRICE_STEPS:
        raise invalid(
            "tick",
            f"{short_text(command.tick)} must divide the payout, {short_text(command.payout)}, "
            f"into 2 to {MAX_PRICE_STEPS} equal steps",
        )
    _check_closing_time(state, command.opens_ms, command.closes_ms)
    market = Market(
        id=command.market,
        number=len(state.books) + 1,
        title=command.title,
        description=command.description,
        resolution_source=command.resolution_source,
        payout=command.payout,
        tick=command.tick,
        fee_rate=command.fee_rate,
        opens_ms=command.opens_ms,
        closes_ms=command.closes_ms,
        created_ms=state.totals.time_ms,
        status=_live_status(state, command.opens_ms),
    )
    book = Book(market, Stats(market.id), state.totals.seq_base)
    state.add_book(book)
    change(state, book)
    return view(book)


def edit_market(state: State, command: EditMarket) -> replies.Market:
    book = _unsettled_book(state, command.market)
    market = book.market
    edits: dict[str, Any] = {
        name: text
        for name in ("title", "description", "resolution_source")
        if (text := getattr(command, name)) not in (None, getattr(market, name))
    }
    if command.opens_ms is not UNSET and command.opens_ms != market.opens_ms:
        if market.status != "scheduled":
            raise invalid("opensAt", "can change only while the market is scheduled")
        edits.update(opens_ms=command.opens_ms, status=_live_status(state, command.opens_ms))
    if command.closes_ms is not UNSET and command.closes_ms != market.closes_ms:
        edits.update(closes_ms=command.closes_ms)
    if "opens_ms" in edits or "closes_ms" in edits:
        _check_closing_time(
            state, edits.get("opens_ms", market.opens_ms), edits.get("closes_ms", market.closes_ms)
        )
    if edits:
        change(state, book, **edits)
    return view(book)


def pause_market(state: State, command: PauseMarket) -> replies.Market:
    book = _unsettled_book(state, command.market)
    if book.market.status == "open":
        change(state, book, status="paused")
    elif book.market.status != "paused":
        raise Refusal("MARKET_NOT_OPEN", f"market {command.market} is {book.market.status}")
    return view(book)


def resume_market(state: State, command: ResumeMarket) -> replies.Market:
    """Open a paused or closed market. A closing time that has passed is dropped."""
    book = _unsettled_book(state, command.market)
    market, closes_ms = book.market, command.closes_ms
    _check_closing_time(state, market.opens_ms, closes_ms)
    if closes_ms is None and (market.closes_ms or 0) > state.totals.time_ms:
        closes_ms = market.closes_ms
    status = _live_status(state, market.opens_ms)
    if (status, closes_ms) != (market.status, market.closes_ms):
        change(state, book, status=status, closes_ms=closes_ms)
    return view(book)


def close_market(state: State, command: CloseMarket) -> replies.Market:
    book = _unsettled_book(state, command.market)
    if book.market.status != "closed":
        _close(state, book)
    return view(book)


def on_timer(state: State, book: Book) -> None:
    if book.market.status == "scheduled":
        change(state, book, status="open")
    else:
        _close(state, book)


def change(state: State, book: Book, **fields: object) -> None:
    market = book.market
    state.clear_timer(market)
    for name, value in fields.items():
        setattr(market, name, value)
    state.set_timer(market)
    state.touched.effects += 1
    state.touched.markets[market.id] = market
    state.touched.books[market.id] = book


def view(book: Book) -> replies.Market:
    book.refresh_best_prices()
    return replies.market(book.market, book.stats)


def _close(state: State, book: Book) -> None:
    orders.end_orders(state, list(book.orders()), "cancelled", "market_closed")
    change(state, book, status="closed")


def _unsettled_book(state: State, market: str) -> Book:
    book = state.book(market)
    if book.market.status == "settled":
        raise Refusal("ALREADY_SETTLED", f"market {market} has settled and cannot change")
    return book


def _live_status(state: State, opens_ms: int | None) -> MarketStatus:
    return "scheduled" if opens_ms is not None and opens_ms > state.totals.time_ms else "open"


def _check_closing_time(state: State, opens_ms: int | None, closes_ms: int | None) -> None:
    if closes_ms is None:
        return
    if closes_ms <= state.totals.time_ms:
        raise invalid("closesAt", "must be in the future")
    if opens_ms is not None and closes_ms <= opens_ms:
        raise invalid("closesAt", "must be after opensAt")
