"""Order groups, whose orders are cancelled together once they have traded enough."""

from typing import Any

import click

from oddsmith.cli import output
from oddsmith.cli.connection import connected
from oddsmith.cli.options import list_form
from oddsmith.client import Client
from oddsmith.client.models import OrderGroup

_GROUPS = {
    "Group": "group",
    "Limit": "contracts_limit",
    "Window (s)": "window_seconds",
    "Filled": "filled",
    "Tripped": "tripped_at",
}

_group_argument = click.argument("group")


@click.group()
def groups() -> None:
    """An order joins one with --group. When the group's fills in its window reach its limit, it
    trips: its orders are cancelled, and new ones are refused until you reset it.
    """


@groups.command()
@_group_argument
@click.option("--contracts-limit", type=int, help="A group that has none never trips.")
@click.option("--window-seconds", type=float, help="How long a fill counts; 15 for a new group.")
@connected(for_user=True)
def create(client: Client, as_json: bool, **terms: Any) -> None:
    """Make a group, or change the limit or the window of one that exists.

    \b
    oddsmith groups create quotes --contracts-limit 200
    """
    _report(client.create_order_group(**terms), as_json)


@groups.command("list")
@list_form
@connected(for_user=True)
def list_groups(client: Client, **form: Any) -> None:
    """List your groups, by name."""
    output.print_list(client.order_groups(), _GROUPS, **form)


@groups.command()
@_group_argument
@connected(for_user=True)
def reset(client: Client, group: str, as_json: bool) -> None:
    """Set its count to 0, and let it take orders again."""
    _report(client.reset_order_group(group), as_json)


@groups.command()
@_group_argument
@connected(for_user=True)
def delete(client: Client, group: str, as_json: bool) -> None:
    """Cancel its orders, and forget it."""
    ids = client.delete_order_group(group)
    sentence = f"Group {group} is deleted. Orders cancelled: {len(ids)}."
    output.report({"orderIds": ids}, as_json, sentence)


def _report(group: OrderGroup, as_json: bool) -> None:
    limit = f"trips at {group.contracts_limit} contracts in {group.window_seconds:g} s"
    sentence = f"Group {group.group} {limit if group.contracts_limit else 'has no limit'}."
    if group.tripped:
        sentence += " It has tripped, and takes no orders until it is reset."
    output.report(group, as_json, sentence)
