"""Webhooks and their deliveries, for operators."""

from collections.abc import Sequence

from oddsmith.client import models
from oddsmith.client.base import BaseClient
from oddsmith.client.models import Delivery, NewWebhook, Webhook
from oddsmith.client.modes import Pages, call, listing
from oddsmith.client.request import Repeat, Request

_WEBHOOK = "/v1/webhooks/{webhookId}"


class Webhooks(BaseClient):
    @call
    async def create_webhook(
        self, url: str, topics: Sequence[models.Topic], format: models.WebhookFormat | None = None
    ) -> NewWebhook:
        """Its `secret`, which signs the deliveries, is shown once."""
        fields = {"url": url, "topics": topics, "format": format}
        return await self._send(Request("POST /v1/webhooks", NewWebhook, fields, Repeat.NEVER))

    @listing
    def webhooks(self) -> Pages[Webhook]:
        return self._list("/v1/webhooks", Webhook)

    @listing
    def deliveries(
        self, webhook_id: str, status: models.DeliveryStatus | None = None
    ) -> Pages[Delivery]:
        return self._list(f"{_WEBHOOK}/deliveries", Delivery, webhook_id=webhook_id, status=status)

    @call
    async def resend(self, webhook_id: str, delivery_id: str | None = None) -> int:
        """Queue that delivery again, or else all that failed. Returns how many."""
        fields = {"webhook_id": webhook_id, "delivery_id": delivery_id}
        request = Request(f"POST {_WEBHOOK}/resend", models.Resent, fields, Repeat.NEVER)
        return (await self._send(request)).count

    @call
    async def remove_webhook(self, webhook_id: str) -> None:
        await self._send(
            Request(f"DELETE {_WEBHOOK}", dict, {"webhook_id": webhook_id}, Repeat.ONCE)
        )
