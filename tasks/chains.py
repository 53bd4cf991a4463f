"""The two chains on the persistence queue, and the watcher that starts them when SQL is behind."""

import gc
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from celery import Celery, chain
from kombu.exceptions import KombuError
from redis import RedisError

from persistence.sql import catch_up
from persistence.store import STORE_ERRORS, Store
from tasks.monitoring import status
from tasks.transport.broker import PERSISTENCE_QUEUE

# Between rounds, so that each has a good many rows. A reader who is waiting cuts it short.
PAUSE_S = 0.5
# With this many rows waiting, rounds follow each other closely.
BUSY_ROWS, BUSY_PAUSE_S = 50_000, 0.05
HURRY = "hurry"

Run = Callable[[Store], int | None]

# Each chain's tasks, by name.
CHAINS: tuple[dict[str, Run], ...] = (
    {
        "TRADE_ADDED": catch_up.save_trades,
        **{f"UPDATE_{step.name.upper()}": step for step in catch_up.PROJECTING},
        "TRIM_FILLS": catch_up.trim_fills,
    },
    {"ORDER_UPDATE": catch_up.save_orders, "TRIM_JOURNAL": catch_up.trim_journal},
)

log = logging.getLogger(__name__)


class Chains:
    def __init__(self, store: Store, app: Celery) -> None:
        self._store = store
        self._app = app
        self._chains = [[self._register(*task) for task in tasks.items()] for tasks in CHAINS]

    def start_watching(self) -> None:
        gc.set_threshold(100_000)  # A step makes rows by the thousand, and none is a cycle.
        threading.Thread(target=self._watch, name="watcher", daemon=True).start()

    def _register(self, name: str, run: Run) -> Any:
        store, source = self._store, f"persistence {name}"

        def task() -> str:
            try:
                entries = run(store)
            except Exception as error:
                status.report_failure(store, source, "SQL cannot be written", error)
                return "failed; the next round tries again"
            store.problems.clear(source)
            return "done" if entries is None else f"{entries} entries"

        registered = self._app.task(task, name=name, ignore_result=True, shared=False)
        return registered.si().set(queue=PERSISTENCE_QUEUE)

    def _watch(self) -> None:
        while True:
            try:
                self._run_a_round()
            except (RedisError, KombuError, OSError) as error:
                log.warning("Cannot watch the journal: %s", error)
                if "maxmemory" in str(error):  # It takes no tasks then, and only a trim frees it.
                    with suppress(*STORE_ERRORS):
                        catch_up.drain(self._store)
                time.sleep(1)

    def _run_a_round(self) -> None:
        store = self._store
        # The journal is trimmed as it is saved, so any entry in it is work to do.
        if not store.journal.wait_for_entry(timeout_ms=2000):
            return
        if not store.redis.llen(PERSISTENCE_QUEUE):
            for steps in self._chains:
                chain((step.clone() for step in steps), app=self._app).apply_async(
                    ignore_result=True
                )
        is_busy = store.journal.progress().unsaved_rows > BUSY_ROWS
        can_hurry = is_busy and not store.problems.of("persistence")
        store.redis.blpop(HURRY, BUSY_PAUSE_S if can_hurry else PAUSE_S)


def hurry(store: Store) -> None:
    """Ask for the next round now, since a reader is waiting."""
    store.redis.pipeline().lpush(HURRY, 1).ltrim(HURRY, 0, 0).execute()
