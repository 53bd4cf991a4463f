"""Celery on an exchange's Redis: the app that senders, workers and Flower all start from."""

import os

from celery import Celery

import celeryconfig
from tasks.transport import envelope

MATCHING_QUEUE = "matching"
PERSISTENCE_QUEUE = "persistence"
WEBHOOKS_QUEUE = "webhooks"


def app_on(redis_url: str) -> Celery:
    # Celery lets these override its configuration, and so REDIS_URL.
    for name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"):
        os.environ.pop(f"CELERY_{name}", None)
    envelope.register_serializer()
    app = Celery("oddsmith", set_as_current=False)
    app.config_from_object(celeryconfig)
    app.conf.update(broker_url=redis_url, result_backend=redis_url)
    return app


def consumes(app: Celery, queue: str) -> bool:
    """Whether this worker was started for the queue."""
    return queue in app.amqp.queues.consume_from
