"""A trader's orders, holdings and history."""

from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from typing import Any, get_args

import click
import msgspec

from oddsmith.cli import output
from oddsmith.cli.connection import connected
from oddsmith.cli.options import group_option, list_form, market_option
from oddsmith.cli.output import spell
from oddsmith.cli.periods import period_options
from oddsmith.client import Client
from oddsmith.client.errors import Temporary
from oddsmith.client.models import Account, Order, OrderStatus, Position
from oddsmith.client.questions import MARKET


def _profit(position: Position) -> Decimal:
    return position.realized_pnl - position.fees_paid


_TERMS = {"Market": "market", "Action": "action", "Side": "side", "Price": "price"}
_ORDERS = {
    "Order": "order_id",
    **_TERMS,
    "Quantity": "quantity",
    "Filled": "filled",
    "Status": "status",
    "Placed": "created_at",
    "Group": "group",
    "Reason": "reason",
}
_POSITIONS = {
    "Market": "market",
    "YES": "yes",
    "NO": "no",
    "Cost": "cost",
    "Realized": "realized_pnl",
    "Fees": "fees_paid",
}
_SETTLED: output.Columns = {
    "Settled market": "market",
    "Realized": "realized_pnl",
    "Fees": "fees_paid",
    "Profit": _profit,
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
STATEMENT = {
    "Time": "time",
    "Kind": "kind",
    "Amount": "amount",
    "Market": "market",
    "Quantity": "quantity",
    "Trade": "trade_id",
    "Transfer": "txn_id",
    "Event": "event",
    "Action": "action",
    "Side": "side",
    "Price": "price",
    "Balance after": "balance_after",
    "Memo": "memo",
}
SPARE_IN_STATEMENT = ("Trade", "Transfer", "Event", "Action", "Quantity", "Memo", "Side", "Price")


@click.command()
@market_option
@group_option
@click.option(
    "--status",
    type=click.Choice([*get_args(OrderStatus), "all"], case_sensitive=False),
    default="open",
    show_default=True,
)
@period_options
@list_form
@connected(for_user=True)
def orders(
    client: Client,
    market: str | None,
    group: str | None,
    status: Any,
    start: datetime | None,
    end: datetime | None,
    **form: Any,
) -> None:
    """The newest come first. A period goes by when they were placed."""
    found: Iterable[Order]
    if status == "open" and not (start or end):
        # From the matcher, which answers even when the database is behind.
        found = reversed(client.open_orders(market, group=group))
    else:
        status = None if status == "all" else status
        found = client.orders(market, status=status, group=group, start=start, end=end)
    output.print_list(found, _ORDERS, spare=("Reason", "Group"), **form)


@click.command()
@connected(for_user=True)
def portfolio(client: Client, as_json: bool) -> None:
    """Locked cash is what your open buy orders hold. Profit is after fees."""
    account = client.account()
    settled = _settled_positions(client, account)
    total = None if settled is None else sum(map(_profit, settled), Decimal("0.0000"))
    if as_json:
        added = {"settledPositions": settled, "settledProfit": total}
        output.print_json(msgspec.to_builtins(account) | added)
        return
    cash = f"{spell(account.available)} available, {spell(account.locked)} locked"
    click.echo(f"{spell(account.user_id)} has {cash}.")
    if account.available < 0:
        click.echo("A refund or a correction took it below zero: no buys or withdrawals until 0.")
    if account.withdrawals_frozen:
        click.echo("An operator has frozen its withdrawals.")
    if account.positions:
        output.print_table(account.positions, _POSITIONS)
    if settled:
        click.echo()
        output.print_table(settled, _SETTLED)
        click.echo(f"Total profit on settled markets, after fees: {spell(total)}.")


def _settled_positions(client: Client, account: Account) -> list[Position] | None:
    """None if they cannot be read: unlike the account, they come from the database."""
    client.retry_for_s = 0  # The exchange itself waits a few seconds for the database.
    # A market that has settled since the account was read must not be shown twice.
    shown = {position.market for position in account.positions}
    try:
        return [held for held in client.positions() if held.settled and held.market not in shown]
    except Temporary as error:
        click.echo(f"Settled positions cannot be shown now: {spell(error.message)}", err=True)
        return None


@click.command()
@click.argument("what", type=click.Choice(["trades", "statement"]), default="trades")
@market_option
@period_options
@list_form
@connected(for_user=True)
def history(
    client: Client,
    what: str,
    market: str | None,
    start: datetime | None,
    end: datetime | None,
    **form: Any,
) -> None:
    """The statement has every movement of your cash. The newest come first."""
    if what == "trades":
        output.print_list(client.fills(market, start=start, end=end), _FILLS, **form)
    else:
        lines = client.statement(start=start, end=end)
        if market is not None:  # A set or a conversion concerns all of an event's markets.
            event = client.send(MARKET.get(market)).event
            lines = (
                line
                for line in lines
                if line.market == market or (event and not line.market and line.event == event)
            )
        output.print_list(lines, STATEMENT, spare=SPARE_IN_STATEMENT, **form)
