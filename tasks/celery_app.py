"""Wires up a worker: `celery -A tasks.celery_app worker`. Nothing else imports this module."""

import logging
import os
import threading
import warnings

from celery import Celery, signals
from celery.exceptions import SecurityWarning

from persistence.settings import Settings
from persistence.store import Store
from tasks import forgetting, rankings
from tasks.chains import Chains
from tasks.matching import bootstep
from tasks.matching.election import Leader
from tasks.matching.tasks import MatchingTasks
from tasks.monitoring import pulse, roll
from tasks.transport import broker
from tasks.webhooks.courier import Courier

_KINDS: dict[str, roll.Kind] = {
    broker.MATCHING_QUEUE: "matcher",
    broker.PERSISTENCE_QUEUE: "persistence",
    broker.WEBHOOKS_QUEUE: "webhooks",
}

log = logging.getLogger(__name__)


def create_app(settings: Settings) -> Celery:
    """It connects to nothing, and starts no thread, until a worker runs it."""
    app, store = broker.app_on(settings.redis_url), Store(settings)
    leader, chains, courier = Leader(store, app), Chains(store, app), Courier(store, app)
    MatchingTasks(store, leader).register(app)
    app.steps["consumer"].add(bootstep.leading_with(leader, store))

    def start_threads(**_: object) -> None:
        threading.excepthook = _exit_worker
        pulse.start()
        for queue, kind in _KINDS.items():
            if broker.consumes(app, queue):
                attendance = roll.Attendance(store.redis, kind)
                attendance.answer_from_a_thread()
                signals.worker_shutting_down.connect(attendance.sign_off, weak=False)
        if broker.consumes(app, broker.PERSISTENCE_QUEUE):
            chains.start_watching()
            rankings.start_renewing(store)
            forgetting.start_forgetting(store)
        if broker.consumes(app, broker.WEBHOOKS_QUEUE):
            courier.start_watching()

    signals.celeryd_after_setup.connect(start_threads, weak=False)
    signals.worker_shutting_down.connect(courier.stop, weak=False)
    signals.after_setup_logger.connect(_log_our_own_news)
    # Celery warns at length when run as root, for fear of pickle, which we do not accept.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    app.set_current()
    return app


def _exit_worker(failure: threading.ExceptHookArgs) -> None:
    """Without its lease keeper or its watcher, a worker would look alive and do nothing."""
    log.critical("A thread failed; exiting", exc_info=failure.exc_value)
    os._exit(1)


def _log_our_own_news(**_: object) -> None:
    """At the info level Celery logs each task, so workers run at warning and raise ours alone."""
    logging.getLogger("tasks").setLevel(logging.INFO)


app = create_app(Settings.read())
