"""Looking at markets, and running them from creation to settlement."""

from typing import Any, get_args

import click

from oddsmith.cli import describing, output, questions
from oddsmith.cli.connection import connected
from oddsmith.cli.importing import import_markets
from oddsmith.cli.options import csv_option, limit_option, together
from oddsmith.cli.settling import add_settling_commands
from oddsmith.cli.values import read_chance
from oddsmith.client import Client
from oddsmith.client.models import NamedOutcome

_KIND = questions.Kind(
    noun="market",
    get=Client.market,
    revisions=Client.market_revisions,
    edit=Client.edit_market,
    pause=Client.pause_market,
    resume=Client.resume_market,
    close=Client.close_market,
    preview_settlement=Client.preview_settlement,
    settle=Client.settle_market,
    preview_correction=Client.preview_correction,
    correct=Client.correct_market,
)
_RESULTS = """\b
yes, no  That side gets the payout.
refund   Calls it off: everyone gets back what they put in, fees aside.
void     Is no refund: each side gets half the payout, whatever it paid."""

_MARKETS = {**describing.PRICES, "Event": "event", "Title": "full_title"}
_TRADES = {
    "Time": "time",
    "Market": "market",
    "YES price": "price",
    "Quantity": "quantity",
    "Buyer was maker": "is_buyer_maker",
    "Trade": "id",
}

_market_argument = click.argument("market")
_chance_option = click.option(
    "--chance", callback=read_chance, help="At which the house quotes YES: 35% or 0.35."
)


@click.group(commands=[import_markets])
def markets() -> None:
    """Anyone may list and show them; the rest needs an operator's key."""


@markets.command("list")
@questions.list_options
@click.option("--event", help="Only this event's.")
@connected()
def list_markets(client: Client, as_json: bool, limit: int | None, **filters: Any) -> None:
    """List markets, newest first."""
    spare = ("Event", "Last", "Volume")  # The title has the event's too.
    output.print_list(client.markets(**filters), _MARKETS, as_json, limit, spare=spare)


@markets.command()
@_market_argument
@limit_option
@csv_option
@connected()
def trades(client: Client, market: str, **form: Any) -> None:
    """List or export a market's trades, newest first."""
    output.print_list(client.trades(market), _TRADES, **form)


@markets.command()
@_market_argument
@click.argument("title")
@_chance_option
@questions.term_options
@connected()
def create(client: Client, as_json: bool, **terms: Any) -> None:
    """Create a market.

    \b
    oddsmith markets create rain "Will it rain?" --subsidy 1000 --chance 35%
    """
    questions.report_creation(client.create_market(**terms), as_json)


@markets.command()
@_market_argument
@questions.subsidy_options
@_chance_option
@connected()
def subsidize(client: Client, as_json: bool, **subsidy: Any) -> None:
    """Give it a house, or a deeper one."""
    questions.report_subsidy(client.subsidize_market(**subsidy), as_json)


def _read_result(_: object, **result: str | None) -> dict[str, Any]:
    if (result["outcome"] is None) == (result["yes_value"] is None):
        raise click.UsageError("give one of yes, no, refund, void and --yes-value")
    return result


questions.add_shared_commands(markets, _KIND)
add_settling_commands(
    markets,
    _KIND,
    together(
        click.argument(
            "outcome",
            type=click.Choice(get_args(NamedOutcome), case_sensitive=False),
            required=False,
        ),
        click.option("--yes-value", help="What one YES pays, in place of an outcome."),
    ),
    _read_result,
    _RESULTS,
)
