"""An operator's commands for webhooks."""

from typing import Any, get_args

import click

from oddsmith.cli import output
from oddsmith.cli.connection import connected
from oddsmith.cli.options import list_form
from oddsmith.client import Client
from oddsmith.client.models import DeliveryStatus, Topic, WebhookFormat

_WEBHOOKS = {
    "Webhook": "webhook_id",
    "URL": "url",
    "Format": "format",
    "Pending": "pending",
    "Failed": "failed",
    "Topics": "topics",
}
_DELIVERIES = {
    "Delivery": "delivery_id",
    "Time": "created_at",
    "Topic": "topic",
    "Status": "status",
    "Attempts": "attempts",
    "Last error": "last_error",
}

_webhook_argument = click.argument("webhook_id", metavar="WEBHOOK")


@click.group()
def webhooks() -> None:
    """These need an operator's key."""


@webhooks.command()
@click.argument("receiver", metavar="URL")
@click.option(
    "--topic",
    "topics",
    type=click.Choice(get_args(Topic)),
    multiple=True,
    default=get_args(Topic),
    help="May be repeated; all unless given.",
)
@click.option("--format", type=click.Choice(get_args(WebhookFormat)), help="standard unless given.")
@connected()
def add(client: Client, receiver: str, as_json: bool, **terms: Any) -> None:
    """Have URL told what happens, and show the secret that signs each delivery."""
    made = client.create_webhook(receiver, **terms)
    sentence = f"Added webhook {made.webhook_id}. Its secret, shown once: {made.secret}"
    output.report(made, as_json, sentence)


@webhooks.command("list")
@list_form
@connected()
def list_webhooks(client: Client, **form: Any) -> None:
    """List webhooks, with how many deliveries are waiting and have failed."""
    output.print_list(client.webhooks(), _WEBHOOKS, spare=("Format", "Topics"), **form)


@webhooks.command()
@_webhook_argument
@click.option("--status", type=click.Choice(get_args(DeliveryStatus), case_sensitive=False))
@list_form
@connected()
def deliveries(client: Client, webhook_id: str, status: DeliveryStatus | None, **form: Any) -> None:
    """List its deliveries, newest first. --json has their payloads."""
    output.print_list(client.deliveries(webhook_id, status), _DELIVERIES, spare=("Time",), **form)


@webhooks.command()
@_webhook_argument
@click.argument("delivery_id", metavar="[DELIVERY]", required=False)
@connected()
def resend(client: Client, webhook_id: str, delivery_id: str | None, as_json: bool) -> None:
    """Send one delivery again, or else all that failed."""
    count = client.resend(webhook_id, delivery_id)
    output.report({"count": count}, as_json, f"Deliveries that will be sent again: {count}.")


@webhooks.command()
@_webhook_argument
@connected()
def remove(client: Client, webhook_id: str, as_json: bool) -> None:
    """Remove it, with the deliveries that it has not had."""
    client.remove_webhook(webhook_id)
    output.report({"webhookId": webhook_id}, as_json, f"Webhook {webhook_id} is removed.")
