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
from persistence.store import Store
from tasks.matching.election import CHECK_INTERVAL_S, Leader
from tasks.transport.broker import MATCHING_QUEUE, PERSISTENCE_QUEUE, consumes


def leading_with(leader: Leader, store: Store) -> type["Lead"]:
    """Celery takes a step as a class, and makes the instance itself."""
    return type("Lead", (Lead,), {"leader": leader, "store": store})


class Lead(bootsteps.StartStopStep):
    """Consumes the matching queue while, and only while, this worker leads."""

    requires = (Tasks,)
    leader: Leader
    store: Store

    def include_if(self, consumer: Any) -> bool:
        return consumes(consumer.app, MATCHING_QUEUE)

    def create(self, consumer: Any) -> None:
        is_solo = isinstance(consumer.pool, solo.TaskPool)
        try:
            if consumes(consumer.app, PERSISTENCE_QUEUE) or not is_solo:
                raise SetupError(f"start a matcher with -Q {MATCHING_QUEUE} -P solo")
            with suppress(SQLAlchemyError):  # Recovery waits for a database that is down.
                schema.require_current(self.store.database)
        except SetupError as error:
            raise SystemExit(f"The matcher cannot start: {error}") from None
        self.leader.start_threads()
        self._timer: Any = None

    def start(self, consumer: Any) -> None:
        gc.collect()  # After a reconnection. `_check` collects only young garbage, and this is old.
        consumer.task_consumer.cancel_by_queue(MATCHING_QUEUE)
        self._timer = consumer.timer.call_repeatedly(CHECK_INTERVAL_S, self._check, (consumer,))

    def stop(self, consumer: Any) -> None:
        if self._timer:
            self._timer.cancel()
        self.leader.step_down()
        self.store.counters.flush()

    shutdown = stop

    def _check(self, consumer: Any) -> None:
        _collect_young_garbage()
        tasks = consumer.task_consumer
        if not self.leader.try_to_lead():
            tasks.cancel_by_queue(MATCHING_QUEUE)
        elif not tasks.consuming_from(MATCHING_QUEUE):
            tasks.add_queue(consumer.app.amqp.queues[MATCHING_QUEUE])
            tasks.consume()


def _collect_young_garbage() -> None:
    """In place of automatic collection, which would now and then walk every book and pause trading.

    It runs between tasks, when their garbage is still young. Trading leaves no cycles behind.
    """
    gc.disable()
    gc.collect(1)
