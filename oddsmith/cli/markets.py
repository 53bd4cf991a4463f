"""Looking at markets, and running them from creation to settlement."""

from datetime import datetime
from typing import Any, get_args

import click

from oddsmith.cli import output
from oddsmith.cli.connection import connected
from oddsmith.cli.importing import import_markets
from oddsmith.cli.options import csv_option, limit_option, time_option, yes_option
from oddsmith.cli.output import spell
from oddsmith.client import Client
from oddsmith.client.errors import MarketNotClosed
from oddsmith.client.models import Market, MarketStatus, Outcome, SettlementPreview


def _result(market: Market) -> str | None:
    if market.outcome or market.yes_value is None:
        return market.outcome
    return f"YES pays {spell(market.yes_value)}"


_MARKETS: output.Columns = {
    "Market": "market",
    "Status": "status",
    "Result": _result,
    "Bid": "best_bid",
    "Ask": "best_ask",
    "Last": "last_price",
    "Volume": "volume",
    "Title": "title",
}
_TRADES = {
    "Time": "time",
    "Market": "market",
    "YES price": "price",
    "Quantity": "quantity",
    "Buyer was maker": "is_buyer_maker",
    "Trade": "id",
}
_PAYOUTS = {"User": "user_id", "YES": "yes", "NO": "no", "Paid": "amount"}

_market_argument = click.argument("market")
_closes_option = time_option("--closes-at", "When trading ends, like 2030-01-31T18:00:00Z.")


@click.group(commands=[import_markets])
def markets() -> None:
    """Anyone may list and show them; the rest needs an operator's key."""


@markets.command("list")
@click.option("--status", type=click.Choice(get_args(MarketStatus), case_sensitive=False))
@click.option("--search", help="Words in the id, title or description.")
@limit_option
@connected()
def list_markets(
    client: Client, status: MarketStatus | None, search: str | None, **form: Any
) -> None:
    """List markets, newest first."""
    output.print_list(client.markets(status=status, search=search), _MARKETS, **form)


@markets.command()
@_market_argument
@connected()
def show(client: Client, market: str, as_json: bool) -> None:
    """Show a market's terms and statistics."""
    found = client.market(market)
    if as_json:
        output.print_json(found)
        return
    for name in found.__struct_fields__:
        if text := spell(getattr(found, name)):
            click.echo(f"{name.replace('_', ' ').capitalize():<19}{text}")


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
@click.option("--description")
@click.option("--resolution-source", help="Who or what decides the outcome.")
@click.option("--payout", help="What a winning contract pays; 10 unless given.")
@click.option("--tick", help="The step between prices; 0.1 unless given.")
@click.option("--fee-rate", help="The taker's, from 0 to 0.25; 0 unless given.")
@time_option("--opens-at", "When trading starts; now unless given.")
@_closes_option
@connected()
def create(client: Client, as_json: bool, **terms: Any) -> None:
    """Create a market."""
    _report(client.create_market(**terms), as_json)


@markets.command()
@_market_argument
@connected()
def pause(client: Client, market: str, as_json: bool) -> None:
    """Stop trading for now. Orders stay, and can be cancelled."""
    _report(client.pause_market(market), as_json)


@markets.command()
@_market_argument
@_closes_option
@connected()
def resume(client: Client, market: str, closes_at: datetime | None, as_json: bool) -> None:
    """Open a paused or closed market."""
    _report(client.resume_market(market, closes_at), as_json)


@markets.command()
@_market_argument
@connected()
def close(client: Client, market: str, as_json: bool) -> None:
    """End trading, and cancel the market's orders."""
    _report(client.close_market(market), as_json)


@markets.command()
@_market_argument
@click.argument(
    "outcome", type=click.Choice(get_args(Outcome), case_sensitive=False), required=False
)
@click.option("--yes-value", help="What one YES pays, in place of an outcome.")
@click.option("--preview", is_flag=True, help="Only show who would be paid what.")
@yes_option
@connected()
def settle(
    client: Client, market: str, preview: bool, yes: bool, as_json: bool, **result: Any
) -> None:
    """Pay out a closed market, for good. It shows the payouts and asks first."""
    if (result["outcome"] is None) == (result["yes_value"] is None):
        raise click.UsageError("give an outcome (yes, no or void) or --yes-value, and not both")
    if as_json and not (preview or yes):
        raise click.UsageError("with --json nothing is asked, so add --preview or --yes")
    if preview or not yes:
        found = client.market(market)
        _show_preview(found, client.preview_settlement(market, **result), as_json)
        if preview:
            return
        if found.status != "closed":
            raise MarketNotClosed(f"{market} is {found.status}; run `oddsmith markets close` first")
        click.confirm("This cannot be undone. Settle?", abort=True, err=True)
    _report(client.settle_market(market, **result), as_json)


def _show_preview(market: Market, preview: SettlementPreview, as_json: bool) -> None:
    output.report(preview, as_json, f"{market.market}: {market.title}")
    if not as_json:
        largest_first = sorted(preview.items, key=lambda payout: payout.amount, reverse=True)
        output.print_table(largest_first[: output.TABLE_ROWS], _PAYOUTS)
        if len(largest_first) > output.TABLE_ROWS:
            click.echo("These are the largest; --preview --json lists all.")
        click.echo(
            f"Each YES pays {spell(preview.yes_value)} and each NO {spell(preview.no_value)}. "
            f"Holders: {preview.holders}. In all: {spell(preview.total)}."
        )


def _report(market: Market, as_json: bool) -> None:
    output.report(market, as_json, f"Market {market.market} is {market.status}.")
