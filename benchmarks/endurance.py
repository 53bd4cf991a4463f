"""Memory and rate over a long run at full load, and the cost of doing nothing."""

import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks import throughput, venues
from benchmarks.figures import Figures

PERIODS = 5
SAMPLES_IN_PERIOD = 40


def soak(figures: Figures, seconds: float) -> None:
    """Batches with a clientOrderId on each order, without a break. Memory is each period's peak."""
    with venues.oddsmith() as venue, ThreadPoolExecutor(1) as watcher:
        watching = watcher.submit(_watch, figures, venue, seconds)
        run = throughput.in_batches(venue, seconds, seed=0, with_ids=True)
        watching.result()
        figures.add("Soak: orders/s until SQL had caught up", run.rate)
        figures.add("Soak: orders", run.orders)
        venue.require_clean_audit()


def _watch(figures: Figures, venue: venues.Oddsmith, seconds: float) -> None:
    def orders_placed() -> int:
        return venue.exchange.store.counters.totals()["command CREATE_ORDER OK"]

    for period in range(1, PERIODS + 1):
        started, before = time.monotonic(), orders_placed()
        peaks = dict.fromkeys(venue.exchange.processes, 0.0)
        for _ in range(SAMPLES_IN_PERIOD):
            time.sleep(seconds / PERIODS / SAMPLES_IN_PERIOD)
            peaks = {name: max(peak, venue.megabytes(name)) for name, peak in peaks.items()}
        rate = (orders_placed() - before) / (time.monotonic() - started)
        figures.add(f"Soak {period}/{PERIODS}: orders/s", rate)
        for name, peak in peaks.items():
            figures.add(f"Soak {period}/{PERIODS}: {name} MB", peak)


def idle(figures: Figures, seconds: float) -> None:
    with venues.oddsmith() as venue:
        time.sleep(3)  # For the start-up's last work to end.
        before = sum(map(venue.cpu_seconds, venue.exchange.processes))
        time.sleep(seconds)
        used = sum(map(venue.cpu_seconds, venue.exchange.processes)) - before
    figures.add("Idle, % of one core", used / seconds * 100)
