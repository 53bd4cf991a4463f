import json
import subprocess
from collections.abc import Callable

import click

from benchmarks import endurance, fanout, rivals, scale, throughput
from benchmarks.figures import Figures
from benchmarks.venues import REPOSITORY


def _engines(figures: Figures, rounds: int) -> None:
    for seed in range(rounds):
        command = [str(rivals.python()), "-m", "benchmarks.engines", str(seed)]
        rates = json.loads(subprocess.check_output(command, cwd=REPOSITORY))
        for name, rate in rates.items():
            figures.add(f"Engine orders/s, {name}", rate)
        for name in list(rates)[1:]:
            figures.add(f"Engine, times {name}", rates["oddsmith"] / rates[name])


# Each part's usual length in seconds, and how to run it with figures, rounds and seconds.
PARTS: dict[str, tuple[float, Callable[[Figures, int, float], None]]] = {
    "orders": (8, throughput.single_orders),
    "batches": (60, throughput.batches),
    "engines": (0, lambda figures, rounds, _: _engines(figures, rounds)),
    "scale": (8, scale.measure),
    "fanout": (20, lambda figures, _, seconds: fanout.measure(figures, seconds)),
    "idle": (20, lambda figures, _, seconds: endurance.idle(figures, seconds)),
    "soak": (600, lambda figures, _, seconds: endurance.soak(figures, seconds)),
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--rounds", default=3, show_default=True)
@click.option("--seconds", type=float, help="For each timed run, in place of the part's own.")
def main(parts: tuple[str, ...], rounds: int, seconds: float | None) -> None:
    """Run the parts named, or all of them. Run nothing else meanwhile."""
    figures = Figures()
    for name in parts or PARTS:
        usual_s, run = PARTS[name]
        run(figures, rounds, seconds or usual_s)
    figures.show()


main()
