"""The updates of the public streams. Each stream numbers its updates without gaps."""

from collections import Counter
from operator import attrgetter

from msgspec import Struct

from engine.book import Book, chance_of
from engine.money import price_number
from engine.public import listings, replies
from engine.public.replies import price_or_none
from engine.records import DepthMessage
from engine.state import State, Touched

MARKETS_STREAM = "markets"
# A book is recorded whole after so many levels have changed, or twice as many as it has. That
# bounds both what a reader must apply, and the share of the record that whole books take.
CHANGES_PER_WHOLE_BOOK = 1000


class TradeUpdate(Struct, tag_field="e", tag="trade", gc=False):
    t: str
    p: float
    q: str
    m: bool
    s: str
    T: int
    seq: int


def report_depth(state: State, book: Book) -> None:
    """Put the levels that have changed into one update, so no reader sees a crossed book."""
    book.requote()
    has_changed = bool(book.bids.changed or book.asks.changed)
    if not (has_changed or book.is_unrecorded):
        return
    book.stats.depth_seq += has_changed
    bids = book.depth(book.bids, sorted(book.bids.changed, reverse=True))
    asks = book.depth(book.asks, sorted(book.asks.changed, reverse=True))
    book.bids.changed.clear()
    book.asks.changed.clear()
    message = DepthMessage(book.market.id, book.seq("depth"), state.totals.time_ms, bids, asks)
    _record(state.touched, book, message)
    if has_changed:
        data = {"e": "depth", "b": bids, "a": asks, "seq": message.seq, "T": message.time_ms}
        state.touched.feed.append((f"depth@{book.market.id}", data))


def _record(touched: Touched, book: Book, message: DepthMessage) -> None:
    book.changes_to_whole -= len(message.bids) + len(message.asks)
    if book.changes_to_whole <= 0:
        bids, asks = message.whole_book = book.best_levels()
        book.changes_to_whole = max(CHANGES_PER_WHOLE_BOOK, 2 * (len(bids) + len(asks)))
        book.stats.whole_book_seq = message.seq
    touched.depth_messages.append(message)


def report_all(state: State) -> None:
    touched = state.touched
    _report_trades(touched)
    for book in touched.books.values():
        report_depth(state, book)
        _report_ticker(touched, book)
    for market in touched.markets.values():
        market.seq += 1
        touched.feed.append((f"status@{market.id}", status(touched.books[market.id])))


def report_listings(state: State) -> None:
    """The one stream that is about every market: each that is new, or has a new status."""
    for market in state.touched.markets.values():
        book = state.books[market.id]
        if market.status != book.told_status:
            is_new, book.told_status = book.told_status is None, market.status
            state.totals.markets_seq += 1
            named = {"title": market.title, "event": market.event, "eventTitle": market.event_title}
            own = {"e": "market", "created": is_new, "seq": listings_seq(state)}
            state.touched.feed.append((MARKETS_STREAM, status(book) | named | own))


def listings_seq(state: State) -> int:
    return state.totals.seq_base + state.totals.markets_seq


def ticker(book: Book) -> dict[str, object]:
    stats = book.stats
    return {
        "e": "ticker",
        "s": stats.market,
        "bestBid": price_or_none(stats.best_bid),
        "bestAsk": price_or_none(stats.best_ask),
        "chance": chance_of(stats, book.market.payout),
        "lastPrice": price_or_none(stats.last_price),
        "volume": stats.volume,
        "openInterest": stats.open_interest,
        "seq": book.seq("ticker"),
    }


def status(book: Book) -> dict[str, object]:
    market = listings.market_of(book)
    return {
        "e": "status",
        "s": market.market,
        "status": market.status,
        "opensAt": market.opens_at,
        "closesAt": market.closes_at,
        "outcome": market.outcome,
        "yesValue": market.yes_value,
        "refunded": market.refunded,
        "pending": market.pending,
        "note": market.note,
        "revision": market.revision,
        "seq": book.seq("status"),
    }


def _report_trades(touched: Touched) -> None:
    """In the order in which they happened, across markets too."""
    trades = touched.trades.values()
    counts = Counter(map(attrgetter("market"), trades))
    seqs = {name: touched.books[name].seq("trade") - count for name, count in counts.items()}
    streams = {name: f"trade@{name}" for name in counts}
    for row in trades:
        market, price, is_bid = row.market, price_number(row.price), replies.is_buyer_maker(row)
        seq = seqs[market] = seqs[market] + 1
        data = TradeUpdate(str(row.id), price, str(row.quantity), is_bid, market, row.time_ms, seq)
        touched.feed.append((streams[market], data))


def _report_ticker(touched: Touched, book: Book) -> None:
    stats, shown = book.stats, book.current_ticker()
    if shown != book.ticker:
        book.ticker = shown
        stats.ticker_seq += 1
        touched.feed.append((f"ticker@{stats.market}", ticker(book)))
