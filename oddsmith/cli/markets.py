"""Looking at markets, and running them from creation to settlement."""

from typing import Any, get_args

import click

from oddsmith.cli import describing, market_data, output, questions
from oddsmith.cli.connection import connected
from oddsmith.cli.exporting import export
from oddsmith.cli.importing import import_markets
from oddsmith.cli.options import together
from oddsmith.cli.settling import add_settling_commands
from oddsmith.client import Client
from oddsmith.client.models import NamedOutcome
from oddsmith.client.updates import MarketUpdate, Stale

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

_market_argument = click.argument("market")


@click.group(
    commands=[import_markets, export, market_data.trades, market_data.candles, market_data.chances]
)
def markets() -> None:
    """Anyone may list, show and export them; the rest needs an operator's key."""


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
@click.argument("title")
@questions.chance_option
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
@questions.chance_option
@connected()
def subsidize(client: Client, as_json: bool, **subsidy: Any) -> None:
    """Give it a house, or a deeper one."""
    questions.report_subsidy(client.subsidize_market(**subsidy), as_json)


@markets.command()
@connected()
def watch(client: Client, as_json: bool) -> None:
    """Print a line for each market that is made or changes status, until Ctrl-C."""
    with client.stream("markets") as stream:
        output.notice("Watching for new markets and changes of status.")
        for update in stream:
            if isinstance(update, MarketUpdate):
                state = f"new and {update.status}" if update.created else update.status
                title = ": ".join(filter(None, (update.event_title, update.title)))
                output.report(update, as_json, f"Market {update.market} is {state}. {title}")
            elif isinstance(update, Stale):
                output.notice(f"Some may be missing: {update.reason}.")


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
