"""Of all the matchers that are running, one leads. The rest take no envelopes and stand by."""

import itertools
import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto

from celery import Celery
from kombu.exceptions import KombuError
from redis import RedisError
from sqlalchemy.exc import SQLAlchemyError

from engine.rules.timers import Tick
from persistence.operations import recovery
from persistence.redis import redis_server
from persistence.redis.journal import Fenced
from persistence.redis.lease import LEASE_MS, Lease
from persistence.settings import SetupError
from persistence.store import Store
from tasks.matching.matcher import Matcher
from tasks.monitoring import measures, status

CHECK_INTERVAL_S = 0.25
RENEW_INTERVAL_S = LEASE_MS / 4000
PROBE_INTERVAL_S = 1.0
RETRY_INTERVAL_S = 1.0
WARNING_INTERVAL_S = 5
# A leader that gets no envelope for so long while its probes go out, or that spends so long on
# one, is stuck. It exits, so that a standby or its own replacement can lead.
DEAF_S = 10
STUCK_S = 120

log = logging.getLogger(__name__)


class NotLeading(Exception):
    """The envelope was not run, or its commit is in doubt."""


class Role(Enum):
    STANDBY = auto()  # It does not hold the lease.
    RECOVERING = auto()  # It holds the lease, and is bringing memory up to the journal.
    IDLE = auto()
    WORKING = auto()


class Leader:
    """Owns this worker's claim to the lease, and lends out its `Matcher` only while that holds.

    The worker's own thread takes the lease and runs tasks. One more thread renews the lease and
    sends ticks, and another watches the database. Any of them may step down.
    """

    def __init__(self, store: Store, app: Celery) -> None:
        self._store = store
        self._app = app
        self._lease = Lease(store.redis, f"{socket.gethostname()}:{os.getpid()}")
        self._matcher = Matcher(store, self._lease)
        self._role = Role.STANDBY
        self._role_lock = threading.Lock()
        self._lease_lock = threading.Lock()  # Keeps a late renewal from undoing a new lease.
        self._heard_at = self._retry_at = 0.0

    def start_threads(self) -> None:
        self._store.clock.keep_watch()
        threading.Thread(target=self._keep_lease, name="lease", daemon=True).start()
        threading.Thread(target=self._watch_database, name="database", daemon=True).start()

    def try_to_lead(self) -> bool:
        if self._role is Role.STANDBY and time.monotonic() >= self._retry_at:
            try:
                self._take_over()
            except Exception as error:
                self._retry_at = time.monotonic() + RETRY_INTERVAL_S
                self.step_down()
                status.report_failure(self._store, "matcher", "The matcher cannot trade", error)
        return self._role is not Role.STANDBY

    def step_down(self) -> None:
        self._become(Role.STANDBY)
        with self._lease_lock, suppress(RedisError):  # Then the lease runs out by itself.
            self._lease.release()

    @contextmanager
    def working(self) -> Iterator[Matcher]:
        if not self._become(Role.WORKING, only_from=Role.IDLE):
            raise NotLeading
        try:
            yield self._matcher
        except Exception as error:
            expected = isinstance(error, Fenced | RedisError)
            log.warning("Standing down after %r", error, exc_info=not expected)
            self.step_down()
            raise NotLeading from error
        finally:
            self._become(Role.IDLE, only_from=Role.WORKING)

    def _become(self, role: Role, only_from: Role | None = None) -> bool:
        """With `only_from`, it cannot undo another thread's stepping down."""
        with self._role_lock:
            if only_from not in (None, self._role):
                return False
            self._heard_at, self._role = time.monotonic(), role
            return True

    def _is_trading(self) -> bool:
        return self._role in (Role.IDLE, Role.WORKING)

    def _take_over(self) -> None:
        with self._lease_lock:
            if not self._lease.take():
                return
            self._become(Role.RECOVERING)
        if not self._store.settings.allow_unsafe_redis:
            redis_server.require_durable(self._store.redis)
        self._store.clock.share()
        self._matcher.recover()
        if self._become(Role.IDLE, only_from=Role.RECOVERING):
            self._store.counters.add({measures.TAKEOVERS: 1})
            self._store.problems.clear("matcher")
            log.info("Leading")

    def _keep_lease(self) -> None:
        """Renews the lease through long tasks, and ticks: when something is due, and to probe."""
        renewed_at = probed_at = 0.0
        now_ms = self._store.clock.now_ms
        while True:
            due_ms = self._matcher.next_due_ms
            due_in_s = CHECK_INTERVAL_S if due_ms is None else (due_ms - now_ms()) / 1000
            time.sleep(min(max(due_in_s, 0.02), CHECK_INTERVAL_S))
            now = time.monotonic()
            try:
                if self._role is not Role.STANDBY and now - renewed_at >= RENEW_INTERVAL_S:
                    renewed_at = now
                    self._renew()
                if not self._is_trading():
                    continue
                self._exit_if_stuck(now - self._heard_at)
                is_due = due_ms is not None and due_ms <= now_ms() and self._heard_at >= probed_at
                if self._role is Role.IDLE and (is_due or now - probed_at >= PROBE_INTERVAL_S):
                    probed_at = now
                    self._app.send_task(Tick.name(), ignore_result=True)
            except (RedisError, KombuError, OSError) as error:
                log.warning("Cannot keep the lease: %s", error)
                # No task can arrive while Redis is away, so that does not count as being stuck.
                self._heard_at = time.monotonic()

    def _watch_database(self) -> None:
        """Warns of a backlog, and stops trading if what is acknowledged could never reach SQL."""
        for second in itertools.count(1):
            time.sleep(1)
            if not self._is_trading():
                continue
            try:
                if second % WARNING_INTERVAL_S == 0:
                    for warning in status.backlog(self._store).warnings:
                        log.warning(warning)
                if self._store.problems.of("persistence"):
                    recovery.require_joined(self._store)
            except SetupError:
                self._matcher.must_reload = True
                self.step_down()
            except (RedisError, SQLAlchemyError):
                continue

    def _renew(self) -> None:
        with self._lease_lock:
            if not self._lease.renew():
                log.warning("The lease has run out or passed to another matcher")
                self._become(Role.STANDBY)

    def _exit_if_stuck(self, silence_s: float) -> None:
        if silence_s > (STUCK_S if self._role is Role.WORKING else DEAF_S):
            log.critical("No task has got through for %.0f s; exiting", silence_s)
            self.step_down()
            os._exit(1)
