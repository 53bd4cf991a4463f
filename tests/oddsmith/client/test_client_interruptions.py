"""Calls that are overtaken by a cancel, or cut short by their own program."""

import asyncio
import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from oddsmith import AsyncClient
from oddsmith.client import errors, messages
from tests.oddsmith.faulty_proxy import passes, refuses, runs_and_hangs_up


class Held:
    """A fault that keeps its request waiting until it is released."""

    def __init__(self, then=passes):
        self.has_arrived, self._may_go, self._then = threading.Event(), threading.Event(), then

    def __call__(self, forward):
        self.has_arrived.set()
        self._may_go.wait(30)
        return self._then(forward)

    async def arrival(self):
        assert await asyncio.to_thread(self.has_arrived.wait, 30)

    def release(self):
        self._may_go.set()

    def overtaker(self, forward):
        """The fault of a request that is to run just before the held one."""
        answer = passes(forward)
        self.release()
        return answer


def test_cancel_all_gets_the_order_of_another_thread_that_it_overtook(proxy, new_trader, market):
    ann, held = new_trader(proxy.url), Held()
    proxy.faults = [held, held.overtaker]
    with ThreadPoolExecutor() as pool:
        placing = pool.submit(ann.buy, market, "yes", 1, 1)
        held.has_arrived.wait(30)
        assert ann.cancel_all() == [placing.result().order_id]
    assert ann.open_orders() == []


@pytest.mark.parametrize(
    "cancel", [messages.cancel(client_order_id="mine"), messages.cancel_all(group="quotes")]
)
def test_a_cancel_gets_the_order_of_a_task_that_gave_up(
    with_client, proxy, market, monkeypatch, cancel
):
    async def scenario(client):
        await client.create_order_group("quotes")
        proxy.faults = [held := Held(), held.overtaker]
        order = client.buy(market, "yes", 1, 1, client_order_id="mine", group="quotes")
        placing = asyncio.create_task(order)
        await held.arrival()
        placing.cancel()
        await client.send(cancel)
        return [order.status async for order in client.orders()]

    monkeypatch.setattr(errors.NoAnswer, "STARTS_WITHIN_S", 2.0)
    assert with_client(scenario) == ["cancelled"]


def test_only_the_earlier_orders_that_a_cancel_is_for_are_not_tried_again(
    with_client, proxy, exchange, market
):
    async def scenario(client):
        earlier = [asyncio.create_task(client.buy(name, "yes", 1, 1)) for name in (market, other)]
        await held.arrival()
        cancel = asyncio.create_task(client.cancel_all(market))
        await asyncio.to_thread(has_cancelled.wait, 30)
        await client.buy(market, "yes", 2, 1)
        held.release()
        stopped, *_ = await asyncio.gather(*earlier, cancel, return_exceptions=True)
        return type(stopped), {(order.market, order.price) for order in await client.open_orders()}

    def cancels(forward):
        answer = passes(forward)
        has_cancelled.set()
        return answer

    other, has_cancelled = exchange.market(), threading.Event()
    proxy.faults = [held := Held(then=refuses(429, "RATE_LIMITED")), cancels]
    assert with_client(scenario) == (errors.RateLimited, {(other, 1), (market, 2)})


def test_an_order_whose_socket_dropped_is_not_sent_again_after_its_cancel(
    with_client, sockets, market, monkeypatch
):
    async def scenario(client):
        await client.account()
        sockets.loses = ["ORDER_PLACED"]
        order, cancel = client.buy(market, "yes", 1, 1), client.cancel_all()
        placed, _ = await asyncio.gather(order, cancel, return_exceptions=True)
        return type(placed), await client.open_orders()

    monkeypatch.setattr(errors.NoAnswer, "STARTS_WITHIN_S", 0.5)
    assert with_client(scenario, websocket=True) == (errors.OutcomeUnknown, [])
    assert [sent.get("type") for sent in sockets.seen].count("CREATE_ORDER") == 1


def test_closing_does_not_hide_an_order_that_ran(proxy, new_trader, market):
    def closes(forward):
        runs_and_hangs_up(forward)
        ann.close()

    ann, proxy.faults = new_trader(proxy.url), [closes]
    with pytest.raises(errors.OutcomeUnknown) as unknown:
        ann.buy(market, "yes", 1, 1, client_order_id="mine")
    assert unknown.value.retry_id == "mine"
    with pytest.raises(errors.ClientClosed):
        ann.buy(market, "yes", 1, 1)


def test_closing_tells_each_pending_call_whether_it_left(with_client, proxy, market):
    async def scenario(client):
        sent = asyncio.create_task(client.buy(market, "yes", 1, 1))
        await held.arrival()
        unsent = asyncio.create_task(client.buy(market, "yes", 2, 1))
        await asyncio.sleep(0)
        await client.close()
        assert asyncio.all_tasks() <= {asyncio.current_task(), sent, unsent}
        return list(map(type, await asyncio.gather(sent, unsent, return_exceptions=True)))

    proxy.faults = [held := Held(then=lambda forward: None)]
    assert with_client(scenario) == [errors.OutcomeUnknown, errors.ClientClosed]
    held.release()


def test_a_client_still_works_after_a_shutdown_cancels_every_task(with_client):
    async def scenario(client):
        reading = asyncio.create_task(client.account())
        await asyncio.sleep(0)
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()
        await asyncio.wait([reading])
        return await client.open_orders()

    assert with_client(scenario) == []


def test_a_second_event_loop_is_turned_away_before_anything_is_sent(proxy, alice, market):
    client = AsyncClient(proxy.url, alice.key)
    with asyncio.Runner() as first:
        first.run(client.account())
        with pytest.raises(RuntimeError, match="another event loop"):
            asyncio.run(client.buy(market, "yes", 1, 1))
        assert first.run(client.open_orders()) == []
        first.run(client.close())


def test_the_key_stays_out_of_debug_logs(exchange, connect, alice, caplog):
    with caplog.at_level(logging.DEBUG):
        client = connect(exchange.url(), alice.key, websocket=True)
        with client.stream("user"):
            client.account()
    assert alice.key[:12] not in caplog.text
    assert alice.key[-12:] not in caplog.text
