"""Deliveries. Each is written in the transaction that saves its cause, so no crash can lose it."""

import base64
import secrets
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import msgspec
from sqlalchemy import Connection, delete, exists, insert, select, update

from engine.public.replies import moment
from persistence.sql.tables import deliveries, new_id, webhooks

Topic = Literal[
    "market.created", "market.closing_soon", "market.closed", "market.settled", "market.corrected",
    "market.moved", "proposal.created",
]  # fmt: skip
Format = Literal["standard", "slack"]
Status = Literal["pending", "delivered", "failed"]

MAX_WEBHOOKS = 20  # The Procfile gives their worker more threads than this.
TRY_S = 15  # How long one try at a delivery may take.
SECRET_PREFIX = "whsec_"
DELIVERED_KEPT_MS = 30 * 86_400_000

_IS_PENDING = deliveries.c.status == "pending"


class Notice(NamedTuple):
    topic: Topic
    time_ms: int
    data: object
    # One of an event's markets speaks for it in a chat, where a message for each would be noise.
    is_for_chat: bool = True


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def has_webhooks(connection: Connection) -> bool:
    return connection.scalar(select(webhooks.c.id).limit(1)) is not None


def queue(connection: Connection, notices: Iterable[Notice]) -> None:
    hooks, rows = connection.execute(select(webhooks)).all(), []
    for notice in notices:
        body = {"type": notice.topic, "timestamp": moment(notice.time_ms), "data": notice.data}
        values = {
            "created_ms": notice.time_ms,
            "topic": notice.topic,
            "payload": msgspec.json.encode(body).decode(),
            "status": "pending",
            "attempts": 0,
            "due_ms": 0,
        }
        rows += [
            values | {"id": f"msg_{new_id()}", "webhook_id": hook.id}
            for hook in hooks
            if notice.topic in hook.topics.split(",")
            and (notice.is_for_chat or hook.format != "slack")
        ]
    if rows:
        connection.execute(insert(deliveries), rows)


def webhooks_with_work(connection: Connection, now_ms: int) -> list[str]:
    waiting = exists().where(deliveries.c.webhook_id == webhooks.c.id, _IS_PENDING)
    ids = connection.scalars(select(webhooks.c.id).where(waiting)).all()
    return [webhook_id for webhook_id in ids if next_due(connection, webhook_id, now_ms)]


def next_due(connection: Connection, webhook_id: str, now_ms: int) -> Any:
    """The oldest that is due, with its webhook's address, format and secret; or None.

    In a chat none may overtake another, or a correction could be followed by the wrong result.
    """
    query = select(deliveries, *webhooks.c["url", "format", "secret"]).where(
        webhooks.c.id == webhook_id,
        deliveries.c.webhook_id == webhook_id,
        _IS_PENDING,
        (deliveries.c.due_ms <= now_ms) | (webhooks.c.format == "slack"),
    )
    oldest = connection.execute(query.order_by(deliveries.c.number).limit(1)).first()
    return oldest if oldest and oldest.due_ms <= now_ms else None


def note_attempt(
    connection: Connection, delivery: Any, error: str | None, now_ms: int, pauses_s: Sequence[int]
) -> None:
    values: dict[str, object] = {"attempts": delivery.attempts + 1, "last_error": error}
    if error and delivery.attempts < len(pauses_s):
        values["due_ms"] = now_ms + 1000 * pauses_s[delivery.attempts]
    else:
        values["status"] = "failed" if error else "delivered"
    connection.execute(update(deliveries).filter_by(id=delivery.id).values(values))


def send_again(connection: Connection, webhook_id: str, delivery_id: str | None) -> int:
    """One delivery, whatever became of it, or else all that failed. Returns how many."""
    which = {"id": delivery_id} if delivery_id else {"status": "failed"}
    chosen = update(deliveries).filter_by(webhook_id=webhook_id, **which)
    return connection.execute(chosen.values(status="pending", attempts=0, due_ms=0)).rowcount


def forget_old(connection: Connection, now_ms: int) -> None:
    is_old = deliveries.c.created_ms < now_ms - DELIVERED_KEPT_MS
    is_orphan = deliveries.c.webhook_id.not_in(select(webhooks.c.id))
    connection.execute(
        delete(deliveries).where(is_orphan | is_old & (deliveries.c.status == "delivered"))
    )
