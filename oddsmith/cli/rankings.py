"""Who has done best, and how good the markets' forecasts were."""

from decimal import Decimal
from typing import Any, get_args

import click

from oddsmith.cli import describing, output
from oddsmith.cli.connection import connected
from oddsmith.cli.options import csv_option, list_form
from oddsmith.cli.output import spell
from oddsmith.cli.periods import moment_option
from oddsmith.client import Client
from oddsmith.client.models import RankedBy

_PLACES = {
    "Rank": "rank",
    "User": "user_id",
    "Name": "name",
    "Profit": "profit",
    "Settled profit": "settled_profit",
}
_BANDS = {
    "From": "low",
    "To": "high",
    "Forecast": "forecast",
    "Outcome": "outcome",
    "Weight": "weight",
}
_BANDS_IN_PERCENT: output.Columns = {
    "Chance": lambda band: f"{band.low:.0%} to {band.high:.0%}",
    "Forecast": lambda band: describing.percent(band.forecast),
    "Came true": lambda band: describing.percent(band.outcome),
    "Markets": lambda band: round(band.weight, 2),
}

_tag_option = click.option("--tag", help="Only markets with this tag.")


@click.command()
@_tag_option
@moment_option("--from", "Only markets that settled at or after this.", "from_")
@moment_option("--to", "Only markets that settled before this.")
@click.option("--by", type=click.Choice(get_args(RankedBy)), default="profit", show_default=True)
@list_form
@connected()
def leaderboard(
    client: Client, limit: int | None, as_json: bool, as_csv: bool, **filters: Any
) -> None:
    """Profit is after fees, and values what is still held at its chance. Deposits never count."""
    rows = output.row_limit(limit, as_json, as_csv)
    board = client.leaderboard(limit=rows and rows + 1, **filters)  # One more shows if it goes on.
    if as_json:
        output.print_json({"asOf": board.as_of, "items": board.items[: rows or None]})
    else:
        output.print_list(board.items, _PLACES, as_json, limit, as_csv)
        if filters["tag"] and not any(client.markets(tag=filters["tag"])):
            output.notice(f"No market has the tag {filters['tag']}.")
        click.echo(f"As of {spell(board.as_of)}.", err=as_csv)


@click.command()
@_tag_option
@csv_option
@connected()
def calibration(client: Client, tag: str | None, as_json: bool, as_csv: bool) -> None:
    """A Brier score of 0 is perfect, and always saying 50% scores 0.25."""
    found = client.calibration(tag)
    if as_csv:
        output.print_list(found.table, _BANDS, as_json, as_csv=True)
    elif as_json or found.brier is None:
        output.report(found, as_json, "No market that had a chance has settled yet.")
    else:
        output.print_table(found.table, _BANDS_IN_PERCENT)
        score = spell(found.brier.quantize(Decimal("0.0001")))
        click.echo(f"Brier score: {score}. Settled markets: {found.markets}.")
