"""Webhooks, by which an operator has other servers told what happens."""

from datetime import datetime
from operator import attrgetter
from typing import Any, get_args
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import asdict
from sqlalchemy import Connection, delete, func, insert, select

from app.http.routing import Call, Paged, Routes
from engine.errors import Refusal
from engine.public.replies import Payload, moment
from persistence.accounts.users import Edit
from persistence.reads.paging import Page, Window
from persistence.sql.tables import deliveries, new_id, webhooks
from persistence.webhooks import outbox
from persistence.webhooks.outbox import MAX_WEBHOOKS
from tasks.messages import admission
from tasks.messages.containers import Many
from tasks.messages.fields import Choice, Pattern, Token
from tasks.messages.parsing import Schema

routes = Routes("Webhooks")


class Webhook(Payload):
    webhook_id: str
    url: str
    topics: list[outbox.Topic]
    format: outbox.Format
    created_at: datetime
    pending: int
    failed: int


class NewWebhook(Webhook):
    secret: str


class Delivery(Payload):
    delivery_id: str  # As in the webhook-id header.
    topic: outbox.Topic
    status: outbox.Status
    attempts: int
    last_error: str | None
    created_at: datetime
    payload: dict[str, Any]


class Resent(Payload):
    count: int


class CreateWebhook(Schema):
    url = Pattern(r"https?://[^\s]{1,2000}", "an address that starts with https://", required=True)
    topics = Many(Choice(get_args(outbox.Topic)), 1, 20, required=True)
    format = Choice(get_args(outbox.Format), about="standard unless given.")


@routes.add("POST /v1/webhooks", "operator", NewWebhook, CreateWebhook, status=201)
async def create_webhook(
    call: Call, url: str, topics: list[str], format: outbox.Format = "standard"
) -> NewWebhook:
    """Add a webhook. The secret that signs its deliveries is shown once."""
    admission.require_writer(call.caller)
    await call.desk.pools.outside.run(_require_allowed, url, call.desk.settings.webhook_hosts)
    await call.desk.freshness.sql_has_caught_up()  # Or it would be told of what came before it.

    def create(edit: Edit) -> NewWebhook:
        if len(edit.connection.execute(select(webhooks.c.id)).all()) >= MAX_WEBHOOKS:
            raise Refusal("LIMIT_REACHED", f"an exchange may have {MAX_WEBHOOKS} webhooks")
        values = {"id": new_id(), "created_ms": edit.now_ms, "secret": outbox.new_secret()}
        values |= {"url": url, "topics": ",".join(dict.fromkeys(topics)), "format": format}
        row = edit.connection.execute(insert(webhooks).returning(webhooks), values).one()
        edit.record("CREATE_WEBHOOK", webhook_id=row.id, host=urlsplit(url).hostname, topics=topics)
        return NewWebhook(**asdict(_show(edit.connection, row)), secret=row.secret)

    return await call.edit(call.operator, create)


@routes.add("GET /v1/webhooks", "operator", Page[Webhook], Paged)
async def list_webhooks(call: Call, window: Window) -> Page[Webhook]:
    """Webhooks, newest first. A read-only key sees only each address's host."""

    def read(sql: Connection) -> Page[Webhook]:
        rows = sql.execute(window.of(select(webhooks), webhooks.c.number)).all()
        return window.page(rows, attrgetter("number"), lambda row: _show(sql, row))

    page = await call.read_fresh(read)
    if call.caller.read_only:  # Whoever knows the whole of a Slack address can post to it.
        for webhook in page.items:
            webhook.url = urlsplit(webhook.url).hostname or ""
    return page


class OneWebhook(Schema):
    webhook_id = Token(required=True)


@routes.add("DELETE /v1/webhooks/{webhookId}", "operator", dict, OneWebhook)
async def remove_webhook(call: Call, webhook_id: str) -> dict[str, str]:
    """Remove a webhook, with the deliveries that it has not had."""
    admission.require_writer(call.caller)

    def remove(edit: Edit) -> None:
        _require(edit.connection, webhook_id)
        edit.connection.execute(delete(deliveries).filter_by(webhook_id=webhook_id))
        edit.connection.execute(delete(webhooks).filter_by(id=webhook_id))
        edit.record("REMOVE_WEBHOOK", webhook_id=webhook_id)

    await call.edit(call.operator, remove)
    return {}


class DeliveryFilter(Paged, OneWebhook):
    status = Choice(get_args(outbox.Status))


@routes.add("GET /v1/webhooks/{webhookId}/deliveries", "operator", Page[Delivery], DeliveryFilter)
async def list_deliveries(call: Call, window: Window, **filters: str) -> Page[Delivery]:
    """A webhook's deliveries, newest first. Those that arrived are kept for 30 days."""

    def show(row: Any) -> Delivery:
        how_it_went = row.status, row.attempts, row.last_error
        payload = msgspec.json.decode(row.payload)
        return Delivery(row.id, row.topic, *how_it_went, moment(row.created_ms), payload)

    def read(sql: Connection) -> Page[Delivery]:
        _require(sql, filters["webhook_id"])
        query = window.of(select(deliveries).filter_by(**filters), deliveries.c.number)
        return window.page(sql.execute(query), attrgetter("number"), show)

    return await call.read_fresh(read)


class Resend(OneWebhook):
    delivery_id = Token(about="Only this one, even if it arrived.")


@routes.add("POST /v1/webhooks/{webhookId}/resend", "operator", Resent, Resend)
async def resend(call: Call, webhook_id: str, delivery_id: str | None = None) -> Resent:
    """Send the deliveries that have failed again, under the same ids."""
    admission.require_writer(call.caller)

    def send_again(edit: Edit) -> Resent:
        _require(edit.connection, webhook_id)
        count = outbox.send_again(edit.connection, webhook_id, delivery_id)
        if delivery_id and not count:
            raise Refusal("NOT_FOUND", "this webhook has no delivery with this id")
        edit.record("RESEND_DELIVERIES", webhook_id=webhook_id, count=count)
        return Resent(count)

    return await call.edit(call.operator, send_again)


def _require_allowed(url: str, allowed: tuple[str, ...]) -> None:
    from tasks.webhooks import addresses  # Slow to load, and seldom needed.

    addresses.require_allowed(url, allowed)


def _require(connection: Connection, webhook_id: str) -> None:
    if connection.scalar(select(webhooks.c.id).filter_by(id=webhook_id)) is None:
        raise Refusal("NOT_FOUND", "there is no webhook with this id")


def _show(connection: Connection, row: Any) -> Webhook:
    count = select(func.count()).select_from(deliveries).filter_by(webhook_id=row.id)
    pending, failed = (
        connection.execute(count.filter_by(status=status)).scalar_one()
        for status in ("pending", "failed")
    )
    topics = row.topics.split(",")
    return Webhook(row.id, row.url, topics, row.format, moment(row.created_ms), pending, failed)
