"""One bot's orders a second through each Python client, over HTTP and over its WebSocket."""

import asyncio
import time
from collections.abc import Iterator
from itertools import cycle
from typing import Any

from benchmarks import flow, venues
from benchmarks.figures import Figures
from oddsmith.client import AsyncClient, Client, messages
from oddsmith.client.models import OrderPlaced
from oddsmith.client.request import Request

IN_FLIGHT = 64
FLOW_ORDERS = 20_000
WAYS = {"HTTP": False, "WebSocket": True}


def measure(figures: Figures, rounds: int, seconds: float) -> None:
    with venues.oddsmith(traders=1) as venue:
        url, key = venue.exchange.url(), venue.keys[0]
        for seed in range(rounds):
            orders, rates = _orders(seed), {}
            for way, websocket in WAYS.items():
                with Client(url, key, websocket=websocket) as client:
                    rates[f"Client, {way}"] = _one_at_a_time(client, orders, seconds)
                many = _many_at_a_time(AsyncClient(url, key, websocket=websocket), orders, seconds)
                rates[f"AsyncClient with {IN_FLIGHT} in flight, {way}"] = asyncio.run(many)
            for name, rate in rates.items():
                figures.add(f"Orders/s, {name}", rate)
            slowest = rates.pop("Client, HTTP")
            for name, rate in rates.items():
                figures.add(f"{name}, times Client over HTTP", rate / slowest)
        venue.require_clean_audit()


def _orders(seed: int) -> Iterator[Request[OrderPlaced]]:
    """Of one user, so those that cross cancel and do not trade."""
    terms: list[dict[str, Any]] = list(
        map(flow.as_yes_or_no, flow.crossing_flow(FLOW_ORDERS, 1, seed))
    )
    for order in cycle(terms):
        side, price, quantity = order["side"], str(order["price"]), order["quantity"]
        yield messages.order("buy", flow.MARKET, side, price, quantity, self_trade="cancel_maker")


def _one_at_a_time(client: Client, orders: Iterator[Request[OrderPlaced]], seconds: float) -> float:
    client.cancel_all()  # It also opens the connection.
    started, placed = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < seconds:
        client.send(next(orders))
        placed += 1
    return placed / elapsed


async def _many_at_a_time(
    client: AsyncClient, orders: Iterator[Request[OrderPlaced]], seconds: float
) -> float:
    async def keep_sending() -> int:
        placed = 0
        while time.perf_counter() - started < seconds:
            await client.send(next(orders))
            placed += 1
        return placed

    async with client:
        await client.cancel_all()
        started = time.perf_counter()
        counts = await asyncio.gather(*(keep_sending() for _ in range(IN_FLIGHT)))
        return sum(counts) / (time.perf_counter() - started)
