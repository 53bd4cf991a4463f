import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from decimal import Decimal
from functools import partial

import pytest

from oddsmith.client import errors, events, messages, stream
from oddsmith.client.sequence import Sequencer
from oddsmith.local.scratch import wait_for
from persistence.redis import lease
from tests.harness import GATEWAY

WAIT_S = 30


def next_event(source, kind, is_wanted=lambda event: True):
    arriving = iter(partial(source.get, WAIT_S), None)
    return next(event for event in arriving if isinstance(event, kind) and is_wanted(event))


def wait_until_equal(book, client):
    def is_equal():
        with suppress(errors.StaleBook):
            return book.read() == client.depth(book.market)

    wait_for(is_equal, "the live book to equal the exchange's")


def test_a_live_book_starts_whole_and_follows_changes(new_trader, market):
    ann = new_trader()
    first = ann.buy(market, "yes", 4, 2)
    with ann.live_book(market) as book:
        assert book.read().bids == [(4, 2)]
        ann.batch([messages.cancel(first.order_id), messages.order("buy", market, "no", 3, 1)])
        assert book.wait(WAIT_S)
        assert (book.read().bids, book.read().asks) == ([], [(7, 1)])
    with pytest.raises(errors.StaleBook, match="closed"):
        book.read()


def test_a_stream_that_cannot_be_had_is_refused_at_once(exchange, connect):
    with pytest.raises(errors.NotFound):
        connect(exchange.url()).live_book("no-such-market")
    with pytest.raises(errors.Unauthenticated):
        connect(exchange.url(), "wrong").stream("user")


def test_every_stream_yields_typed_events(new_trader, operator, market):
    ann, price = new_trader(), Decimal("6.1")
    names = [f"{kind}@{market}" for kind in ("trade", "ticker", "status")]
    with ExitStack() as exits:
        user, trades, ticker, status = map(exits.enter_context, map(ann.stream, ["user", *names]))
        assert user.get(WAIT_S).account.available == 1000
        ann.buy(market, "yes", price, 2)
        new_trader().buy(market, "no", 10 - price, 2)
        operator.close_market(market)
        operator.settle_market(market, "yes")

        trade = trades.get(WAIT_S)
        assert (trade.stream, trade.price, trade.quantity) == (names[0], price, 2)
        assert next_event(ticker, events.TickerUpdate, lambda e: e.volume).last_price == price
        assert next_event(status, events.StatusUpdate, lambda e: e.outcome).yes_value == 10
        assert next_event(user, events.UserUpdate, lambda e: e.fills).fills[0].price == price
        paid = next_event(user, events.UserUpdate, lambda e: e.settlements)
        assert paid.settlements[0].amount == 20


def test_orders_end_with_a_stream_that_cancels_on_disconnect(new_trader, market):
    ann = new_trader()
    with ann.stream(cancel_on_disconnect=True):
        placed = ann.buy(market, "yes", 4, 2)
        assert ann.open_orders()
    wait_for(lambda: ann.order(placed.order_id).reason == "disconnected", "the cancel")


def test_a_stream_ends_with_an_error_when_its_key_is_revoked(exchange, connect, new_trader):
    ann = new_trader()
    key = ann.create_key()
    with connect(exchange.url(), key.api_key).stream("user") as user:
        ann.revoke_key(key.key_id)
        with pytest.raises(errors.Unauthenticated):
            list(iter(partial(user.get, WAIT_S), None))


def test_a_reader_that_falls_behind_is_told_and_gets_a_snapshot(new_trader, market, monkeypatch):
    monkeypatch.setattr(stream, "MAX_UNREAD", 3)
    ann = new_trader()
    with ann.stream("user") as user, ann.live_book(market) as book:
        for _ in range(3):
            ann.buy(market, "yes", 1, 1)
        wait_until_equal(book, ann)
        wait_for(lambda: user._unread and isinstance(user._unread[0], events.Stale), "the overflow")
        assert user.get().stream == "user"
        assert len(next_event(user, events.UserUpdate).orders) == 3


def depth(seq, **more):
    return "depth@m", {"e": "depth", "b": [], "a": [], "seq": seq, **more}


def trade(seq):
    terms = {"t": "1", "s": "m", "p": 1, "q": "1", "m": True, "T": 0}
    return "trade@m", {"e": "trade", "seq": seq, **terms}


def heartbeat(seqs):
    return "heartbeat", {"e": "heartbeat", "seq": seqs}


