import pytest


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
