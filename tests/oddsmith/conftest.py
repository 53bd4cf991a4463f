from contextlib import ExitStack

import pytest

from oddsmith import Client
from oddsmith.folder import DataFolder
from tests.harness import unique
from tests.oddsmith.commands import in_process, oddsmith
from tests.oddsmith.faulty_proxy import FaultyProxy


@pytest.fixture
def connect():
    """Makes clients, and closes them after the test."""
    with ExitStack() as exits:
        yield lambda *args, **options: exits.enter_context(Client(*args, **options))


@pytest.fixture
def operator(exchange, connect):
    return connect(exchange.url(), exchange.operator_key)


@pytest.fixture
def new_trader(exchange, connect):
    """Makes a user who has 1,000, and gives their client."""

    def make(url=None, **options):
        user = exchange.user()
        return connect(url or exchange.url(), user.key, user_id=user.id, **options)

    return make


@pytest.fixture
def event(operator):
    """A new event with a house, whose outcomes are Red, Blue and Green."""
    name = unique("vote")
    outcomes = [
        {"market": f"{name}_{title.lower()}", "title": title} for title in ("Red", "Blue", "Green")
    ]
    return operator.create_event(name, f"Who wins {name}?", outcomes, subsidy=1000)


@pytest.fixture
def proxy(exchange):
    with FaultyProxy(exchange) as running:
        yield running


@pytest.fixture
def local_folder(exchange, tmp_path):
    """Settings under which the shared exchange is the one that `up` runs on this machine."""
    folder = DataFolder(tmp_path / "oddsmith")
    folder.path.mkdir()
    folder.record_run(url=exchange.url(), environment=exchange.environment)
    return {"XDG_DATA_HOME": str(tmp_path)}


@pytest.fixture
def run(local_folder):
    """Runs a command with no configuration, and checks its exit code."""

    def run(*args, code=0, env=None, **options):
        done = oddsmith(*args, env=local_folder | (env or {}), **options)
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def call(local_folder):
    """As `run`, but within this process, which is much quicker."""
    return in_process(local_folder)
