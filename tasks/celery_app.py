"""The Celery app: `celery -A tasks.celery_app worker`."""

import logging
import warnings
from typing import Any

from celery import Celery, signals
from celery.exceptions import SecurityWarning
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown

from tasks import envelope

MATCHING_QUEUE = "matching"
PERSISTENCE_QUEUE = "persistence"

log = logging.getLogger(__name__)

# Celery warns at length when run as root, for fear of pickle, which we do not accept.
warnings.filterwarnings("ignore", category=SecurityWarning)

envelope.register_serializer()
app = Celery("oddsmith")
app.config_from_object("celeryconfig")


class PromptConsumer(Consumer):
    """Reconnects within a second of Redis's return; Celery's own waits grow to 30 s."""

    def ensure_connected(self, conn: Any) -> Any:
        def report(error: Exception, _wait_s: float) -> None:
            log.warning("Cannot reach Redis, trying again: %s", error)

        return conn.ensure_connection(
            report, interval_start=0.2, interval_step=0.2, interval_max=1, callback=maybe_shutdown
        )


def app_on(redis_url: str) -> Celery:
    """An app for sending to a given exchange, which need not be the environment's."""
    sending = Celery("oddsmith", set_as_current=False)
    sending.config_from_object("celeryconfig")
    sending.conf.update(broker_url=redis_url, result_backend=None)
    return sending


def consumes(queue: str) -> bool:
    """Whether this worker was started for the queue."""
    return queue in app.amqp.queues.consume_from


@signals.after_setup_logger.connect
def _log_our_own_news(**_: object) -> None:
    """At the info level Celery logs each task, so workers run at warning and raise ours alone."""
    logging.getLogger("tasks").setLevel(logging.INFO)
