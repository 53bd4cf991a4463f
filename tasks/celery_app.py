"""The Celery app: `celery -A tasks.celery_app worker`."""

import logging
import os
import threading
import time
import warnings
from importlib import import_module
from types import ModuleType
from typing import Any

import msgspec
from celery import Celery, signals
from celery.exceptions import SecurityWarning
from celery.loaders.app import AppLoader
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown

from engine.errors import Refusal
from engine.public import replies
from tasks.monitoring import pulse
from tasks.transport import envelope

MATCHING_QUEUE = "matching"
PERSISTENCE_QUEUE = "persistence"
EVENT_DELAY_S = 0.25

log = logging.getLogger(__name__)

# Celery warns at length when run as root, for fear of pickle, which we do not accept.
warnings.filterwarnings("ignore", category=SecurityWarning)

# Celery lets these override its configuration, and so REDIS_URL.
for _name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"):
    os.environ.pop(f"CELERY_{_name}", None)


class _Loader(AppLoader):
    def import_from_cwd(
        self, module: str, imp: object = None, package: str | None = None
    ) -> ModuleType:
        """Celery would prefer the current folder, where a stranger's files could hide ours."""
        return import_module(module, package)


envelope.register_serializer()
app = Celery("oddsmith", loader=_Loader)
app.config_from_object("celeryconfig")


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


def app_on(redis_url: str) -> Celery:
    """An app for sending to a given exchange, which need not be the environment's."""
    sending = Celery("oddsmith", loader=_Loader, set_as_current=False)
    sending.config_from_object("celeryconfig")
    sending.conf.update(broker_url=redis_url, result_backend=None)
    return sending


def consumes(queue: str) -> bool:
    """Whether this worker was started for the queue."""
    return queue in app.amqp.queues.consume_from


@signals.worker_init.connect
def _exit_when_a_thread_fails(**_: object) -> None:
    """Without its lease keeper or its watcher, a worker would look alive and do nothing."""

    def exit_worker(failure: threading.ExceptHookArgs) -> None:
        log.critical("A thread failed; exiting", exc_info=failure.exc_value)
        os._exit(1)

    threading.excepthook = exit_worker


@signals.worker_init.connect
def _start_pulse(**_: object) -> None:
    pulse.start()


@signals.after_setup_logger.connect
def _log_our_own_news(**_: object) -> None:
    """At the info level Celery logs each task, so workers run at warning and raise ours alone."""
    logging.getLogger("tasks").setLevel(logging.INFO)
