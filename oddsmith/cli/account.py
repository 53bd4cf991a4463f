"""A trader's orders, holdings and history."""

from typing import Any, get_args

import click

from oddsmith.cli import output
from oddsmith.cli.connection import connected
from oddsmith.cli.options import csv_option, limit_option, market_option
from oddsmith.cli.output import spell
from oddsmith.client import Client
from oddsmith.client.models import OrderStatus

_TERMS = {"Market": "market", "Action": "action", "Side": "side", "Price": "price"}
_ORDERS = {
    "Order": "order_id",
    **_TERMS,
    "Quantity": "quantity",
    "Filled": "filled",
    "Status": "status",
    "Placed": "created_at",
}
_POSITIONS = {
    "Market": "market",
    "YES": "yes",
    "NO": "no",
    "Cost": "cost",
    "Realized": "realized_pnl",
    "Fees": "fees_paid",
}
_FILLS = {
    "Time": "time",
    **_TERMS,
    "Quantity": "qty",
    "Fee": "fee",
    "Role": "role",
    "Order": "order_id",
    "Trade": "trade_id",
}
_STATEMENT = {
    "Time": "time",
    "Kind": "kind",
    "Amount": "amount",
    "Market": "market",
    "Quantity": "quantity",
    "Trade": "trade_id",
    "Transfer": "txn_id",
}


@click.command()
@market_option
@click.option(
    "--status",
    type=click.Choice([*get_args(OrderStatus), "all"], case_sensitive=False),
    default="open",
    show_default=True,
)
@limit_option
@connected(for_user=True)
def orders(client: Client, market: str | None, status: Any, **form: Any) -> None:
    """The newest come first."""
    if status == "open":  # From the matcher, which answers even when the database is behind.
        output.print_list(reversed(client.open_orders(market)), _ORDERS, **form)
    else:
        found = client.orders(market, status=None if status == "all" else status)
        output.print_list(found, _ORDERS, **form)


@click.command()
@connected(for_user=True)
def portfolio(client: Client, as_json: bool) -> None:
    """Locked cash is what your open buy orders hold."""
    account = client.account()
    cash = f"{spell(account.available)} available, {spell(account.locked)} locked"
    output.report(account, as_json, f"{account.user_id} has {cash}.")
    if account.positions and not as_json:
        output.print_table(account.positions, _POSITIONS)


@click.command()
@click.argument("what", type=click.Choice(["trades", "statement"]), default="trades")
@market_option
@limit_option
@csv_option
@connected(for_user=True)
def history(client: Client, what: str, market: str | None, **form: Any) -> None:
    """The statement has every movement of your cash. The newest come first."""
    if what == "trades":
        output.print_list(client.fills(market), _FILLS, **form)
    else:
        lines = (line for line in client.statement() if market in (None, line.market))
        output.print_list(lines, _STATEMENT, **form)
