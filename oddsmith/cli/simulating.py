"""`oddsmith simulate`."""

import secrets
from contextlib import ExitStack
from typing import Any

import click
import msgspec
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from oddsmith.cli import output
from oddsmith.cli.connection import Address, address_options, exit_codes, is_typed
from oddsmith.cli.servers import plain_errors
from oddsmith.client import Client
from oddsmith.local.scratch import ScratchExchange
from oddsmith.simulation import Simulation, Summary
from tasks.monitoring.auditing import run_audit


@click.command()
@click.option("--users", type=click.IntRange(2, 100_000), default=20, show_default=True)
@click.option("--markets", type=click.IntRange(1, 10_000), default=3, show_default=True)
@click.option("--orders", type=click.IntRange(1, 100_000_000), default=5000, show_default=True)
@click.option("--seed", type=int, help="Repeats the orders of an earlier run.")
@click.option("--demo", is_flag=True, help="Use your running exchange, which must be a demo.")
@address_options
def simulate(
    users: int, markets: int, orders: int, seed: int | None, demo: bool, **options: Any
) -> None:
    """The scratch exchange is audited and then thrown away. With --demo, --url or --data-dir it
    trades on a running exchange instead, but only if that one says that it is a demo.
    """
    address, as_json = Address.take_from(options), options["as_json"]
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    with exit_codes(as_json), plain_errors(), ExitStack() as exits:
        scratch = None
        if demo or is_typed("url") or is_typed("data_dir"):
            client = address.client()
        else:
            scratch = exits.enter_context(ScratchExchange(settings={"ODDSMITH_DEMO": "1"}))
            scratch.start("web", "matcher", "persistence")
            scratch.wait_until_ready()
            client = Client(scratch.url(), scratch.operator_key)
        simulation = Simulation(exits.enter_context(client), seed)
        summary = _run(simulation, users, markets, orders)
        faults = run_audit(scratch.store).faults if scratch else None
    if as_json:
        output.print_json(msgspec.to_builtins(summary) | {"auditFaults": faults})
    else:
        _show(summary, faults)
    raise SystemExit(1 if faults else 0)


def _run(simulation: Simulation, users: int, markets: int, orders: int) -> Summary:
    stages = (
        ("Users", simulation.add_users, users),
        ("Markets", simulation.add_markets, markets),
        ("Orders", simulation.trade, orders),
    )
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True)) as progress:
        for name, stage, total in stages:
            bar = progress.add_task(name, total=total)
            for done in stage(total):
                progress.advance(bar, done)
    return simulation.summary()


def _show(summary: Summary, faults: list[str] | None) -> None:
    refusals = ", ".join(f"{count} {code}" for code, count in summary.refused.items())
    lines = {
        "Seed": summary.seed,
        "Users": summary.users,
        "Markets": summary.markets,
        "Orders": f"{summary.orders} in {summary.seconds} s, {summary.orders_per_second} a second",
        "Refused": refusals or "none",
        "Trades": f"{summary.trades}, for {summary.volume} contracts",
    }
    if faults is not None:
        lines["Audit"] = "; ".join(faults) or "the books balance"
    click.echo("\n".join(f"{label:<9}{text}" for label, text in lines.items()))
