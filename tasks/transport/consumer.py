"""How a worker takes tasks from Redis, where Celery's own ways do not suit an exchange."""

import logging
import time
from typing import Any

import msgspec
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown

from engine.errors import Refusal
from engine.public import replies

EVENT_DELAY_S = 0.25

log = logging.getLogger(__name__)


class ExchangeConsumer(Consumer):
    _flush_at = 0.0

    def on_send_event_buffered(self) -> None:
        """Send Flower its events a few times a second. Celery would send them after each task."""
        if (now := time.monotonic()) >= self._flush_at:
            self._flush_at = now + EVENT_DELAY_S
            self.timer.call_after(EVENT_DELAY_S, self._flush_events)

    def on_decode_error(self, message: Any, exc: Exception) -> None:
        """Answer an outside caller, whom Celery would leave waiting, and log no body."""
        log.warning("Dropped a message that cannot be decoded: %.200r", exc)
        if task_id := (message.headers or {}).get("id"):
            refusal = Refusal("MALFORMED", "the task's data is not JSON, or is nested too deeply")
            self.app.backend.mark_as_done(task_id, msgspec.to_builtins(replies.error(refusal)))
        message.ack()

    def ensure_connected(self, conn: Any) -> Any:
        """Reconnect within a second of Redis's return. Celery's own waits grow to 30 s."""

        def report(error: Exception, _wait_s: float) -> None:
            log.warning("Cannot reach Redis, trying again: %s", error)

        return conn.ensure_connection(
            report, interval_start=0.2, interval_step=0.2, interval_max=1, callback=maybe_shutdown
        )
