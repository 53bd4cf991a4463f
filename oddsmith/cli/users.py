"""An operator's commands for users and their cash."""

from typing import Any, get_args

import click

from oddsmith.cli import output
from oddsmith.cli.connection import connected
from oddsmith.cli.options import csv_option, limit_option, together
from oddsmith.cli.output import spell
from oddsmith.client import Client
from oddsmith.client.models import Transferred, UserRole

_USERS = {"User": "user_id", "Role": "role", "Suspended": "suspended", "Created": "created_at"}

_roles = click.Choice(get_args(UserRole), case_sensitive=False)
_user_argument = click.argument("user_id", metavar="USER")
_transfer_options = together(
    _user_argument,
    click.argument("amount"),
    click.option("--txn-id", help="Moves the money once, however often the command is run."),
)


@click.group()
def users() -> None:
    """These need an operator's key."""


@users.command("list")
@click.option("--search", help="Part of the id.")
@limit_option
@connected()
def list_users(client: Client, search: str | None, **form: Any) -> None:
    """List users, newest first."""
    output.print_list(client.users(search), _USERS, **form)


@users.command()
@limit_option
@csv_option
@connected()
def overdrawn(client: Client, **form: Any) -> None:
    """List users whom a refund or a correction has left below zero."""
    output.print_list(client.overdrawn(), {"User": "user_id", "Available": "available"}, **form)


@users.command()
@_user_argument
@click.option("--role", type=_roles, help="trader unless given.")
@click.option("--ask-password", is_flag=True, help="Set a password too, for the web app.")
@connected()
def create(
    client: Client, user_id: str, role: UserRole | None, ask_password: bool, as_json: bool
) -> None:
    """Create a user, and show their API key."""
    made = client.create_user(user_id, _ask_password() if ask_password else None, role)
    output.report(made, as_json, f"Created {user_id}. Their key, shown once: {made.api_key}")


@users.command()
@_user_argument
@click.option("--label", default="", help="What the key is for.")
@click.option("--read-only", is_flag=True)
@connected()
def new_key(client: Client, user_id: str, label: str, read_only: bool, as_json: bool) -> None:
    """Make another API key for a user."""
    key = client.as_user(user_id).create_key(label, read_only=read_only)
    output.report(key, as_json, f"Key {key.key_id} of {user_id}, shown once: {key.api_key}")


@users.command()
@_user_argument
@connected()
def password(client: Client, user_id: str, as_json: bool) -> None:
    """Reset a user's password, and end their sessions."""
    client.set_password(user_id, _ask_password())
    output.report({"userId": user_id}, as_json, f"{user_id} has a new password.")


@users.command("role")
@_user_argument
@click.argument("role", type=_roles)
@connected()
def set_role(client: Client, user_id: str, role: UserRole, as_json: bool) -> None:
    """Give or take the operator's role."""
    output.report(client.change_user(user_id, role=role), as_json, f"{user_id} is now {role}.")


@users.command()
@_user_argument
@click.option("--undo", is_flag=True, help="Let them trade again.")
@connected()
def suspend(client: Client, user_id: str, undo: bool, as_json: bool) -> None:
    """Cancel a user's orders, and refuse new ones."""
    user = client.change_user(user_id, suspended=not undo)
    output.report(user, as_json, f"{user_id} {'may trade again' if undo else 'is suspended'}.")


@click.command()
@_transfer_options
@connected()
def deposit(client: Client, as_json: bool, **transfer: Any) -> None:
    """For example: oddsmith deposit ann 100 --txn-id bank-7741"""
    _report_transfer(client.deposit(**transfer), "Deposited", as_json)


@click.command()
@_transfer_options
@connected()
def withdraw(client: Client, as_json: bool, **transfer: Any) -> None:
    """Cash that open orders hold cannot be withdrawn."""
    _report_transfer(client.withdraw(**transfer), "Withdrew", as_json)


def _ask_password() -> str:
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


def _report_transfer(done: Transferred, verb: str, as_json: bool) -> None:
    sentence = f"{verb} {spell(done.amount)}; {done.user_id} has {spell(done.available)} available."
    if done.duplicate:
        sentence = f"Transfer {done.txn_id} had been made already, and was not made again."
    output.report(done, as_json, sentence)
