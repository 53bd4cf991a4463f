"""An operator's commands for users and their cash."""

from typing import Any, get_args

import click

from oddsmith.cli import output
from oddsmith.cli.connection import connected
from oddsmith.cli.importing_people import import_people
from oddsmith.cli.options import ask_password, list_form, name_option, together, yes_option
from oddsmith.cli.output import spell
from oddsmith.client import Client
from oddsmith.client.errors import LastOperator
from oddsmith.client.models import Transferred, User, UserRole

_USERS = {
    "User": "user_id",
    "Name": "name",
    "Email": "email",
    "Role": "role",
    "Joined": "joined",
    "Suspended": "suspended",
    "Created": "created_at",
}
_KEYS = {
    "Key": "key_id",
    "Kind": "kind",
    "Label": "label",
    "Created": "created_at",
    "Expires": "expires_at",
}

_detail_options = together(
    name_option, click.option("--email", help="By which single sign-on finds the account.")
)
_roles = click.Choice(get_args(UserRole), case_sensitive=False)
_user_argument = click.argument("user_id", metavar="USER")
_transfer_options = together(
    _user_argument,
    click.argument("amount"),
    click.option("--txn-id", help="Moves the money once, however often the command is run."),
    click.option("--memo", help="A note for the statement and the ledger. The user sees it."),
)


@click.group(commands=[import_people])
def users() -> None:
    """These need an operator's key."""


@users.command("list")
@click.option("--search", help="Part of the id, the name or the address.")
@list_form
@connected()
def list_users(client: Client, search: str | None, **form: Any) -> None:
    """List users, newest first."""
    output.print_list(client.users(search), _USERS, spare=("Created", "Email"), **form)


@users.command()
@list_form
@connected()
def overdrawn(client: Client, **form: Any) -> None:
    """List users whom a refund or a correction has left below zero."""
    output.print_list(client.overdrawn(), {"User": "user_id", "Available": "available"}, **form)


@users.command()
@_user_argument
@connected()
def show(client: Client, user_id: str, as_json: bool) -> None:
    """Show one user."""
    user = client.user(user_id)
    if as_json:
        output.print_json(user)
    else:
        output.print_fields((label, getattr(user, field)) for label, field in _USERS.items())


@users.command()
@_user_argument
@_detail_options
@click.option("--role", type=_roles, help="trader unless given.")
@click.option("--ask-password", "asks", is_flag=True, help="Set a password too, for the web app.")
@connected()
def create(client: Client, user_id: str, asks: bool, as_json: bool, **details: Any) -> None:
    """Create a user, and show their API key."""
    made = client.create_user(user_id, ask_password() if asks else None, **details)
    output.report(made, as_json, f"Created {user_id}. Their key, shown once: {made.api_key}")


@users.command()
@_user_argument
@_detail_options
@connected()
def edit(client: Client, user_id: str, as_json: bool, **details: Any) -> None:
    """Change a user's name or address; '' removes either."""
    changes = {field: value for field, value in details.items() if value is not None}
    if not changes:
        raise click.UsageError("say what to change: --name or --email")
    if changes.get("email") == "":
        changes["email"] = None
    user = client.change_user(user_id, **changes)
    output.report(user, as_json, f"{user.user_id} is changed.")


@users.command()
@_user_argument
@list_form
@connected()
def keys(client: Client, user_id: str, **form: Any) -> None:
    """List a user's working keys and sessions."""
    output.print_list(client.as_user(user_id).list_keys(), _KEYS, **form)


@users.command()
@_user_argument
@click.argument("key_id", metavar="[KEY]", required=False)
@click.option("--all", "is_all", is_flag=True, help="Every key and session, but the one in use.")
@connected()
def revoke(client: Client, user_id: str, key_id: str | None, is_all: bool, as_json: bool) -> None:
    """Revoke one of a user's keys or sessions, or all."""
    if bool(key_id) == is_all:
        raise click.UsageError("give a key's number from `oddsmith users keys`, or --all")
    theirs = client.as_user(user_id)
    revoked = [theirs.revoke_key(key_id)] if key_id else theirs.revoke_keys()
    output.report(revoked, as_json, f"Keys and sessions of {user_id} revoked: {len(revoked)}.")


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
@click.option("--revoke-keys", is_flag=True, help="Revoke their API keys too.")
@connected()
def password(client: Client, user_id: str, revoke_keys: bool, as_json: bool) -> None:
    """Reset a user's password, and end their sessions."""
    client.set_password(user_id, ask_password(), revoke_keys=revoke_keys)
    output.report({"userId": user_id}, as_json, f"{user_id} has a new password.")


@users.command("role")
@_user_argument
@click.argument("role", type=_roles)
@yes_option
@connected()
def set_role(client: Client, user_id: str, role: UserRole, yes: bool, as_json: bool) -> None:
    """Give or take the operator's role."""
    user = _change(client, user_id, yes, as_json, role=role)
    output.report(user, as_json, f"{user_id} is now {role}.")


@users.command()
@_user_argument
@click.option("--undo", is_flag=True, help="Let them trade again.")
@yes_option
@connected()
def suspend(client: Client, user_id: str, undo: bool, yes: bool, as_json: bool) -> None:
    """Cancel a user's orders, and refuse new ones."""
    user = _change(client, user_id, yes, as_json, suspended=not undo)
    output.report(user, as_json, f"{user_id} {'may trade again' if undo else 'is suspended'}.")


@users.command()
@_user_argument
@click.option("--undo", is_flag=True, help="Let them withdraw again.")
@connected()
def freeze_withdrawals(client: Client, user_id: str, undo: bool, as_json: bool) -> None:
    """Refuse a user's withdrawals. They can still trade."""
    done = client.freeze_withdrawals(user_id, not undo)
    state = "are frozen" if done.frozen else "are allowed"
    output.report(done, as_json, f"Withdrawals of {done.user_id} {state}.")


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


def _change(client: Client, user_id: str, yes: bool, as_json: bool, **changes: Any) -> User:
    """Asks before the last operator steps down."""
    try:
        return client.change_user(user_id, confirm=yes, **changes)
    except LastOperator:
        if as_json:
            raise
    warning = "You are the last operator. After this, only the operator's key can run the exchange."
    click.confirm(f"{warning} Go on?", abort=True, err=True)
    return client.change_user(user_id, confirm=True, **changes)


def _report_transfer(done: Transferred, verb: str, as_json: bool) -> None:
    sentence = f"{verb} {spell(done.amount)}; {done.user_id} has {spell(done.available)} available."
    if done.duplicate:
        sentence = f"Transfer {done.txn_id} had been made already, and was not made again."
    output.report(done, as_json, sentence)
