"""Reading the past: a book among 10,000,000 changes, and cash among 500,000 trades."""

import random
from collections.abc import Iterator
from itertools import islice

from benchmarks import seeding, throughput, venues
from benchmarks.figures import Figures, time_ms
from engine.money import UNIT
from engine.public.feed import CHANGES_PER_WHOLE_BOOK
from engine.public.replies import moment
from engine.records import DepthMessage, Levels
from engine.rules.creation import CreateMarket
from engine.rules.orders import CreateOrder
from persistence.clock import wall_ms
from persistence.sql import past_books

CHANGES, TRADES = 10_000_000, 500_000
# A busy market's messages share rows. A quiet one's are saved one by one, which is slower to read.
PACKED, QUIET_CHANGES = 200, 100_000
READS = 40


def measure(figures: Figures) -> None:
    for database in throughput.DATABASES:
        with venues.oddsmith(database) as venue:
            _cash(figures, venue, database)
            _books(figures, venue, database)


def _books(figures: Figures, venue: venues.Oddsmith, database: str) -> None:
    dice = random.Random(1)
    for market, count, per_row in (("busy", CHANGES, PACKED), ("quiet", QUIET_CHANGES, 1)):
        seeding.run(venue, [CreateMarket(market, market)])
        start_ms = wall_ms()
        messages = _messages(market, count, start_ms)
        with venue.exchange.store.database.writing() as connection:
            while run := list(islice(messages, per_row)):
                past_books.save(connection, run)
        path = f"/v1/markets/{market}/depth"
        seqs = [dice.randint(1, count) for _ in range(READS)]
        times = [_get_ms(venue, path, seq=seq) for seq in seqs]
        times += [_get_ms(venue, path, at=moment(start_ms + seq).isoformat()) for seq in seqs]
        figures.add(f"A {market} market's past book on {database}, median ms", sorted(times)[READS])
        figures.add(f"A {market} market's past book on {database}, slowest ms", max(times))


def _messages(market: str, count: int, start_ms: int) -> Iterator[DepthMessage]:
    """Each changes one of 98 levels."""
    prices = [f"{ticks / 10:.1f}" for ticks in range(1, 99)]
    sizes = dict.fromkeys(prices, "1")
    for seq in range(1, count + 1):
        place = seq * 37 % len(prices)
        sizes[prices[place]] = str(seq % 500 + 1)
        change: Levels = [(prices[place], sizes[prices[place]])]
        bids, asks = (change, []) if place < 49 else ([], change)
        message = DepthMessage(market, seq, start_ms + seq, bids, asks)
        if seq % CHANGES_PER_WHOLE_BOOK == 1:
            levels: Levels = list(sizes.items())
            message.whole_book = levels[48::-1], levels[49:]
        yield message


def _cash(figures: Figures, venue: venues.Oddsmith, database: str) -> None:
    """Ten users trade, and each list is read at a moment half way through."""
    seeding.crowd(venue, 10, 1, 0)
    for half in range(2):
        middle = moment(wall_ms()).isoformat() if half else ""
        orders = (
            CreateOrder(f"user{n % 10}", "market0", "yes" if n % 2 else "no", 1, 5 * UNIT)
            for n in range(TRADES)
        )
        seeding.run(venue, orders)
    reads: dict[str, tuple[str, dict[str, str | int]]] = {
        "statement, latest 100": ("/v1/statement", {"userId": "user1"}),
        "statement, 100 from half way": ("/v1/statement", {"userId": "user1", "to": middle}),
        "ledger, 1,000 from half way": ("/v1/ledger", {"to": middle, "limit": 1000}),
        "balances half way": ("/v1/balances", {"at": middle}),
        "trades, 100 from half way": ("/v1/markets/market0/trades", {"to": middle}),
        "orders, 100 from half way": ("/v1/orders", {"userId": "user1", "to": middle}),
    }
    for name, (path, query) in reads.items():
        times = sorted(_get_ms(venue, path, **query) for _ in range(9))
        figures.add(f"{name.capitalize()} on {database}, ms", times[4])


def _get_ms(venue: venues.Oddsmith, path: str, **query: str | int) -> float:
    return time_ms(lambda: venue.operator.get(path, params=query).raise_for_status())
