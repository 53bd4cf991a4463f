import pytest

from tests.engine.venue import funded_venue


@pytest.fixture
def venue():
    return funded_venue()
