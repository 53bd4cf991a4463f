"""`oddsmith markets trades`, `candles` and `chances`: a market's past, newest first."""

from datetime import datetime
from typing import Any

import click

from oddsmith.cli import describing, output
from oddsmith.cli.connection import connected
from oddsmith.cli.options import list_form, together
from oddsmith.cli.periods import period_options
from oddsmith.client import Client
from oddsmith.sheets.history import INTERVALS

_TRADES = {
    "Time": "time",
    "Market": "market",
    "YES price": "price",
    "Quantity": "quantity",
    "Buyer was maker": "is_buyer_maker",
    "Trade": "id",
}
_CANDLES = {name.title(): name for name in ("start", "open", "high", "low", "close", "volume")}
_CHANCES = {"Time": "time", "Chance": "chance", "Open": "is_open"}
_CHANCES_IN_PERCENT: output.Columns = {
    **_CHANCES,
    "Chance": lambda change: describing.percent(change.chance),
}

_list_options = together(click.argument("market"), period_options, list_form)
_intervals = click.Choice(list(INTERVALS))
candle_option = click.option(
    "--interval", type=_intervals, default="1m", show_default=True, help="A candle's length."
)


@click.command()
@_list_options
@connected()
def trades(
    client: Client, market: str, start: datetime | None, end: datetime | None, **form: Any
) -> None:
    """List or export a market's trades, newest first."""
    output.print_list(client.trades(market, start=start, end=end), _TRADES, **form)


@click.command()
@_list_options
@candle_option
@connected()
def candles(client: Client, market: str, interval: str, **form: Any) -> None:
    """List a market's candles, newest first. Each is in the period if its start is."""
    found = client.candles(market, interval, start=form.pop("start"), end=form.pop("end"))
    output.print_list(found, _CANDLES, **form)


@click.command()
@_list_options
@click.option("--interval", type=_intervals, help="Only the last change in each.")
@connected()
def chances(client: Client, market: str, interval: str | None, **form: Any) -> None:
    """List each change of a market's chance, newest first."""
    found = client.chances(market, interval, start=form.pop("start"), end=form.pop("end"))
    output.print_list(found, _CHANCES if form["as_csv"] else _CHANCES_IN_PERCENT, **form)
