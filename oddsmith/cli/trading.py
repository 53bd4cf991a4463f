"""Placing and cancelling orders, and watching a book."""

import time
from contextlib import nullcontext, suppress
from datetime import datetime
from itertools import zip_longest
from typing import Any, get_args

import click
from rich.console import RenderableType
from rich.live import Live
from rich.text import Text

from oddsmith.cli import output
from oddsmith.cli.connection import connected
from oddsmith.cli.options import group_option, market_option, time_option, together
from oddsmith.cli.output import spell
from oddsmith.cli.periods import moment_option
from oddsmith.cli.values import market_of
from oddsmith.client import Client, LiveBook, messages
from oddsmith.client.errors import StaleBook
from oddsmith.client.models import Action, Depth, OrderPlaced, Side, TimeInForce

REDRAW_S = 0.1

_order_options = together(
    click.argument("market"),
    click.argument("side", type=click.Choice(get_args(Side), case_sensitive=False)),
    click.argument("quantity", type=int, required=False),
    click.option("--price", help="Of the side named. With --at-market, the worst to accept."),
    click.option("--at-market", is_flag=True, help="Take what the book offers, and never rest."),
    click.option("--time-in-force", type=click.Choice(get_args(TimeInForce), case_sensitive=False)),
    click.option("--post-only", is_flag=True, help="Refuse the order if it would trade at once."),
    time_option("--expires-at", "When the resting order ends."),
    click.option("--group", help="The order group to put it in; see `oddsmith groups`."),
    click.option("--cancel-on-pause", is_flag=True, help="End it if its market pauses."),
    click.option("--client-order-id", help="Makes it safe to run the command again."),
)
_which_order = together(
    click.argument("order_id", required=False),
    click.option("--client-order-id", help="Names the order, in place of ORDER_ID."),
)


@click.command()
@_order_options
@click.option(
    "--spend",
    "--max-cost",
    "max_cost",
    metavar="AMOUNT",
    help="The most to spend at market, fee included. With no QUANTITY, buy as many as that buys.",
)
@connected(for_user=True)
def buy(client: Client, /, **options: Any) -> None:
    """For example: oddsmith buy rain yes 10 --price 6.5, or oddsmith buy rain yes --spend 50"""
    if options["quantity"] is None:
        if options["max_cost"] is None:
            raise click.UsageError("give a QUANTITY, or an amount with --spend")
        options["at_market"] = True
    _place(client, "buy", **options)


@click.command()
@_order_options
@connected(for_user=True)
def sell(client: Client, /, **options: Any) -> None:
    """For example: oddsmith sell rain yes 10 --price 7"""
    if options["quantity"] is None:
        raise click.UsageError("give a QUANTITY")
    _place(client, "sell", **options)


@click.command()
@_which_order
@click.option("--all", "everything", is_flag=True, help="Cancel all your open orders.")
@market_option
@group_option
@connected(for_user=True)
def cancel(
    client: Client,
    order_id: str | None,
    client_order_id: str | None,
    everything: bool,
    market: str | None,
    group: str | None,
    as_json: bool,
) -> None:
    """For example: oddsmith cancel 42, oddsmith cancel --all --market rain, or oddsmith cancel
    --group quotes
    """
    everything = everything or group is not None
    if sum(map(bool, (order_id, client_order_id, everything))) != 1:
        raise click.UsageError("give one of ORDER_ID, --client-order-id, and --all or --group")
    if market is not None and not everything:
        raise click.UsageError("--market goes only with --all or --group")
    if everything:
        ids = client.cancel_all(market, group=group)
        output.report({"orderIds": ids}, as_json, f"Orders cancelled: {len(ids)}.")
    else:
        ended = client.cancel(order_id, client_order_id=client_order_id)
        amounts = f"{ended.remaining_qty} cancelled, {ended.executed_qty} had filled"
        output.report(ended, as_json, f"Order {ended.order_id}: {amounts}.")


@click.command()
@_which_order
@connected(for_user=True)
def queue(client: Client, order_id: str | None, client_order_id: str | None, as_json: bool) -> None:
    """The order must be open. The house's contracts are counted too."""
    if bool(order_id) == bool(client_order_id):
        raise click.UsageError("give one of ORDER_ID and --client-order-id")
    place = client.queue_place(order_id, client_order_id=client_order_id)
    amounts = f"{place.ahead} at its price, and {place.at_better_prices} at better prices"
    output.report(place, as_json, f"Contracts ahead of order {place.order_id}: {amounts}.")


