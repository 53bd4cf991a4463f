"""Collects each figure over the rounds, and shows its median with its spread."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable

import click


class Figures:
    def __init__(self) -> None:
        self.rounds: defaultdict[str, list[float]] = defaultdict(list)

    def add(self, name: str, value: float) -> float:
        self.rounds[name].append(value)
        click.echo(f"  {name}: {_short(value)}", err=True)
        return value

    def median(self, name: str) -> float:
        return statistics.median(self.rounds[name])

    def show(self) -> None:
        click.echo("| Figure | Median | Spread |\n|---|---|---|")
        for name, values in self.rounds.items():
            spread = f"{_short(min(values))} to {_short(max(values))}" if len(values) > 1 else ""
            click.echo(f"| {name} | {_short(self.median(name))} | {spread} |")


def time_ms(action: Callable[[], object], repeats: int = 1) -> float:
    """The median of so many runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append((time.perf_counter() - started) * 1000)
    return statistics.median(times)


def _short(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
