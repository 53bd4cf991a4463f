"""What is run, backed and settled as one: a yes/no market, or all the markets of an event."""

from collections import Counter

from engine.book import Book
from engine.house import CONTRACT, House
from engine.records import Event


class Question:
    __slots__ = ("books", "event", "first", "house_account", "markets", "name")

    def __init__(self, books: list[Book], event: Event | None = None) -> None:
        self.books = books
        self.markets = {book.market.id: book for book in books}
        self.event = event
        self.first = books[0].market  # Its terms, times and status are those of them all.
        self.name = f"event {event.id}" if event else f"market {self.first.id}"
        self.house_account = house_account(self.first.id, self.first.event)
        for outcome, book in enumerate(books):
            book.question, book.outcome = self, outcome

    @property
    def house(self) -> House | None:
        return self.books[0].house

    @property
    def has_traded(self) -> bool:
        return any(book.stats.trade_count for book in self.books)

    def house_net(self) -> list[int]:
        """The YES less the NO that the house holds in each market."""
        held = (book.positions.get(self.house_account) for book in self.books)
        return [position.yes - position.no if position else 0 for position in held]

    def count_open_buys(self) -> None:
        """From here the ledger keeps count. A question with no limit is spared the cost."""
        cash: Counter[str] | None = None if self.first.max_exposure is None else Counter()
        for book in self.books:
            book.open_buys = cash
            if cash is not None:
                for order in book.orders():
                    if order.action == "buy":
                        cash[order.user_id] += order.price * (order.quantity - order.filled)

    def exposure(self, user_id: str) -> int:
        """The cost of what the user holds, and the cash in their open buys. It needs a limit."""
        open_buys = self.books[0].open_buys
        assert open_buys is not None
        # A conversion can leave a cost below zero. The room that it gave would go with its set.
        held = filter(None, [book.positions.get(user_id) for book in self.books])
        return open_buys[user_id] + sum([max(each.yes_cost + each.no_cost, 0) for each in held])

    def seat_house(self) -> None:
        """Work the house out afresh, from the markets' rows and the contracts that it holds."""
        first, house = self.first, None
        if first.subsidy and first.status != "settled":
            weights = [
                book.market.house_weight - net * CONTRACT
                for book, net in zip(self.books, self.house_net(), strict=True)
            ]
            if self.event is None:
                weights.append(0)
            house = House(self.house_account, first.house_depth, weights, first.payout, first.tick)
        for book in self.books:
            book.house = house


def house_account(market: str, event: str | None) -> str:
    return f"(house of event {event})" if event else f"(house of market {market})"
