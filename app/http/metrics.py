"""The exchange in Prometheus's terms. Every figure comes from Redis, so any web process will do."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import get_args

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)

from app.access import Desk
from engine.errors import Code
from tasks.monitoring import measures, status

MEDIA_TYPE = CONTENT_TYPE_PLAIN_0_0_4


@dataclass
class _Scrape:
    now: status.Status
    totals: Mapping[str, int]

    def collect(self) -> Iterator[Metric]:
        yield self._counts("command", "Commands that reached the matcher", ["type", "outcome"])
        yield self._counts("error", "Errors that callers were sent", ["interface", "code"])
        bounds = [*(str(ms / 1000) for ms in measures.LATENCY_BOUNDS_MS), "+Inf"]
        yield HistogramMetricFamily(
            "oddsmith_command_latency_seconds",
            "From a command's admission to its commit",
            buckets=list(
                zip(bounds, accumulate(measures.latency_buckets(self.totals)), strict=True)
            ),
            sum_value=self.totals.get(measures.LATENCY_SUM, 0) / 1000,
        )
        now = self.now
        yield CounterMetricFamily(
            "oddsmith_failovers", "Changes of lease since the first", now.failovers
        )
        queues = GaugeMetricFamily("oddsmith_queue_length", "Items waiting", labels=["queue"])
        for name, length in now.queues.items():
            queues.add_metric([name], length)
        yield queues
        for name, meaning, value in (
            ("healthy", "1 if commands get through and SQL keeps up", now.healthy),
            ("has_leader", "1 if a matcher holds the lease", now.leader is not None),
            ("commands_per_second", "Over the last 10 seconds", now.commands_per_second),
            ("persistence_lag_entries", "Journal entries not yet in SQL", now.persistence_lag),
            ("persistence_lag_rows", "Changed rows not yet in SQL", now.unsaved_rows),
            ("dead_letters", "Commands that made the engine fail", now.dead_letters),
        ):
            yield GaugeMetricFamily(f"oddsmith_{name}", meaning, value)

    def _counts(self, kind: str, meaning: str, labels: list[str]) -> Metric:
        family = CounterMetricFamily(f"oddsmith_{kind}s", meaning, labels=labels)
        for values, count in measures.labelled(self.totals, kind):
            family.add_metric(values, count)
        return family


def render(desk: Desk) -> bytes:
    # Prometheus sees no increase in a series that first appears at 1, so these start at 0.
    totals = {
        name: 0
        for interface in ("http", "websocket")
        for code in get_args(Code)
        for name in measures.of_error(interface, code)
    }
    totals.update(desk.store.counters.totals())
    return generate_latest(_Scrape(status.read(desk.store, desk.sender), totals))
