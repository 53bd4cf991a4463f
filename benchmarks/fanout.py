"""1,000 subscribers to one market's depth and trades, under 1,000 orders a second."""

import asyncio
import re
import resource
import statistics
import time
from collections.abc import Callable
from functools import lru_cache

import uvloop

from benchmarks import flow, load, venues
from benchmarks.figures import Figures
from benchmarks.flow import MARKET
from persistence.clock import wall_ms

SUBSCRIBERS = 1000
ORDERS_PER_SECOND = 1000
TRADERS = 8

_NUMBERED = re.compile(rb'"e":"(depth|trade)"[^{}]*?"seq":(\d+)')
_TRADE_TIME = re.compile(rb'"T":(\d+),"seq"')


@lru_cache(maxsize=256)
def _read(frames: bytes) -> tuple[dict[bytes, range], int | None]:
    """Each stream's run of numbers, and the oldest trade's time. Subscribers get the same bytes."""
    seqs: dict[bytes, list[int]] = {}
    for kind, seq in _NUMBERED.findall(frames):
        seqs.setdefault(kind, []).append(int(seq))
    runs = {kind: range(found[0], found[-1] + 1) for kind, found in seqs.items()}
    if any(list(runs[kind]) != found for kind, found in seqs.items()):
        raise RuntimeError("a stream skipped")
    oldest = _TRADE_TIME.search(frames)
    return runs, int(oldest[1]) if oldest else None


class _Subscriber(load.RawSocket):
    def __init__(self, delays_ms: list[int]) -> None:
        streams = [f"depth@{MARKET}", f"trade@{MARKET}"]
        super().__init__(load.ws_frame({"method": "subscribe", "streams": streams}))
        self._delays_ms = delays_ms
        self.expected = {b"depth": 0, b"trade": 1}
        self.skips = 0

    def on_frames(self, frames: bytes) -> None:
        runs, oldest_ms = _read(frames)
        for kind, run in runs.items():
            self.skips += run.start != self.expected[kind]
            self.expected[kind] = run.stop
        if oldest_ms:
            self._delays_ms.append(wall_ms() - oldest_ms)


class _Trader(load.RawSocket):
    placed = 0

    def on_frames(self, frames: bytes) -> None:
        self.placed += frames.count(b'"ORDER_PLACED"')


def measure(figures: Figures, seconds: float) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(4 * SUBSCRIBERS, most_files), most_files))
    with venues.oddsmith(traders=TRADERS) as venue:
        uvloop.run(_drive(figures, venue, seconds))
        venue.require_clean_audit()


async def _drive(figures: Figures, venue: venues.Oddsmith, seconds: float) -> None:
    delays_ms: list[int] = []
    subscribers = [_Subscriber(delays_ms) for _ in range(SUBSCRIBERS)]
    traders = [_Trader(load.ws_frame({"method": "auth", "key": key})) for key in venue.keys]
    for client in (*traders, *subscribers):
        await load.connect(client, venue.exchange.port("web"))
    await _until(lambda: all(subscriber.expected[b"depth"] for subscriber in subscribers))

    orders = flow.crossing_flow(int(ORDERS_PER_SECOND * seconds), TRADERS, seed=0)
    started = time.perf_counter()
    for number, order in enumerate(orders):
        if (wait_s := started + number / ORDERS_PER_SECOND - time.perf_counter()) > 0:
            await asyncio.sleep(wait_s)
        message = {"type": "CREATE_ORDER", "data": venues.order_data(order)}
        traders[order.trader].transport.write(load.ws_frame(message))
    await _until(lambda: sum(trader.placed for trader in traders) == len(orders))
    figures.add("Fan-out: orders/s", len(orders) / (time.perf_counter() - started))

    last = {
        b"depth": venue.operator.get(f"/v1/markets/{MARKET}/depth").json()["seq"] + 1,
        b"trade": venue.operator.get(f"/v1/markets/{MARKET}").json()["tradeCount"] + 1,
    }
    await _until(lambda: all(subscriber.expected == last for subscriber in subscribers))
    figures.add("Fan-out: subscribers in sequence", sum(not s.skips for s in subscribers))
    percentiles = statistics.quantiles(delays_ms, n=100)
    figures.add("Fan-out: median delay from matcher to subscriber, ms", percentiles[49])
    figures.add("Fan-out: p99 delay, ms", percentiles[98])


async def _until(is_so: Callable[[], bool]) -> None:
    async with asyncio.timeout(30):
        while not is_so():
            await asyncio.sleep(0.01)