@pytest.mark.parametrize(
    ("arriving", "passed_on", "asks_again"),
    [
        ([depth(1, snapshot=True), depth(2), heartbeat({"depth@m": 2})], [1, 2], False),
        ([depth(1, snapshot=True), depth(3), depth(4)], [1, "stale"], True),
        ([depth(1, snapshot=True), depth(1)], [1, "stale"], True),
        ([depth(1, snapshot=True), heartbeat({"depth@m": 2}), depth(3)], [1, "stale"], True),
        ([depth(1, snapshot=True), heartbeat({})], [1, "stale"], True),
        ([depth(9, snapshot=True), depth(2, snapshot=True), depth(3)], [9, 2, 3], False),
        ([trade(5), trade(7), trade(8)], [5, "stale", 7, 8], False),
        ([trade(5), ("trade@m", {"e": "gap", "seq": 9}), trade(10)], [5, "stale", 10], False),
    ],
)
def test_nothing_out_of_sequence_is_passed_on_in_silence(arriving, passed_on, asks_again):
    seen = []
    sequencer = Sequencer([arriving[0][0]], seen.append)
    for name, data in arriving:
        sequencer.take(name, json.dumps(data).encode())
    assert [getattr(event, "seq", "stale") for event in seen] == passed_on
    assert bool(sequencer.wanted) == asks_again


class Burst:
    """Traders who send crossing orders without a pause, and a reader who checks every book."""

    def __init__(self, traders, book):
        self.placed = {trader: [] for trader in traders}
        self._book = book

    def __enter__(self):
        self._stop, self._pool = threading.Event(), ThreadPoolExecutor(len(self.placed) + 1)
        self._work = [self._pool.submit(self._trade, trader) for trader in self.placed]
        self._work.append(self._pool.submit(self._watch))
        self.wait_for_more()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._pool.shutdown()
        for work in self._work:
            work.result()

    def wait_for_more(self):
        goals = [(placed, len(placed) + 50) for placed in self.placed.values()]
        wait_for(
            lambda: (
                all(len(placed) >= goal for placed, goal in goals)
                or any(work.done() for work in self._work)
            ),
            "more orders",
        )

    def _trade(self, trader):
        chance, market = random.Random(trader.user_id), self._book.market
        while not self._stop.is_set():
            terms = [
                (chance.choice(("yes", "no")), Decimal(chance.randint(35, 55)) / 10, size)
                for size in range(1, 6)
            ]
            *batched, alone = (messages.order("buy", market, *order) for order in terms)
            results = [*trader.batch(batched), trader.send(alone)]
            self.placed[trader] += [result.order_id for result in results]

    def _watch(self):
        while not self._stop.is_set():
            self._book.wait(0.1)
            with suppress(errors.StaleBook):
                seen = self._book.read(1)
                assert not (seen.bids and seen.asks) or seen.best_bid < seen.best_ask


@pytest.fixture
def breakable(new_exchange, connect):
    exchange = new_exchange(processes=("web", "matcher", "persistence", GATEWAY))
    return exchange, partial(connect, exchange.url(), retry_for_s=60)


def test_through_failures_the_book_heals_and_no_order_or_fill_is_doubled_or_lost(breakable):
    exchange, connect = breakable
    traders = [
        connect(user.key, user_id=user.id, websocket=True)
        for user in (exchange.user(10**9) for _ in range(2))
    ]

    def kill_the_gateway():
        exchange.kill(GATEWAY)
        wait_for(lambda: book.is_stale, "the book to go stale")
        exchange.start(GATEWAY, "matcher.2")

    def fail_over():
        leader = wait_for(partial(lease.holder, exchange.store.redis), "a leader")
        is_first = leader.endswith(f":{exchange.processes['matcher'].pid}")
        exchange.kill("matcher" if is_first else "matcher.2")
        wait_for(lambda: lease.holder(exchange.store.redis) not in (None, leader), "a new leader")

    with traders[0].live_book(exchange.market()) as book, traders[0].stream("user") as user:
        burst = Burst(traders, book)
        for fault in (lambda: None, kill_the_gateway, partial(exchange.start, "redis"), fail_over):
            with burst:
                fault()
                burst.wait_for_more()
            wait_until_equal(book, traders[0])
        fills, streamed = list(traders[0].fills(oldest_first=True)), []
        while len(streamed) < len(fills):
            streamed += next_event(user, events.UserUpdate).fills
        assert streamed == fills

    for trader, placed in burst.placed.items():
        assert [order.order_id for order in trader.orders()] == placed[::-1]


def test_a_book_whose_gateway_freezes_says_so_and_heals(breakable):
    exchange, connect = breakable
    ann, market = connect(exchange.user().key), exchange.market()
    with ann.live_book(market, silence_s=2) as book:
        exchange.processes[GATEWAY].freeze()
        ann.buy(market, "yes", 5, 1)
        wait_for(lambda: "heartbeat" in (book.stale_because or ""), "the book to go stale")
        with pytest.raises(errors.StaleBook):
            book.read()
        exchange.processes[GATEWAY].thaw()
        wait_until_equal(book, ann)
