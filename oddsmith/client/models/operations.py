"""The exchange itself, its operators' actions and its webhooks."""

from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from oddsmith.client.models.base import Model

Topic = Literal[
    "market.created", "market.closing_soon", "market.closed", "market.settled", "market.corrected",
    "market.moved", "proposal.created",
]  # fmt: skip
WebhookFormat = Literal["standard", "slack"]
DeliveryStatus = Literal["pending", "delivered", "failed"]


class Exchange(Model, frozen=True):
    version: str
    stream_url: str
    limits: dict[str, int]
    sign_up: bool
    members_only: bool
    starting_balance: Decimal
    demo: bool
    leaderboard: bool = False  # Whether others than operators may read it.
    single_sign_on: bool = False


class ExchangeStatus(Model, frozen=True):
    paused: bool
    paused_at: datetime | None


class OperatorAction(Model, frozen=True):
    time: datetime
    operator: str
    type: str
    detail: dict[str, Any]


class Webhook(Model, frozen=True):
    webhook_id: str
    url: str
    topics: list[str]
    format: WebhookFormat
    created_at: datetime
    pending: int
    failed: int


class NewWebhook(Webhook, frozen=True):
    secret: str


class Delivery(Model, frozen=True):
    delivery_id: str
    topic: str
    status: DeliveryStatus
    attempts: int
    last_error: str | None
    created_at: datetime
    payload: dict[str, Any]


class Resent(Model, frozen=True):
    count: int
