import json
import subprocess
from collections.abc import Callable
from pathlib import Path

import click

from benchmarks import (
    chart,
    clients,
    endurance,
    fanout,
    features,
    houses,
    rankings,
    records,
    rivals,
    scale,
    throughput,
)
from benchmarks.figures import Figures
from benchmarks.venues import REPOSITORY


def _engines(figures: Figures, rounds: int) -> None:
    for seed in range(rounds):
        command = [str(rivals.python()), "-m", "benchmarks.engines", str(seed)]
        rates = json.loads(subprocess.check_output(command, cwd=REPOSITORY))
        for name, rate in sorted(rates.items()):
            figures.add(f"Engine orders/s, {name}", rate)
        for name in sorted(rates.keys() - {"oddsmith"}):
            figures.add(f"Engine, times {name}", rates["oddsmith"] / rates[name])


# Each part's usual length in seconds, and how to run it with figures, rounds and seconds.
PARTS: dict[str, tuple[float, Callable[[Figures, int, float], None]]] = {
    "orders": (8, throughput.single_orders),
    "users": (8, throughput.many_users),
    "client": (4, throughput.by_the_client),
    "clients": (3, clients.measure),
    "batches": (60, throughput.batches),
    "engines": (0, lambda figures, rounds, _: _engines(figures, rounds)),
    "houses": (6, houses.measure),
    "rankings": (60, lambda figures, _, seconds: rankings.measure(figures, seconds)),
    "records": (0, lambda figures, *_: records.measure(figures)),
    "scale": (8, scale.measure),
    "features": (0, lambda figures, *_: features.measure(figures)),
    "fanout": (20, lambda figures, _, seconds: fanout.measure(figures, seconds)),
    "idle": (20, lambda figures, _, seconds: endurance.idle(figures, seconds)),
    "soak": (600, lambda figures, _, seconds: endurance.soak(figures, seconds)),
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--rounds", default=3, show_default=True)
@click.option("--seconds", type=float, help="For each timed run, in place of the part's own.")
@click.option("--chart", "svg", type=click.Path(path_type=Path), help="Draw orders/s in this file.")
def main(parts: tuple[str, ...], rounds: int, seconds: float | None, svg: Path | None) -> None:
    """Run the parts named, or all of them. Run nothing else meanwhile."""
    figures = Figures()
    for name in parts or PARTS:
        usual_s, run = PARTS[name]
        run(figures, rounds, seconds or usual_s)
    figures.show()
    if svg:
        chart.draw(figures, svg)


main()
