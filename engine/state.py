"""Everything that the engine holds in memory, and a note of what has changed in it."""

from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple

from sortedcontainers import SortedList

from engine.book import Book
from engine.effort import Effort
from engine.ended import EndedOrders
from engine.errors import no_such
from engine.groups import Group
from engine.question import Question
from engine.receipts import Receipts
from engine.records import (
    Balance,
    Changes,
    DepthMessage,
    ExchangePause,
    Market,
    Movement,
    Order,
    Position,
    Record,
    Side,
    Stats,
    Totals,
    Trade,
    shared,
)
from engine.rows import KINDS

DEFAULT_MAX_OPEN_ORDERS = 20_000


class Account:
    """One user's balance, with indexes so that serving them never scans a book."""

    __slots__ = (
        "active_markets",
        "balance",
        "by_client_id",
        "checked_cash",
        "groups",
        "least_available",
        "orders",
        "positions",
    )

    def __init__(self, balance: Balance) -> None:
        self.balance = balance
        self.checked_cash = balance.available + balance.locked  # As of the ledger's last check.
        self.least_available = min(balance.available, 0)  # Only a refund or correction lowers it.
        self.orders: dict[int, Order] = {}
        self.by_client_id: dict[str, Order] = {}
        self.active_markets: dict[str, int] = {}
        self.positions: dict[str, Position] = {}
        self.groups: dict[str, Group] = {}

    def group(self, name: str) -> Group:
        if name not in self.groups:
            alike = (other for other in self.groups if other.lower() == name.lower())
            raise no_such("order group", name, next(alike, None))
        return self.groups[name]

    def unlocked(self, market: str, side: Side) -> int:
        position = self.positions.get(market)
        return position.unlocked(side) if position else 0


class Previewed(NamedTuple):
    """The whole of a preview, so that each further page of it costs little."""

    asked: tuple[Question, bool, list[int | None]]
    amounts: dict[str, int]
    holders: list[str]
    total: int
    token: str


class Touched:
    """What has changed since the last commit."""

    def __init__(self) -> None:
        self.effects = 0  # Rises with every change, even of a row that is listed already.
        self.rows: dict[type[Record], dict[Any, Any]] = {record: {} for record in KINDS}
        # The same dicts by name, for the rows that every order changes.
        self.balances: dict[str, Balance] = self.rows[Balance]
        self.positions: dict[tuple[str, str], Position] = self.rows[Position]
        self.orders: dict[int, Order] = self.rows[Order]
        self.trades: dict[int, Trade] = self.rows[Trade]
        self.movements: dict[int, Movement] = self.rows[Movement]
        self.markets: dict[str, Market] = self.rows[Market]
        self.books: dict[str, Book] = {}
        # Each changed position, by the object's id, with the YES and NO that it had before.
        self.held_before: dict[int, tuple[Position, int, int]] = {}
        self.open_order_counts: dict[tuple[str, str], int] = {}
        self.feed: list[tuple[str, object]] = []
        self.groups: set[Group] = set()
        self.depth_messages: list[DepthMessage] = []
        self.after_feed: list[Callable[[State], None]] = []

    def add(self, row: Record) -> None:
        """Note a new or changed row of any kind but those that hold contracts."""
        if isinstance(row, Position | Stats):
            raise TypeError("contracts move only in the ledger, whose check would miss this row")
        self.effects += 1
        self.rows[type(row)][KINDS[type(row)].key_of(row)] = row


