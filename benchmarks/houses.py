"""What a house and an event cost: rates beside a plain market's, and the slowest single steps."""

import random
import time
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import flow, load, seeding, throughput, venues
from benchmarks.figures import Figures, time_ms
from engine.commands import Command
from engine.exchange import Exchange
from engine.money import MAX_QUANTITY, UNIT
from engine.records import Side
from engine.rules.creation import CreateEvent, CreateMarket, NewOutcome
from engine.rules.markets import CloseMarket
from engine.rules.orders import CreateOrder
from engine.rules.settlement import SettleMarket
from engine.rules.transfers import OnRamp
from persistence.redis import lease

SUBSIDY = 10_000 * UNIT
ENGINE_ORDERS, MESSAGE_ORDERS = 50_000, 100
HOLDERS = 100_000
TRADERS = [f"trader{number}" for number in range(venues.TRADERS)]


def _event(name: str, outcomes: int, subsidy: int = SUBSIDY, tick: int = UNIT // 10) -> CreateEvent:
    listed = [NewOutcome(f"{name}{number}", str(number)) for number in range(outcomes)]
    return CreateEvent(name, name, listed, subsidy=subsidy, tick=tick)


QUESTIONS = [CreateMarket("housed", "housed", subsidy=SUBSIDY), _event("twenty", 20)]
MARKETS = {
    "plain": [flow.MARKET],
    "house": ["housed"],
    "event of 20": [f"twenty{number}" for number in range(20)],
}


def measure(figures: Figures, rounds: int, seconds: float) -> None:
    for seed in range(rounds):
        _compare(figures, "Engine", seed, _in_the_engine)
        for name, slowest_ms in _slowest_orders():
            figures.add(f"Event of 100, {name}, ms", slowest_ms)
        with venues.oddsmith() as venue:
            seeding.run(venue, QUESTIONS)
            _compare(figures, "HTTP", seed, partial(_served, venue, 1, seconds))
            _compare(figures, "Batch", seed, partial(_served, venue, MESSAGE_ORDERS, seconds))
            venue.require_clean_audit()
    _time_correction(figures)


def _compare(figures: Figures, way: str, seed: int, rate_of: Callable[[str, int], float]) -> None:
    kinds = list(MARKETS)
    rates = {kind: rate_of(kind, seed) for kind in kinds[seed % 3 :] + kinds[: seed % 3]}
    figures.add(f"{way} orders/s, plain, beside houses", rates["plain"])
    for kind in kinds[1:]:
        figures.add(f"{way}, {kind}, times plain", rates[kind] / rates["plain"])


def _orders(kind: str, count: int, run: int, seed: int) -> list[CreateOrder]:
    """The usual limit orders in a plain market. Elsewhere each is a market order, to the house."""
    rng, orders = random.Random(seed), []
    plain = flow.crossing_flow(count, len(TRADERS), seed)
    if run > 1:
        plain = flow.in_runs(count, len(TRADERS), run, seed)
    for each in plain:
        trader, market = TRADERS[each.trader], rng.choice(MARKETS[kind])
        if kind == "plain":
            ticks = each.ticks if each.is_bid else flow.PAYOUT_TICKS - each.ticks
            side: Side = "yes" if each.is_bid else "no"
            orders.append(CreateOrder(trader, market, side, each.quantity, ticks * UNIT // 10))
        else:
            side = "yes" if rng.random() < 0.5 else "no"
            orders.append(CreateOrder(trader, market, side, each.quantity, type="market"))
    return orders


def _exchange_with(*commands: Command) -> Exchange:
    exchange = Exchange(max_open_orders=1_000_000)
    deposits = (OnRamp(trader, 10**11 * UNIT, trader) for trader in TRADERS)
    for command in (*deposits, *commands):
        if (reply := exchange.apply(command)).type == "ERROR":
            raise RuntimeError(reply.payload)
    exchange.finish()
    return exchange


def _in_the_engine(kind: str, seed: int) -> float:
    exchange = _exchange_with(CreateMarket(flow.MARKET, flow.MARKET), *QUESTIONS)
    orders = _orders(kind, ENGINE_ORDERS, 1, seed)
    started = time.process_time()
    for at in range(0, len(orders), MESSAGE_ORDERS):
        exchange.begin(at)
        for order in orders[at : at + MESSAGE_ORDERS]:
            exchange.apply(order)
        exchange.finish()
    elapsed = time.process_time() - started
    if sum(book.stats.trade_count for book in exchange.state.books.values()) < len(orders) / 3:
        raise RuntimeError("too few orders traded")
    return len(orders) / elapsed


def _served(venue: venues.Oddsmith, size: int, seconds: float, kind: str, seed: int) -> float:
    """Single orders or batches of `size`, until SQL has caught up."""
    orders, requests = _orders(kind, throughput.FLOW_ORDERS, size, seed), []
    for at in range(0, len(orders), size):
        data = [
            {"market": o.market, "side": o.side, "quantity": o.quantity, "type": o.type}
            | ({"price": o.price / UNIT} if o.price else {})
            for o in orders[at : at + size]
        ]
        batch = [{"type": "CREATE_ORDER", "data": each} for each in data]
        path, body = ("/v1/batch", batch) if size > 1 else ("/v1/orders", data[0])
        requests.append(load.post(path, body, venue.keys[TRADERS.index(orders[at].user_id)]))
    clients = throughput.BATCH_CLIENTS if size > 1 else throughput.CLIENTS
    return throughput.until_saved(venue, requests, clients, seconds).rate


def _slowest_orders() -> Iterator[tuple[str, float]]:
    """One order for as much as may be asked, from the engine's start of a commit to its end."""
    fine = _event("wide", 100, subsidy=10**8 * UNIT, tick=UNIT // 1000)
    markets, tick = [outcome.market for outcome in fine.outcomes], fine.tick

    def bid(number: int, market: str, quantity: int, price: int) -> CreateOrder:
        return CreateOrder(TRADERS[1 + number % 60], market, "yes", quantity, price)

    books: dict[str, list[Command]] = {
        "empty books": [],
        "100,000 small bids passed": [
            bid(n, markets[1 + n % 99], 1, (1 + n // 99 % 90) * tick) for n in range(100_000)
        ],
        "huge bids that add up to more than the payout": [
            bid(n, markets[1 + n], MAX_QUANTITY, 6 * UNIT) for n in range(99)
        ],
    }
    for name, resting in books.items():
        exchange = _exchange_with(fine, *resting)

        def sweep(market: str, exchange: Exchange = exchange) -> None:
            order = CreateOrder(TRADERS[0], market, "yes", MAX_QUANTITY, type="market")
            if not exchange.apply(order).payload.fills:
                raise RuntimeError("the order did not trade")
            exchange.finish()

        yield name, max(time_ms(partial(sweep, market)) for market in markets[:5])


def _time_correction(figures: Figures) -> None:
    """A second market settles in between, so that the holders have to be read back from SQL."""
    with venues.oddsmith(traders=0) as venue:
        seeding.holders(venue, "popular", HOLDERS)
        for market in ("popular", flow.MARKET):
            seeding.run(venue, [CloseMarket(market), SettleMarket(market, "yes")])
        token, body = venue.exchange.store.redis.get(lease.KEY), {"outcome": "no", "note": "-"}
        correct = partial(venue.operator.post, "/v1/markets/popular/correct", json=body)
        figures.add(
            f"Correct {HOLDERS:,} holders, ms", time_ms(lambda: correct().raise_for_status())
        )
        if venue.exchange.store.redis.get(lease.KEY) != token:
            raise RuntimeError("the matcher lost its lease")
        venue.require_clean_audit()
