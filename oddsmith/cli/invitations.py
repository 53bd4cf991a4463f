"""Making invitations, and joining by one."""

import shlex
from collections.abc import Iterable
from typing import Any

import click

from oddsmith.cli import output
from oddsmith.cli.connection import Address, connected, exit_codes, retry_option
from oddsmith.cli.options import ask_password, json_option, list_form, name_option, time_option
from oddsmith.cli.output import spell
from oddsmith.client import Client
from oddsmith.client.http import is_loopback
from oddsmith.client.invitations import split_link

_INVITATIONS = {
    "Invitation": "invitation_id",
    "User": "user_id",
    "Name": "name",
    "Status": "status",
    "Uses left": "uses_left",
    "Expires": "expires_at",
}

expiry_option = time_option("--expires-at", "When a link stops working; in 14 days unless given.")


def warn_if_local(links: Iterable[str], remedy: str) -> None:
    if local := next(filter(is_loopback, links), None):
        output.notice(
            f"Warning: links to {split_link(local)[0]} work only on this machine. Start the "
            f"exchange with ODDSMITH_PUBLIC_URL set to the address that people use, and {remedy}."
        )


@click.group()
def invitations() -> None:
    """These need an operator's key. `oddsmith users import` invites a whole list."""


@invitations.command()
@click.argument("user_id", metavar="[USER]", required=False)
@name_option
@click.option("--uses", type=int, help="How many may join by it; 1 unless given.")
@expiry_option
@connected()
def create(client: Client, as_json: bool, **terms: Any) -> None:
    """Make a link for USER, or for anyone. If USER exists, it lets them set their password."""
    made = client.invite(**terms)
    until = f"Invitation {made.invitation_id} works until {spell(made.expires_at)}."
    output.report(made, as_json, f"{until} Its link, shown once: {made.url}")
    warn_if_local([made.url], "make another")


@invitations.command("list")
@list_form
@connected()
def list_invitations(client: Client, **form: Any) -> None:
    """List invitations, newest first. Their links are not kept."""
    output.print_list(client.invitations(), _INVITATIONS, **form)


@invitations.command()
@click.argument("invitation_id", metavar="INVITATION")
@connected()
def revoke(client: Client, invitation_id: str, as_json: bool) -> None:
    """Stop a link from working. Those who have joined by it stay."""
    revoked = client.revoke_invitation(invitation_id)
    output.report(revoked, as_json, f"Invitation {invitation_id} is {revoked.status}.")


@click.command()
@click.argument("link")
@click.option("--user", help="The id that you choose, if the invitation names none.")
@name_option
@retry_option
@json_option
def join(link: str, user: str | None, name: str | None, retry_for: float, as_json: bool) -> None:
    """It asks for a password, and shows your API key. Put quotes around the link."""
    try:
        url, token = split_link(link)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="LINK") from None
    with exit_codes(as_json), Address(url, None, None, retry_for).client() as client:
        invited = client.look_up_invitation(token).user_id
        user_id = user or invited or click.prompt("Choose a user id", err=True)
        made = client.create_user(user_id, ask_password(), name=name, invitation=token)
    output.report(
        made,
        as_json,
        f"You have joined as {made.user_id}. To trade from a shell, with a key shown only once: "
        f"export ODDSMITH_URL={shlex.quote(url)} ODDSMITH_KEY={made.api_key}",
    )