@click.command()
@click.argument("event")
@click.argument("quantity", type=int)
@click.argument("outcomes", nargs=-1, required=True, metavar="OUTCOME...")
@click.option("--client-order-id", help="Makes it safe to run the command again.")
@connected(for_user=True)
def convert(client: Client, event: str, outcomes: list[str], as_json: bool, **terms: Any) -> None:
    """You give up QUANTITY NO in each outcome named, by its title or market. What you get pays
    the same whichever wins. For example: oddsmith convert vote 10 Red Blue
    """
    found = client.event(event)
    done = client.convert(event, [market_of(found, outcome) for outcome in outcomes], **terms)
    others = ", ".join(each.market for each in found.markets if each.market not in done.markets)
    output.report(
        done,
        as_json,
        f"{'Had already converted' if done.duplicate else 'Converted'} {done.quantity} NO in "
        f"{', '.join(done.markets)} to {spell(done.amount)} in cash"
        f"{f' and {done.quantity} YES in {others}' if others else ''}.",
    )


@click.command()
@click.argument("market")
@click.option("--levels", type=click.IntRange(1), default=10, show_default=True)
@click.option("--live", is_flag=True, help="Follow it until Ctrl-C. With --json, a line a change.")
@moment_option("--at", "As it stood then. A time with no zone is local.")
@click.option("--seq", type=int, help="As it stood after this message of its depth stream.")
@connected()
def book(
    client: Client,
    market: str,
    levels: int,
    live: bool,
    at: datetime | None,
    seq: int | None,
    as_json: bool,
) -> None:
    """Prices are those of YES."""
    if [live, at is not None, seq is not None].count(True) > 1:
        raise click.UsageError("give only one of --live, --at and --seq")
    if live:
        with suppress(KeyboardInterrupt), client.live_book(market) as followed:
            _follow(followed, levels, as_json)
        return
    depth = client.depth(market, levels, at=at, seq=seq)
    if as_json:
        output.print_json(depth)
    else:
        output.console().print(_ladder(depth))
        if depth.time:
            click.echo(f"As of seq {depth.seq}, at {spell(depth.time)}.")


def _place(client: Client, action: Action, at_market: bool, as_json: bool, **terms: Any) -> None:
    if terms["price"] is None and not at_market:
        raise click.UsageError("give a --price, or --at-market")
    placed = client.send(messages.order(action, type="market" if at_market else "limit", **terms))
    output.report(placed, as_json, _describe(placed))
    if placed.fills and not as_json:
        columns = {"Trade": "trade_id", "Price": "price", "Quantity": "qty", "Fee": "fee"}
        output.print_table(placed.fills, columns)
        value = sum(fill.price * fill.qty for fill in placed.fills)
        fees = sum(fill.fee for fill in placed.fills)
        click.echo(f"In all: {spell(value)}{f', and {spell(fees)} in fees' if fees else ''}.")


def _describe(placed: OrderPlaced) -> str:
    state = f"{placed.status} ({placed.reason})" if placed.status == "cancelled" else placed.status
    verb = "had been placed already, and was then" if placed.duplicate else "is"
    amounts = f"{placed.executed_qty} filled, {placed.remaining_qty} resting"
    return f"Order {placed.order_id} {verb} {state}: {amounts}."


def _follow(followed: LiveBook, levels: int, as_json: bool) -> None:
    console = output.console()
    redraws = console.is_terminal and not as_json
    screen = Live(console=console, auto_refresh=False)
    with screen if redraws else nullcontext():
        while followed.wait():
            state: object
            picture: RenderableType
            try:
                state = depth = followed.read(levels)
                picture = _ladder(depth)
            except StaleBook as stale:
                state = {"market": followed.market, "stale": True, "reason": stale.message}
                picture = Text(f"STALE: {spell(followed.stale_because)}", style="bold red")
            if redraws:
                screen.update(picture, refresh=True)
            elif as_json:
                output.print_json(state)
            else:
                console.print(picture)
            time.sleep(REDRAW_S)


def _ladder(depth: Depth) -> RenderableType:
    pairs = zip_longest(depth.bids, depth.asks, fillvalue=(None, None))
    return output.table(("Size", "Bid", "Ask", "Size"), [(*bid[::-1], *ask) for bid, ask in pairs])
