"""Pausing and resuming every market at once."""

import click

from oddsmith.cli import output
from oddsmith.cli.connection import connected
from oddsmith.client import Client
from oddsmith.client.models import ExchangeStatus


@click.group()
def exchange() -> None:
    """Anyone may see the status; the rest needs an operator's key."""


@exchange.command()
@connected()
def pause(client: Client, as_json: bool) -> None:
    """Pause every open market, and any that would open meanwhile."""
    _report(client.pause_exchange(), as_json)


@exchange.command()
@connected()
def resume(client: Client, as_json: bool) -> None:
    """Resume those markets. One that was paused by itself stays paused."""
    _report(client.resume_exchange(), as_json)


@exchange.command()
@connected()
def status(client: Client, as_json: bool) -> None:
    """Say whether the exchange is paused. For its health, see `oddsmith status`."""
    _report(client.exchange_status(), as_json)


def _report(found: ExchangeStatus, as_json: bool) -> None:
    state = f"paused, since {output.spell(found.paused_at)}" if found.paused else "not paused"
    output.report(found, as_json, f"The exchange is {state}.")
