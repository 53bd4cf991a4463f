"""Fixtures that run real Redis, real databases and real Celery workers."""

from contextlib import ExitStack
from functools import cache

import pytest

from tests.harness import Exchange

DATABASES = ("sqlite", "postgresql")
CORE = ("web", "matcher", "persistence")


@pytest.fixture(scope="session")
def shared_exchange():
    with ExitStack() as exits:

        @cache
        def on(database):
            exchange = exits.enter_context(Exchange(database)).run(*CORE)
            exchange.celery = exchange.celery_setup()
            return exchange

        yield on


@pytest.fixture
def exchange(shared_exchange):
    """An exchange on SQLite that other tests use too: make your own markets and users."""
    return shared_exchange("sqlite")


@pytest.fixture(params=DATABASES)
def each_exchange(request, shared_exchange):
    """As `exchange`, once on each database."""
    return shared_exchange(request.param)


@pytest.fixture
def celery_setup(each_exchange):
    return each_exchange.celery


@pytest.fixture(params=DATABASES)
def database(request):
    return request.param


@pytest.fixture
def new_exchange():
    """Makes exchanges that the test may break: new_exchange("sqlite", RATE_LIMIT="5")."""
    with ExitStack() as exits:

        def make(database="sqlite", processes=CORE, steppable_clock=False, **settings):
            named = {f"ODDSMITH_{name}": str(value) for name, value in settings.items()}
            exchange = exits.enter_context(
                Exchange(database, named, steppable_clock=steppable_clock)
            )
            return exchange.run(*processes) if processes else exchange

        yield make


@pytest.fixture
def market(exchange):
    return exchange.market()


@pytest.fixture
def alice(exchange):
    return exchange.user()


@pytest.fixture
def bob(exchange):
    return exchange.user()


@pytest.fixture
def carol(exchange):
    return exchange.user()
