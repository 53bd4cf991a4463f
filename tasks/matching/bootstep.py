"""Fits a `Leader` into a Celery worker."""

import gc
from contextlib import suppress
from typing import Any

from celery import bootsteps
from celery.concurrency import solo
from celery.worker.consumer import Tasks
from sqlalchemy.exc import SQLAlchemyError

from persistence.settings import SetupError
from persistence.sql import schema
from persistence.store import store_from_environment
from tasks.celery_app import MATCHING_QUEUE, PERSISTENCE_QUEUE, app, consumes
from tasks.matching.election import CHECK_INTERVAL_S, Leader

_leader: Leader | None = None


def leader() -> Leader:
    if _leader is None:
        raise SetupError(f"this worker was not started with -Q {MATCHING_QUEUE}")
    return _leader


class Lead(bootsteps.StartStopStep):
    """Consumes the matching queue while, and only while, this worker leads."""

    requires = (Tasks,)

    def include_if(self, consumer: Any) -> bool:
        return consumes(MATCHING_QUEUE)

    def create(self, consumer: Any) -> None:
        global _leader
        store = store_from_environment()
        try:
            if consumes(PERSISTENCE_QUEUE) or not isinstance(consumer.pool, solo.TaskPool):
                raise SetupError(f"start a matcher with -Q {MATCHING_QUEUE} -P solo")
            with suppress(SQLAlchemyError):  # Recovery waits for a database that is down.
                schema.require_current(store.database)
        except SetupError as error:
            raise SystemExit(f"The matcher cannot start: {error}") from None
        _leader = Leader(store)
        self._timer: Any = None

    def start(self, consumer: Any) -> None:
        gc.collect()  # What the last connection left behind is no longer young.
        consumer.task_consumer.cancel_by_queue(MATCHING_QUEUE)
        self._timer = consumer.timer.call_repeatedly(CHECK_INTERVAL_S, self._check, (consumer,))

    def stop(self, consumer: Any) -> None:
        if self._timer:
            self._timer.cancel()
        leader().step_down()
        store_from_environment().counters.flush()

    shutdown = stop

    def _check(self, consumer: Any) -> None:
        _collect_young_garbage()
        tasks = consumer.task_consumer
        if not leader().try_to_lead():
            tasks.cancel_by_queue(MATCHING_QUEUE)
        elif not tasks.consuming_from(MATCHING_QUEUE):
            tasks.add_queue(app.amqp.queues[MATCHING_QUEUE])
            tasks.consume()


def _collect_young_garbage() -> None:
    """In place of automatic collection, which would now and then walk every book and pause trading.

    It runs between tasks, when their garbage is still young. The engine's state has no cycles.
    """
    gc.disable()
    gc.collect(1)


app.steps["consumer"].add(Lead)
