"""The two chains on the persistence queue, and the watcher that starts them when SQL is behind."""

import gc
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from celery import chain, signals
from kombu.exceptions import KombuError
from redis import RedisError

from engine.errors import Refusal
from persistence.sql import catch_up
from persistence.store import STORE_ERRORS, Store, store_from_environment
from tasks.celery_app import PERSISTENCE_QUEUE, app, consumes
from tasks.monitoring import status

# Between rounds, so that each has a good many rows. A reader who is waiting cuts it short.
PAUSE_S = 0.5
# With this many rows waiting, rounds follow each other closely.
BUSY_ROWS, BUSY_PAUSE_S = 50_000, 0.05
HURRY = "hurry"
READ_WAIT_S = 3.0

log = logging.getLogger(__name__)


def _step(name: str, run: Callable[[Store], int | None]) -> Any:
    def task() -> str:
        store, source = store_from_environment(), f"persistence {name}"
        try:
            entries = run(store)
        except Exception as error:
            status.report_failure(store, source, "SQL cannot be written", error)
            return "failed; the next round tries again"
        store.problems.clear(source)
        return "done" if entries is None else f"{entries} entries"

    return (
        app.task(task, name=name, ignore_result=True, shared=False)
        .si()
        .set(queue=PERSISTENCE_QUEUE)
    )


TRADE_ADDED = (
    _step("TRADE_ADDED", catch_up.save_trades),
    _step("UPDATE_CANDLES", catch_up.save_candles),
    _step("TRIM_FILLS", catch_up.trim_fills),
)
ORDER_UPDATE = (
    _step("ORDER_UPDATE", catch_up.save_orders),
    _step("TRIM_JOURNAL", catch_up.trim_journal),
)


def wait_for_database(store: Store) -> None:
    """Return once SQL has everything that was acknowledged before this call."""
    position = store.journal.position()
    head, give_up_at, pause_s = position.head, time.monotonic() + READ_WAIT_S, 0.005
    while position.saved < head:
        if time.monotonic() > give_up_at:
            raise Refusal("UNAVAILABLE", "the database is behind; try again shortly")
        store.redis.pipeline().lpush(HURRY, 1).ltrim(HURRY, 0, 0).execute()
        time.sleep(pause_s)
        pause_s = min(pause_s * 1.3, 0.1)
        position = store.journal.position()


@signals.celeryd_after_setup.connect
def _start_watcher(**_: object) -> None:
    if consumes(PERSISTENCE_QUEUE):
        gc.set_threshold(100_000)  # A step makes rows by the thousand, and none is a cycle.
        threading.Thread(target=_watch, name="watcher", daemon=True).start()


def _watch() -> None:
    store = store_from_environment()
    while True:
        try:
            # The journal is trimmed as it is saved, so any entry in it is work to do.
            if not store.journal.wait_for_entry(timeout_ms=2000):
                continue
            if not store.redis.llen(PERSISTENCE_QUEUE):
                for steps in (TRADE_ADDED, ORDER_UPDATE):
                    chain(step.clone() for step in steps).apply_async(ignore_result=True)
            is_busy = store.journal.position().unsaved_rows > BUSY_ROWS
            can_hurry = is_busy and not store.problems.of("persistence")
            store.redis.blpop(HURRY, BUSY_PAUSE_S if can_hurry else PAUSE_S)
        except (RedisError, KombuError, OSError) as error:
            log.warning("Cannot watch the journal: %s", error)
            # A Redis that is out of memory takes no tasks, and only a trim can free it.
            with suppress(*STORE_ERRORS):
                catch_up.drain(store)
            time.sleep(1)
