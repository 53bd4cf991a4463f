"""pytest-celery's nodes, wrapping local processes in place of Docker containers."""

from celery import Celery
from pytest_celery import (
    CeleryBackendCluster,
    CeleryBrokerCluster,
    CeleryTestBackend,
    CeleryTestBroker,
    CeleryTestSetup,
    CeleryTestWorker,
    CeleryWorkerCluster,
)


class LocalContainer:
    def __init__(self, exchange, name):
        self._exchange = exchange
        self.name = name

    @property
    def celeryconfig(self):
        url = self._exchange.environment["REDIS_URL"]
        return {"url": url, "host_url": url}

    def ready(self):
        process = self._exchange.processes.get(self.name)
        return process is not None and process.exit_code() is None

    def logs(self):
        return self._exchange.log(self.name)

    def teardown(self):
        self._exchange.kill(self.name)


def celery_setup_of(exchange):
    """Its `app` is a bare Celery app, such as an operator would write."""
    redis = LocalContainer(exchange, "redis")
    url = redis.celeryconfig["url"]
    app = Celery("outside", broker=url, backend=url, set_as_current=False)
    workers = [
        CeleryTestWorker(LocalContainer(exchange, name), app)
        for name in exchange.processes
        if name.startswith(("matcher", "persistence"))
    ]
    return CeleryTestSetup(
        worker_cluster=CeleryWorkerCluster(*workers),
        broker_cluster=CeleryBrokerCluster(CeleryTestBroker(redis)),
        backend_cluster=CeleryBackendCluster(CeleryTestBackend(redis)),
        app=app,
    )
