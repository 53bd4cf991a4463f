import asyncio
import json
import subprocess
import sys
import threading

import pytest

from oddsmith.client import errors, gathering, updates
from tests.harness import ROOT
from tests.oddsmith.faulty_proxy import is_unavailable_for, passes, runs_and_hangs_up


def sizes(proxy):
    return [len(json.loads(body)) for _, _, body in proxy.seen if body]


def test_calls_at_one_time_share_a_request_and_each_keeps_its_verdict(with_client, proxy, market):
    proxy.faults = [is_unavailable_for(0)]
    retried, refused, placed, unsendable = with_client(
        lambda client: asyncio.gather(
            *(client.buy(market, "yes", 5, size) for size in (1, 1000, 2, object())),
            return_exceptions=True,
        )
    )
    assert (retried.remaining_qty, placed.remaining_qty) == (1, 2)
    assert isinstance(refused, errors.InsufficientFunds)
    assert isinstance(unsendable, TypeError)
    assert sizes(proxy) == [3, 1]


def test_when_a_shared_request_is_lost_each_order_is_placed_once(with_client, proxy, market):
    async def scenario(client):
        placed = await asyncio.gather(*(client.buy(market, "yes", 1, 1) for _ in range(20)))
        return placed, await client.open_orders()

    proxy.faults = [runs_and_hangs_up]
    placed, resting = with_client(scenario)
    assert all(order.duplicate for order in placed)
    assert [order.order_id for order in placed] == [order.order_id for order in resting]


def test_more_calls_than_fit_in_flight_wait_their_turn(with_client, proxy, monkeypatch):
    monkeypatch.setattr(gathering, "MAX_MESSAGES", 3)
    accounts = with_client(lambda client: asyncio.gather(*(client.account() for _ in range(20))))
    assert len(accounts) == 20
    assert sorted(sizes(proxy)) == [2, 3, 3, 3, 3, 3, 3]


def test_cancelling_a_call_in_flight_spares_the_others(with_client, proxy, market):
    has_arrived, may_pass = threading.Event(), threading.Event()

    def is_held(forward):
        has_arrived.set()
        may_pass.wait(30)
        return passes(forward)

    async def scenario(client):
        unsent, dropped, kept = (
            asyncio.create_task(client.buy(market, "yes", price, 1)) for price in (1, 2, 3)
        )
        await asyncio.sleep(0)
        unsent.cancel()
        await asyncio.to_thread(has_arrived.wait, 30)
        dropped.cancel()
        may_pass.set()
        await kept
        return [order.price for order in await client.open_orders()]

    proxy.faults = [is_held]
    assert with_client(scenario) == [2, 3]


@pytest.mark.parametrize("websocket", [False, True])
def test_a_client_is_usable_wherever_a_call_was_cancelled(with_client, market, websocket):
    async def scenario(client):
        placed = await client.buy(market, "yes", 1, 1)
        orders = client.orders()
        async with client.stream(f"trade@{market}") as stream:
            for turns in range(12):
                tasks = [asyncio.ensure_future(c) for c in (client.account(), stream.get())]
                for _ in range(turns):
                    await asyncio.sleep(0)
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
        reading = asyncio.ensure_future(anext(orders))
        await asyncio.sleep(0)
        reading.cancel()
        return [order.order_id async for order in orders] == [
            placed.order_id
        ], await client.account()

    has_its_order, account = with_client(scenario, websocket=websocket)
    assert (has_its_order, account.locked) == (True, 1)


def test_a_stream_is_iterated_until_it_is_closed(with_client):
    async def scenario(client):
        stream, seen = await client.stream("user"), []
        async for update in stream:
            seen.append(update)
            await stream.close()
        return seen

    assert [type(update) for update in with_client(scenario)] == [updates.UserUpdate]


@pytest.mark.parametrize("websocket", [False, True])
def test_the_blocking_client_works_inside_a_running_loop(new_trader, market, websocket):
    async def notebook_cell():
        ann = new_trader(websocket=websocket)
        ann.buy(market, "yes", 4, 2)
        with ann.live_book(market) as book:
            return book.read().bids, len(list(ann.orders()))

    assert asyncio.run(notebook_cell()) == ([(4, 2)], 1)


TYPED_PROGRAM = """
from collections.abc import AsyncIterator, Iterator
from typing import assert_type
from oddsmith import AsyncClient, Client
from oddsmith.client import messages, models, updates

async def use(blocking: Client, awaiting: AsyncClient) -> None:
    assert_type(blocking.buy("m", "yes", 1, 1, group="g"), models.OrderPlaced)
    assert_type(await awaiting.buy("m", "yes", 1, 1, group="g"), models.OrderPlaced)
    assert_type(await awaiting.send(messages.account()), models.Account)
    assert_type(blocking.fills(), Iterator[models.Fill])
    assert_type(awaiting.fills(), AsyncIterator[models.Fill])
    assert_type(blocking.live_books(["m"]).wait(), set[str])
    async with awaiting.stream("user") as stream:
        assert_type(await stream.get(), updates.AnyUpdate | None)
    blocking.buy("m", "maybe")  # type: ignore[arg-type]
    await awaiting.buy("m", "yes", grup="g")  # type: ignore[call-arg]
    awaiting.cancel_all()  # type: ignore[unused-coroutine]
"""


def test_a_type_checker_knows_each_clients_form_of_a_call():
    command = [sys.executable, "-m", "mypy", "--config-file=", "--strict", "-c", TYPED_PROGRAM]
    checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