class State:
    def __init__(self, stored: Changes | None, max_open_orders: int) -> None:
        stored = stored or Changes(Totals())
        self.max_open_orders = max_open_orders
        self.totals = stored.totals
        self.checked_deposits = self.totals.deposited - self.totals.withdrawn
        self.accounts = {balance.user_id: Account(balance) for balance in stored.balances}
        self.books: dict[str, Book] = {}
        self.market_ids: dict[str, str] = {}  # By their lower case.
        self.events: dict[str, Question] = {}  # By the lower case of their ids.
        self.proposed: dict[str, Question] = {}  # By the proposal that each was made from.
        # Each market's positions by user, for the few settled questions that are at hand.
        self.settled_positions: dict[Question, list[dict[str, Position]]] = {}
        self.previewed: Previewed | None = None
        self.orders: dict[int, Order] = {}
        self.ended = EndedOrders()
        self.just_tripped: list[Group] = []  # Those whose orders are still to be cancelled.
        self.pause = next(iter(stored.pauses), ExchangePause())
        self.expiries: SortedList[tuple[int, int]] = SortedList()
        self.market_timers: SortedList[tuple[int, str]] = SortedList()
        self.set_aside: frozenset[str] = frozenset()
        self.receipts = Receipts()
        self.effort = Effort()
        self.touched = Touched()
        self._restore(stored)
        self.touched = Touched()
        # After an upgrade or a repair, the next commit records these books as they stand.
        self.touched.books = {name: book for name, book in self.books.items() if book.is_unrecorded}

    def _restore(self, stored: Changes) -> None:
        stats = {row.market: row for row in stored.stats}
        books_of: defaultdict[str | None, list[Book]] = defaultdict(list)
        for market in sorted(stored.markets, key=attrgetter("number")):
            books_of[market.event].append(Book(market, stats[market.id], self.totals.seq_base))
        questions = [Question([book]) for book in books_of[None]]
        questions += [Question(books_of[event.id], event) for event in stored.events]
        for question in questions:
            self.add_question(question)
        for position in stored.positions:
            self.books[position.market].positions[position.user_id] = position
            self.accounts[position.user_id].positions[position.market] = position
        for group in stored.groups:
            self.accounts[group.user_id].groups[group.name] = Group(group)
        for order in sorted(stored.orders, key=attrgetter("priority")):
            book, account = self.books[order.market], self.accounts[order.user_id]
            ladder, rank = book.place_of(order)
            ladder.add(rank, order)
            self.index_order(account, order)
            self.touched.open_order_counts.clear()
        for question in questions:
            question.seat_house()
            question.count_open_buys()
        for book in self.books.values():
            book.requote()
            book.bids.changed.clear()
            book.asks.changed.clear()
            book.ticker, book.told_status = book.current_ticker(), book.market.status
            book.forecast = book.current_forecast()

    def add_question(self, question: Question) -> None:
        if question.first.proposal:
            self.proposed[question.first.proposal] = question
        if question.event:
            self.events[question.event.id.lower()] = question
        for book in question.books:
            self.books[book.market.id] = book
            self.market_ids[book.market.id.lower()] = book.market.id
            self.set_timer(book.market)

    def book(self, market: str) -> Book:
        book = self.books.get(market)
        if book is None:
            raise no_such("market", market, self.market_ids.get(market.lower()))
        return book

    def event(self, event: str) -> Question:
        question = self.events.get(event.lower())
        if question is None or question.first.event != event:
            raise no_such("event", event, question.first.event if question else None)
        return question

    def questions(self) -> list[Question]:
        """Oldest first."""
        firsts = (book for book in self.books.values() if not book.outcome)
        return [book.question for book in sorted(firsts, key=attrgetter("market.number"))]

    def is_preview_stale(self) -> bool:
        """Whatever changes a holding touches its book."""
        markets = self.previewed.asked[0].markets if self.previewed else {}
        return not self.touched.books.keys().isdisjoint(markets.keys())

    def forget_results(self) -> None:
        """At the end of a commit. The latest settled positions stay, as they may be wanted next."""
        if self.is_preview_stale():
            self.previewed = None
        if len(self.settled_positions) > 1:
            self.settled_positions = dict([self.settled_positions.popitem()])

    def account(self, user_id: str) -> Account:
        account = self.accounts.get(user_id)
        if account is None:
            account = self.accounts[user_id] = Account(Balance(user_id))
        return account

    def changing_balance(self, account: Account) -> Balance:
        balance = account.balance
        self.touched.balances[balance.user_id] = balance
        return balance

    def group_of(self, order: Order) -> Group:
        return self.accounts[order.user_id].groups[order.group or ""]

    def group_changed(self, group: Group) -> None:
        """Also trips it, if it has reached its limit."""
        row, now_ms = group.row, self.totals.time_ms
        if row.tripped_ms is None and group.room(now_ms) <= 0:
            row.tripped_ms = now_ms
            self.just_tripped.append(group)
        self.touched.add(row)
        self.touched.groups.add(group)
        self.changing_balance(self.accounts[row.user_id])  # So that its user's stream tells.

    def next_order_id(self) -> int:
        self.totals.last_order_id += 1
        return self.totals.last_order_id

    def index_order(self, account: Account, order: Order) -> None:
        self.orders[order.id] = account.orders[order.id] = order
        order.price = shared(order.price)
        if order.client_order_id:
            account.by_client_id[order.client_order_id] = order
        if order.expires_ms is not None:
            self.expiries.add((order.expires_ms, order.id))
        if order.group:
            account.groups[order.group].orders[order.id] = order
        count = account.active_markets[order.market] = (
            account.active_markets.get(order.market, 0) + 1
        )
        self.touched.open_order_counts[order.user_id, order.market] = count

    def unindex_order(self, account: Account, order: Order) -> None:
        del self.orders[order.id], account.orders[order.id]
        if order.client_order_id:
            del account.by_client_id[order.client_order_id]
        if order.expires_ms is not None:
            self.expiries.discard((order.expires_ms, order.id))
        if order.group:
            del account.groups[order.group].orders[order.id]
        self.ended.add(order)
        count = account.active_markets[order.market] = account.active_markets[order.market] - 1
        if not count:
            del account.active_markets[order.market]
        self.touched.open_order_counts[order.user_id, order.market] = count

    def set_timer(self, market: Market) -> None:
        if (due_ms := _next_change_ms(market)) is not None and market.id not in self.set_aside:
            self.market_timers.add((due_ms, market.id))

    def clear_timer(self, market: Market) -> None:
        if (due_ms := _next_change_ms(market)) is not None:
            self.market_timers.discard((due_ms, market.id))

    def put_aside(self, markets: frozenset[str]) -> None:
        """Stop the timers and trading of just these markets' questions, and start the others'."""
        known = (self.books[market] for market in markets if market in self.books)
        markets = frozenset(market for book in known for market in book.question.markets)
        changed, self.set_aside = markets ^ self.set_aside, markets
        for book in (self.books[market] for market in changed):
            expiries = [(o.expires_ms, o.id) for o in book.orders() if o.expires_ms is not None]
            if book.market.id in markets:
                self.clear_timer(book.market)
                for expiry in expiries:
                    self.expiries.discard(expiry)
            else:
                self.set_timer(book.market)
                self.expiries.update(expiries)


def _next_change_ms(market: Market) -> int | None:
    if market.status == "scheduled":
        return market.opens_ms
    return market.closes_ms if market.status in ("open", "paused") else market.pay_ms
