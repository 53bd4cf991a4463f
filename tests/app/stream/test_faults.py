"""Readers that stall, feeds that skip, links and gateways that die."""

import json
import socket as network
from contextlib import ExitStack
from unittest.mock import ANY
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed

from engine.rules.orders import CreateOrder
from oddsmith.local.scratch import wait_for
from tasks.transport.sender import Sender
from tests.app.stream.sockets import socket_to
from tests.harness import GATEWAY, ok

PROCESSES = ("web", "matcher", "persistence", GATEWAY)


def stalled(exchange):
    """Options for a client that takes in little and reads only when asked."""
    raw = network.socket()
    raw.setsockopt(network.SOL_SOCKET, network.SO_RCVBUF, 4096)
    raw.connect(("127.0.0.1", urlsplit(exchange.stream_url()).port))
    return {"sock": raw, "max_queue": 1, "ping_interval": None}


def test_a_reader_that_stalls_is_closed_with_a_reason_and_slows_nobody(exchange):
    market, user = exchange.market(tick="0.001"), exchange.user(cash=10**6)
    orders = [
        {"market": market, "side": "yes", "price": n / 1000, "quantity": 1} for n in range(1, 500)
    ]
    burst = [*({"type": "CREATE_ORDER", "data": order} for order in orders), {"type": "CANCEL_ALL"}]
    with socket_to(exchange, user, options=stalled(exchange)) as slow, socket_to(exchange) as quick:
        slow.subscribe(f"depth@{market}", "user")
        quick.subscribe(f"depth@{market}")
        for _ in range(50):  # About 10 MB for the slow one.
            ok(user.post("/v1/batch", burst))
            quick.follow_to(ok(user.get(f"/v1/markets/{market}/depth")))
        with pytest.raises(ConnectionClosed, match=r"1013.*too slowly"):
            slow.data("nothing")


def test_after_a_gap_a_snapshot_comes_unasked(new_exchange):
    exchange = new_exchange(processes=PROCESSES)
    market, a, b = exchange.market(), exchange.user(), exchange.user()
    depth, trade = f"depth@{market}", f"trade@{market}"
    with socket_to(exchange, a) as socket:
        socket.subscribe(trade, depth, "user")
        socket.data("user")
        exchange.processes[GATEWAY].freeze()
        exchange.store.redis.client_kill_filter(_type="pubsub")
        ok(a.order(market, "yes", 6, 5))
        ok(b.order(market, "no", 4, 2))
        exchange.processes[GATEWAY].thaw()

        news = {}
        while len(news) < 3:
            message = socket.until(lambda message: message["stream"] != "heartbeat")
            news[message["stream"]] = message["data"]
        assert news[trade] == {"e": "gap", "s": market, "seq": 1}
        assert (news[depth]["snapshot"], news[depth]["b"]) == (True, [["6.0", "3"]])
        assert news["user"]["account"]["positions"][0]["yes"] == 2

        skipping = {"stream": depth, "data": {"e": "depth", "b": [["9.0", "9"]], "a": [], "seq": 9}}
        exchange.store.redis.publish(depth, json.dumps(skipping))
        assert socket.data(depth) == news[depth] | {"T": ANY}


def test_orders_are_cancelled_when_the_gateway_or_the_link_dies(new_exchange):
    exchange = new_exchange(processes=(*PROCESSES, "web.2"))
    market, killed, silent, alive = exchange.market(), *(exchange.user() for _ in range(3))
    for price, user in enumerate((alive, killed, silent), 1):
        ok(user.order(market, "yes", price, 1))
    watching = {"cancelOnDisconnect": True}
    with (
        socket_to(exchange, alive, options={"max_queue": None}, **watching),
        socket_to(exchange, killed, "web.2", **watching),
        socket_to(exchange, silent, options=stalled(exchange), **watching) as deaf,
    ):
        for _ in range(5):  # With answers unread, its library stops answering pings.
            deaf.send(type="GET_ACCOUNT")
        exchange.kill("web.2")
        wait_for(lambda: len(exchange.depth(market)[0]) == 1, "the cancels", timeout_s=25)
        assert exchange.depth(market) == ([["1.0", "1"]], [])

        exchange.stop(GATEWAY)
        assert exchange.depth(market) == ([], [])


def test_snapshots_too_large_for_one_report_all_arrive(new_exchange):
    exchange = new_exchange(processes=("web", "matcher", GATEWAY))
    market, users = exchange.market(), [exchange.user(cash=10**5) for _ in range(6)]
    sender = Sender(exchange.store)
    for user in users * 20:
        sender.send([(CreateOrder(user.id, market, "yes", 1, 1000), None)] * 1000)
    with ExitStack() as exits:
        sockets = [
            exits.enter_context(socket_to(exchange, user, options={"max_size": None}))
            for user in users
        ]
        exchange.processes[GATEWAY].freeze()
        for socket in sockets:
            socket.send(method="subscribe", streams=["user"])
        exchange.processes[GATEWAY].thaw()
        assert [len(socket.data("user")["orders"]) for socket in sockets] == [20_000] * 6


def test_messages_still_unread_when_a_connection_closes_never_run(new_exchange):
    exchange = new_exchange(processes=("web", "matcher", GATEWAY))
    market, user = exchange.market(), exchange.user()
    with socket_to(exchange, user, cancelOnDisconnect=True) as socket:
        exchange.stop("matcher")
        for _ in range(40):
            socket.send(method="subscribe", streams=[f"depth@{market}"])
        socket.send(
            type="CREATE_ORDER", data={"market": market, "side": "yes", "price": 1, "quantity": 1}
        )
    redis = exchange.store.redis
    wait_for(lambda: redis.zcount("watches", 0, 0), "the gateway to end the session", timeout_s=7)
    exchange.run("matcher")
    assert ok(user.get(f"/v1/markets/{market}"))["orderCount"] == 0
