"""Orders a second and latency through each interface, with the rivals in the same rounds."""

import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import Any

from benchmarks import flow, load, venues
from benchmarks.figures import Figures
from oddsmith.client import Client, messages
from oddsmith.client.models import OrderPlaced
from oddsmith.local.scratch import DatabaseKind

CLIENTS = 64
FEW_USERS, MANY_USERS = 200, 2000
SOCKETS = 16
SOCKET_WINDOW = 100
BATCH_SIZE = 100
BATCH_CLIENTS = 16
FLOW_ORDERS = 64_000
DATABASES: tuple[DatabaseKind, ...] = ("sqlite", "postgresql")


def over_http(
    venue: venues.Venue,
    clients: int,
    seconds: float,
    seed: int,
    markets: Sequence[str] = (flow.MARKET,),
    traders: int = venues.TRADERS,
) -> load.Run:
    plain = flow.crossing_flow(FLOW_ORDERS, traders, seed)
    # Ten at a time to a market, so that they meet however many markets there are.
    orders = [o._replace(market=markets[n // 10 % len(markets)]) for n, o in enumerate(plain)]
    requests = [[venue.request(order) for order in orders[at::clients]] for at in range(clients)]
    load.over_http(venue.port, requests, venue.tally, seconds=1)  # To warm up.
    run = load.over_http(venue.port, requests, venue.tally, seconds)
    if run.failed_requests:
        raise RuntimeError(f"{run.failed_requests} requests failed")
    return _trading(run)


def over_websocket(
    venue: venues.Oddsmith, sockets: int, window: int, seconds: float, seed: int
) -> load.Run:
    """Each socket is one trader's, and keeps `window` orders in flight."""
    frames: dict[str, list[bytes]] = {key: [] for key in venue.keys[:sockets]}
    orders = flow.crossing_flow(FLOW_ORDERS, sockets, seed)
    if window > 1:
        orders = flow.in_runs(FLOW_ORDERS, sockets, window, seed)
    for number, order in enumerate(orders):
        message = {"id": number, "type": "CREATE_ORDER", "data": venues.order_data(order)}
        frames[venue.keys[order.trader]].append(load.ws_frame(message))
    return _trading(load.over_websocket(venue.port, frames, window, seconds))


def in_batches(
    venue: venues.Oddsmith, seconds: float, seed: int, with_ids: bool = False
) -> load.Run:
    """Each batch is one trader's, and the clock runs until SQL has caught up."""
    orders = flow.in_runs(FLOW_ORDERS, len(venue.keys), BATCH_SIZE, seed)
    messages = []
    for number, order in enumerate(orders):
        retry_id = {"clientOrderId": f"{load.UNIQUE}-{number}"} if with_ids else {}
        messages.append({"type": "CREATE_ORDER", "data": venues.order_data(order) | retry_id})
    requests = [
        load.post("/v1/batch", messages[at : at + BATCH_SIZE], venue.keys[orders[at].trader])
        for at in range(0, len(messages), BATCH_SIZE)
    ]
    return until_saved(venue, requests, BATCH_CLIENTS, seconds)


def until_saved(
    venue: venues.Oddsmith, requests: list[bytes], clients: int, seconds: float
) -> load.Run:
    started, shares = time.perf_counter(), [requests[at::clients] for at in range(clients)]
    run = load.over_http(venue.port, shares, venue.tally, seconds)
    venue.exchange.wait_until_saved(timeout_s=600)
    run.seconds = time.perf_counter() - started
    return _trading(run)


def single_orders(figures: Figures, rounds: int, seconds: float) -> None:
    for seed in range(rounds):
        rate, median, tail = {}, {}, {}
        starts = (venues.oddsmith, venues.textbook, venues.matching_engine)
        for start in starts[seed % 3 :] + starts[: seed % 3]:
            name = start.__name__.replace("_", "-")
            with start() as venue:
                alone = over_http(venue, 1, seconds / 2, seed)
                median[name] = figures.add(f"One client, median ms, {name}", alone.latency_ms(50))
                tail[name] = figures.add(f"One client, p99 ms, {name}", alone.latency_ms(99))
                crowd = over_http(venue, CLIENTS, seconds, seed)
                rate[name] = figures.add(f"HTTP orders/s, {name}", crowd.rate)
                if isinstance(venue, venues.Oddsmith):
                    single = over_websocket(venue, CLIENTS, 1, seconds, seed).rate
                    figures.add("WebSocket orders/s, one in flight", single)
                    piped = over_websocket(venue, SOCKETS, SOCKET_WINDOW, seconds, seed).rate
                    figures.add("WebSocket orders/s, pipelined", piped)
                    venue.require_clean_audit()
        figures.add("HTTP, times textbook", rate["oddsmith"] / rate["textbook"])
        figures.add("HTTP, times matching-engine", rate["oddsmith"] / rate["matching-engine"])
        figures.add(
            "WebSocket, one in flight, times matching-engine", single / rate["matching-engine"]
        )
        figures.add("WebSocket, pipelined, times matching-engine", piped / rate["matching-engine"])
        figures.add("Median latency, times textbook", median["oddsmith"] / median["textbook"])
        figures.add("p99 latency, times textbook", tail["oddsmith"] / tail["textbook"])


def many_users(figures: Figures, rounds: int, seconds: float) -> None:
    """On one exchange, each request under the key of the next of so many users."""
    with venues.oddsmith(traders=MANY_USERS) as venue:
        for seed in range(rounds):
            rate = {}
            for count in (FEW_USERS, MANY_USERS)[:: -1 if seed % 2 else 1]:
                run = over_http(venue, CLIENTS, seconds, seed, traders=count)
                rate[count] = figures.add(f"HTTP orders/s, {count} users", run.rate)
            ratio = rate[MANY_USERS] / rate[FEW_USERS]
            figures.add(f"HTTP, {MANY_USERS} users, times {FEW_USERS}", ratio)
        venue.require_clean_audit()


def by_the_client(figures: Figures, rounds: int, seconds: float) -> None:
    """As most bots trade: one thread, a `clientOrderId` on every order, and a market with fees."""
    with venues.oddsmith() as venue, Client(venue.exchange.url(), venue.keys[0]) as client:
        market = {"market": "fees", "title": "fees", "feeRate": "0.07"}
        venue.operator.post("/v1/markets", json=market).raise_for_status()
        for seed in range(rounds):
            terms: list[dict[str, Any]] = list(
                map(flow.as_yes_or_no, flow.crossing_flow(FLOW_ORDERS, 1, seed))
            )
            with Client(venue.exchange.url(), venue.keys[1]) as other:
                for size, name in ((1, "one at a time"), (BATCH_SIZE, "in batches")):
                    rate = _trade_for(seconds, (client, other), cycle(terms), size)
                    figures.add(f"Python client orders/s, {name}", rate)
        venue.require_clean_audit()


def _trade_for(
    seconds: float, clients: tuple[Client, Client], terms: Iterator[dict[str, Any]], size: int
) -> float:
    """One client buys YES and the other NO, so that neither meets its own orders."""
    started, placed = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < seconds:
        orders = list(islice(terms, 2 * size))
        for side, client in zip(("yes", "no"), clients, strict=True):
            own = [
                messages.order("buy", "fees", o["side"], str(o["price"]), o["quantity"])
                for o in orders
                if o["side"] == side
            ]
            results = client.batch(own) if size > 1 else list(map(client.send, own))
            placed += sum(isinstance(result, OrderPlaced) for result in results)
    return placed / elapsed


def batches(figures: Figures, rounds: int, seconds: float) -> None:
    for seed in range(rounds):
        for database in DATABASES:
            with venues.matching_engine() as rival:
                rival_rate = over_http(rival, CLIENTS, min(seconds, 8), seed).rate
                figures.add("HTTP orders/s, matching-engine, beside batches", rival_rate)
            with venues.oddsmith(database) as venue:
                rate = figures.add(
                    f"Batch orders/s, {database}", in_batches(venue, seconds, seed).rate
                )
                venue.require_clean_audit()
            figures.add(f"Batches on {database}, times matching-engine", rate / rival_rate)


def _trading(run: load.Run) -> load.Run:
    if run.traded < run.orders / 3:
        raise RuntimeError(f"only {run.traded} of {run.orders} orders traded")
    return run
