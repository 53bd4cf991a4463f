"""The task that delivers to one webhook, and the watcher that starts it when there is work.

A task carries only a webhook's id, so one that is lost or doubled does no harm. Each webhook has
one task at work at a time, and a worker has a thread for every webhook, so none waits for another.
"""

import logging
import threading
import time
from contextlib import suppress

from celery import Celery
from kombu.exceptions import KombuError
from redis.exceptions import LockError

from persistence.sql import cursors
from persistence.store import STORE_ERRORS, Store
from persistence.webhooks import news, outbox
from tasks.transport.broker import WEBHOOKS_QUEUE

INTERVAL_S = 0.5
TIDY_INTERVAL_S = 3600
# After a crash, a webhook waits so long for the task that had it.
LOCK_S = outbox.TRY_S + 5

log = logging.getLogger(__name__)


class Courier:
    def __init__(self, store: Store, app: Celery) -> None:
        self._store = store
        self._stopping = threading.Event()

        def deliver(webhook_id: str) -> str:
            return self._deliver(webhook_id)

        self._task = app.task(
            deliver, name="DELIVER_WEBHOOK", queue=WEBHOOKS_QUEUE, ignore_result=True, shared=False
        )

    def start_watching(self) -> None:
        threading.Thread(target=self._watch, name="webhooks", daemon=True).start()

    def stop(self, **_: object) -> None:
        self._stopping.set()

    def _watch(self) -> None:
        tidy_at = time.monotonic()
        while not self._stopping.wait(INTERVAL_S):
            # The other workers say so when a store is away.
            with suppress(*STORE_ERRORS, KombuError, OSError):
                self._start_what_is_due()
                if time.monotonic() > tidy_at:
                    tidy_at += TIDY_INTERVAL_S
                    with self._store.database.writing() as connection:
                        outbox.forget_old(connection, self._store.clock.now_ms())

    def _start_what_is_due(self) -> None:
        store, now_ms = self._store, self._store.clock.now_ms()
        with store.database.reading() as connection:
            if not outbox.has_webhooks(connection):
                return
            has_news = bool(news.closing_soon(connection, now_ms))
            waiting = outbox.webhooks_with_work(connection, now_ms)
        if has_news:
            with store.database.writing() as connection:
                cursors.read_joined(connection, store.journal)
                news.queue_closing_soon(connection, now_ms)
        if waiting and not store.redis.llen(WEBHOOKS_QUEUE):
            for webhook_id in waiting:
                if not store.redis.exists(_lock_name(webhook_id)):
                    self._task.delay(webhook_id)

    def _deliver(self, webhook_id: str) -> str:
        """Returns a summary for Flower."""
        outcomes = {"delivered": 0, "failed": 0}
        lock = self._store.redis.lock(_lock_name(webhook_id), timeout=LOCK_S, blocking=False)
        with suppress(LockError, *STORE_ERRORS), lock:
            while not self._stopping.is_set() and (outcome := self._try_next(webhook_id)):
                outcomes[outcome] += 1
                lock.reacquire()
        return ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items())

    def _try_next(self, webhook_id: str) -> str | None:
        from tasks.webhooks import sending  # Slow to load, and other workers have no use for it.

        store = self._store
        with store.database.reading() as connection:
            delivery = outbox.next_due(connection, webhook_id, store.clock.now_ms())
        if delivery is None:
            return None
        try:
            error = sending.send(delivery, store.settings, store.clock.now_ms())
        except (
            Exception
        ) as fault:  # Or this one delivery would be tried for ever, ahead of the rest.
            log.exception("Cannot send delivery %s", delivery.id)
            error = f"a fault in Oddsmith: {type(fault).__name__}"
        with store.database.writing() as connection:
            pauses_s = store.settings.webhook_retry_seconds
            outbox.note_attempt(connection, delivery, error, store.clock.now_ms(), pauses_s)
        if error:
            log.warning("Delivery %s to webhook %s failed: %s", delivery.id, webhook_id, error)
        return "failed" if error else "delivered"


def _lock_name(webhook_id: str) -> str:
    return f"webhook:{webhook_id}"
