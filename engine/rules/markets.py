"""A market's life until it closes: scheduled, open, paused, closed, and open again."""

from typing import Any

from msgspec import UNSET, UnsetType

from engine.book import Book
from engine.commands import Command
from engine.errors import Refusal, invalid
from engine.money import MAX_PRICE_STEPS, UNIT, Money, Rate, short_text
from engine.public import replies
from engine.records import Market, MarketStatus, Stats
from engine.rules import orders
from engine.state import State


class MarketCommand(Command):
    reply_type = "MARKET"

    market: str


class CreateMarket(MarketCommand, tag="CREATE_MARKET"):
    title: str
    description: str = ""
    resolution_source: str = ""
    payout: Money = 10 * UNIT
    tick: Money = UNIT // 10
    fee_rate: Rate = 0
    opens_ms: int | None = None
    closes_ms: int | None = None

    def run(self, state: State) -> replies.Market:
        if self.market.lower() in state.market_ids:
            raise Refusal(
                "ALREADY_EXISTS", f"market {self.market} exists, in this or another letter case"
            )
        steps, rest = divmod(self.payout, self.tick)
        if rest or not 2 <= steps <= MAX_PRICE_STEPS:
            raise invalid(
                "tick",
                f"{short_text(self.tick)} must divide the payout, {short_text(self.payout)}, "
                f"into 2 to {MAX_PRICE_STEPS} equal steps",
            )
        _check_closing_time(state, self.opens_ms, self.closes_ms)
        market = Market(
            id=self.market,
            number=len(state.books) + 1,
            title=self.title,
            description=self.description,
            resolution_source=self.resolution_source,
            payout=self.payout,
            tick=self.tick,
            fee_rate=self.fee_rate,
            opens_ms=self.opens_ms,
            closes_ms=self.closes_ms,
            created_ms=state.totals.time_ms,
            status=_live_status(state, self.opens_ms),
        )
        book = Book(market, Stats(market.id), state.totals.seq_base)
        state.add_book(book)
        change(state, book)
        return replies.market_of(book)


class EditMarket(MarketCommand, tag="EDIT_MARKET"):
    title: str | None = None
    description: str | None = None
    resolution_source: str | None = None
    opens_ms: int | UnsetType | None = UNSET
    closes_ms: int | UnsetType | None = UNSET

    def run(self, state: State) -> replies.Market:
        book = _unsettled_book(state, self.market)
        market = book.market
        edits: dict[str, Any] = {
            name: text
            for name in ("title", "description", "resolution_source")
            if (text := getattr(self, name)) not in (None, getattr(market, name))
        }
        if self.opens_ms is not UNSET and self.opens_ms != market.opens_ms:
            if market.status != "scheduled":
                raise invalid("opensAt", "can change only while the market is scheduled")
            edits.update(opens_ms=self.opens_ms, status=_live_status(state, self.opens_ms))
        if self.closes_ms is not UNSET and self.closes_ms != market.closes_ms:
            edits.update(closes_ms=self.closes_ms)
        if "opens_ms" in edits or "closes_ms" in edits:
            _check_closing_time(
                state,
                edits.get("opens_ms", market.opens_ms),
                edits.get("closes_ms", market.closes_ms),
            )
        if edits:
            change(state, book, **edits)
        return replies.market_of(book)


class PauseMarket(MarketCommand, tag="PAUSE_MARKET"):
    def run(self, state: State) -> replies.Market:
        book = _unsettled_book(state, self.market)
        if book.market.status == "open":
            change(state, book, status="paused")
        elif book.market.status != "paused":
            raise Refusal("MARKET_NOT_OPEN", f"market {self.market} is {book.market.status}")
        return replies.market_of(book)


class ResumeMarket(MarketCommand, tag="RESUME_MARKET"):
    closes_ms: int | None = None

    def run(self, state: State) -> replies.Market:
        """Open a paused or closed market. A closing time that has passed is dropped."""
        book = _unsettled_book(state, self.market)
        market, closes_ms = book.market, self.closes_ms
        _check_closing_time(state, market.opens_ms, closes_ms)
        if closes_ms is None and (market.closes_ms or 0) > state.totals.time_ms:
            closes_ms = market.closes_ms
        status = _live_status(state, market.opens_ms)
        if (status, closes_ms) != (market.status, market.closes_ms):
            change(state, book, status=status, closes_ms=closes_ms)
        return replies.market_of(book)


class CloseMarket(MarketCommand, tag="CLOSE_MARKET"):
    def run(self, state: State) -> replies.Market:
        book = _unsettled_book(state, self.market)
        if book.market.status != "closed":
            _close(state, book)
        return replies.market_of(book)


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
    state.touched.add(market)
    state.touched.books[market.id] = book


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
