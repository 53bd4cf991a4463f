"""Memory and rate over a long run at full load, and the cost of doing nothing."""

import time

from benchmarks import throughput, venues
from benchmarks.figures import Figures

PERIODS = 10


def soak(figures: Figures, seconds: float) -> None:
    with venues.oddsmith() as venue:
        for period in range(1, PERIODS + 1):
            run = throughput.in_batches(venue, seconds / PERIODS, seed=period)
            # The flow leaves orders behind, which would in time reach each user's limit.
            for trader in range(len(venue.keys)):
                venue.operator.delete(f"/v1/orders?userId=trader{trader}").raise_for_status()
            figures.add(f"Soak {period}/{PERIODS}: orders/s", run.rate)
            if period in (2, PERIODS // 2, PERIODS):
                for name in venue.exchange.processes:
                    figures.add(f"Soak {period}/{PERIODS}: {name} MB", venue.megabytes(name))
        venue.require_clean_audit()


def idle(figures: Figures, seconds: float) -> None:
    with venues.oddsmith() as venue:
        time.sleep(3)  # For the start-up's last work to end.
        before = sum(map(venue.cpu_seconds, venue.exchange.processes))
        time.sleep(seconds)
        used = sum(map(venue.cpu_seconds, venue.exchange.processes)) - before
    figures.add("Idle, % of one core", used / seconds * 100)
