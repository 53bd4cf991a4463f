import asyncio
import inspect
from collections.abc import AsyncIterator
from contextlib import ExitStack

import pytest

from oddsmith import AsyncClient
from tests.oddsmith.faulty_proxy import FaultySocketProxy


class Awaited:
    """Makes an async client, stream or book look like a blocking one, so one test suits both."""

    def __init__(self, target, runner):
        self._target, self._runner = target, runner

    def __getattr__(self, name):
        found = getattr(self._target, name)
        return (lambda *a, **k: self._result(found(*a, **k))) if callable(found) else found

    def __enter__(self):
        self._runner.run(self._target.__aenter__())
        return self

    def __exit__(self, *_):
        self._runner.run(self._target.__aexit__())

    def _result(self, value):
        if hasattr(value, "__aenter__"):
            return Awaited(value, self._runner)
        if isinstance(value, AsyncIterator):
            return iter(self._runner.run(collected(value)))
        return self._runner.run(value) if inspect.iscoroutine(value) else value


async def collected(items):
    return [item async for item in items]


@pytest.fixture(params=["blocking", "async"])
def either_trader(request, exchange, new_trader):
    """As `new_trader`, once with each client."""
    if request.param == "blocking":
        yield new_trader
        return
    with asyncio.Runner() as runner, ExitStack() as exits:

        def make(url=None, **options):
            user = exchange.user()
            client = AsyncClient(url or exchange.url(), user.key, user_id=user.id, **options)
            return exits.enter_context(Awaited(client, runner))

        yield make


@pytest.fixture
def sockets(exchange, proxy):
    """What the WebSockets of a client of `proxy` go through."""
    with FaultySocketProxy(exchange) as running:
        proxy.stream_url = running.url
        yield running


@pytest.fixture
def with_client(proxy, alice):
    def run(scenario, **options):
        async def main():
            async with AsyncClient(proxy.url, alice.key, **options) as client, asyncio.timeout(30):
                return await scenario(client)

        return asyncio.run(main())

    return run
