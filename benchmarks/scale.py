"""A large exchange beside a nearly empty one, and the operations that grow with their job."""

import re
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import seeding, throughput, venues
from benchmarks.figures import Figures, time_ms
from benchmarks.flow import MARKET
from benchmarks.venues import Oddsmith
from engine.rules.creation import CreateMarket
from engine.rules.orders import CreateOrder
from oddsmith.local.scratch import wait_for
from persistence.operations import backup
from persistence.redis import lease

USERS, MARKETS, OPEN_ORDERS, HOLDERS = 10_000, 3000, 1_000_000, 100_000
READS = {"open orders": "/v1/orders/open", "account": "/v1/account", "history": "/v1/orders"}


def measure(figures: Figures, rounds: int, seconds: float) -> None:
    with venues.oddsmith() as small, venues.oddsmith() as large:
        seeding.crowd(large, USERS, MARKETS, OPEN_ORDERS)
        figures.add("Large: matcher MB", large.megabytes("matcher"))
        _compare_reads(figures, small, large)
        figures.add("Large: recovery s", _recovery_s(large))
        seeding.crowd(small, 0, MARKETS, 0)
        everywhere = [f"market{number}" for number in range(MARKETS)]
        for seed in range(rounds):
            empty, full = (
                throughput.over_http(venue, throughput.CLIENTS, seconds, seed, everywhere)
                for venue in (small, large)
            )
            figures.add("Large: HTTP rate, times empty", full.rate / empty.rate)
            figures.add("Large: longest wait at 64 clients, ms", max(full.latencies_s) * 1000)
        small.require_clean_audit()
        throughput.in_batches(large, seconds * 3, seed=0)
        trades = large.operator.get(f"/v1/markets/{MARKET}").json()["tradeCount"]
        figures.add("Large: trades since", trades)
        figures.add("Large: recovery with that history, s", _recovery_s(large))
        figures.add("Large: matcher MB after recovery", large.megabytes("matcher"))
        _time_big_steps(figures, large)
        figures.add("Large: audit s", time_ms(large.require_clean_audit) / 1000)
        with tempfile.TemporaryDirectory() as folder:
            back_up = partial(backup.back_up, large.exchange.store, Path(folder) / "backup.db")
            figures.add("Large: backup s", time_ms(back_up) / 1000)


def _compare_reads(figures: Figures, small: Oddsmith, large: Oddsmith) -> None:
    """The same user, with the same 100 orders, on each; the requests alternate."""
    order = {"userId": "trader0", "market": MARKET, "side": "yes", "price": 1, "quantity": 1}

    def place(venue: Oddsmith) -> str:
        return str(venue.operator.post("/v1/orders", json=order).json()["orderId"])

    def read_ms(path: str, venue: Oddsmith) -> float:
        return time_ms(lambda: venue.operator.get(f"{path}?userId=trader0").raise_for_status())

    def cancel_ms(venue: Oddsmith) -> float:
        path = f"/v1/orders/{place(venue)}"
        return time_ms(lambda: venue.operator.delete(path).raise_for_status())

    for venue in (small, large):
        for _ in range(100):
            place(venue)
    timers: dict[str, Callable[[Oddsmith], float]] = {
        **{name: partial(read_ms, path) for name, path in READS.items()},
        "cancel": cancel_ms,
    }
    for name, timer in timers.items():
        on_small, on_large = zip(*((timer(small), timer(large)) for _ in range(200)), strict=True)
        ratio = statistics.median(on_large) / statistics.median(on_small)
        figures.add(f"Large: {name} time, times empty", ratio)


def _recovery_s(venue: Oddsmith) -> float:
    """As the matcher logs it: from holding the lease to being able to trade."""
    exchange = venue.exchange
    exchange.stop("matcher")
    exchange.start("matcher")
    wait_for(lambda: lease.holder(exchange.store.redis), "a leader")
    exchange.wait_until_ready()
    return float(re.findall(r"Recovered .* in ([\d.]+) s", exchange.log("matcher"))[-1])


def _time_big_steps(figures: Figures, venue: Oddsmith) -> None:
    def call(method: str, path: str, body: object = None) -> float:
        return time_ms(lambda: venue.operator.request(method, path, json=body).raise_for_status())

    deep = (CreateOrder(f"user{n % USERS}", "deep", "yes", 1, seeding.TICK) for n in range(HOLDERS))
    busy = (CreateOrder("trader0", "busy", "yes", 1, seeding.TICK) for _ in range(10_000))
    call("DELETE", "/v1/orders?userId=trader0")
    seeding.run(venue, [CreateMarket("deep", "deep"), CreateMarket("busy", "busy"), *deep, *busy])
    seeding.holders(venue, "popular", HOLDERS)
    token = venue.exchange.store.redis.get(lease.KEY)
    figures.add("Cancel 10,000 orders, ms", call("DELETE", "/v1/orders?userId=trader0"))
    figures.add("Close on 100,000 orders, ms", call("POST", "/v1/markets/deep/close"))
    call("POST", "/v1/markets/popular/close")
    settle_ms = call("POST", "/v1/markets/popular/settle", {"outcome": "yes"})
    figures.add("Settle 100,000 holders, ms", settle_ms)
    if venue.exchange.store.redis.get(lease.KEY) != token:
        raise RuntimeError("the matcher lost its lease")
