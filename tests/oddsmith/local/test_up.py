import os
import signal
import socket
import sqlite3
from contextlib import ExitStack, closing

import httpx
import psutil
from websockets.sync.client import connect

from oddsmith.local import ports
from oddsmith.local.scratch import wait_for
from tests.harness import ok
from tests.oddsmith.commands import Up, oddsmith, wait_until_gone


def make_a_trade(operator):
    ok(operator.post("/v1/markets", {"market": "rain", "title": "Rain?"}))
    for user, side, price, quantity in (("a", "yes", 6, 10), ("b", "no", 4, 4)):
        ok(operator.post("/v1/users", {"userId": user}))
        ok(operator.post("/v1/deposits", {"userId": user, "amount": 100, "txnId": user}))
        ok(operator.order("rain", side, price, quantity, userId=user))


def assert_the_trade_stands(operator):
    assert ok(operator.get("/v1/markets/rain/depth"))["bids"] == [["6.0", "6"]]
    a, b = (ok(operator.get("/v1/account", userId=user)) for user in "ab")
    assert (a["available"], a["locked"], a["positions"][0]["yes"]) == ("40.0000", "36.0000", 4)
    assert (b["available"], b["positions"][0]["no"]) == ("84.0000", 4)
    assert len(operator.items("/v1/markets/rain/trades")) == 1


def test_a_trade_shows_in_sql_and_flower_and_outlasts_a_restart(tmp_path):
    data = tmp_path / "my 100% data?"
    with Up(data) as up:
        make_a_trade(up.operator)
        assert_the_trade_stands(up.operator)
        with closing(sqlite3.connect(data / "exchange.db")) as database:
            assert database.execute("SELECT price, quantity FROM trades").fetchall() == [(60000, 4)]

        flower = f"http://127.0.0.1:{up.port + 2}"
        assert httpx.get(flower, trust_env=False).status_code == 401
        login = ("operator", up.secret("flower-password"))

        def flower_shows_the_tasks():
            ok(up.operator.order("rain", "yes", 1, 1, userId="b", timeInForce="ioc"))
            page = httpx.get(f"{flower}/tasks/datatable", params=TABLE, auth=login, trust_env=False)
            names = {task["name"] for task in page.json()["data"]}
            assert "TICK" not in names
            return names >= {"CREATE_ORDER", "TRADE_ADDED", "ORDER_UPDATE"}

        wait_for(flower_shows_the_tasks, "Flower to show the tasks")
        assert up.secret("operator-key") not in up.output
        assert (data / "operator-key").stat().st_mode & 0o777 == 0o600
        assert up.secret("operator-key") in oddsmith("keys", "--data-dir", data).stdout
        family = up.family()
    assert up.process.returncode == 0
    wait_until_gone(family)

    assert "is not running" in oddsmith("status", "--data-dir", data).stderr
    assert "The books balance" in oddsmith("audit", "--data-dir", data).stdout
    with Up(data) as again:
        assert_the_trade_stands(again.operator)


TABLE = {
    "draw": 1, "start": 0, "length": 500, "search[value]": "", "order[0][column]": 0,
    "columns[0][data]": "name", "order[0][dir]": "asc",
}  # fmt: skip


def test_it_restarts_what_dies_and_a_second_up_follows_kill_9(tmp_path):
    data = tmp_path / "data"
    with Up(data) as up:
        make_a_trade(up.operator)
        first = up.status()["pids"]
        assert set(first) >= {"web", "matcher", "persistence", "webhooks", "flower", "redis"}
        for pid in first.values():
            os.kill(pid, signal.SIGKILL)
        wait_for(lambda: up.output.count("restarting it") == len(first), "the restarts")
        wait_for(lambda: up.http.get("/readyz").is_success, "service")
        assert_the_trade_stands(up.operator)

        taken = oddsmith("up", "--data-dir", data, "--port", ports.free(3))
        assert taken.returncode == 1
        assert f"is in use by process {up.process.pid}" in taken.stderr

        family = up.family()
        up.process.kill()
        with Up(data, port=up.port) as second:
            wait_until_gone(family)
            assert_the_trade_stands(second.operator)


def test_it_names_a_port_that_is_taken(tmp_path):
    port = ports.free(3)
    with socket.create_server(("127.0.0.1", port + 2)):
        result = oddsmith("up", "--data-dir", tmp_path, "--port", port)
    assert result.returncode == 1
    assert f"port {port + 2}, for flower, cannot be used: address already in use" in result.stderr


def test_it_names_a_setting_that_is_wrong(tmp_path):
    result = oddsmith("up", "--data-dir", tmp_path, env={"ODDSMITH_RATE_LIMIT": "fast"})
    assert result.returncode == 1
    assert "ODDSMITH_RATE_LIMIT must be a whole number, not 'fast'" in result.stderr


def test_it_refuses_an_outside_redis_that_could_lose_orders(tmp_path, new_exchange):
    outside = new_exchange(processes=())
    outside.store.redis.config_set("appendfsync", "everysec", "maxmemory-policy", "allkeys-lru")
    env = {"REDIS_URL": outside.environment["REDIS_URL"]}
    result = oddsmith("up", "--data-dir", tmp_path, "--port", ports.free(3), env=env)
    assert result.returncode == 1
    assert "`appendfsync always` (it is `everysec`)" in result.stderr
    assert "`maxmemory-policy noeviction` (it is `allkeys-lru`)" in result.stderr


def test_several_web_processes_share_the_port_and_each_serves_streams(tmp_path):
    with Up(tmp_path / "data", "--web-processes", "2") as up, ExitStack() as exits:
        pids = up.status()["pids"]
        url = ok(up.operator.get("/v1/exchange"))["streamUrl"]
        assert url == f"ws://127.0.0.1:{up.port}/stream"
        assert not ports.is_listening("127.0.0.1", up.port + 1)
        ports_used = set()

        def both_have_a_stream():
            stream = exits.enter_context(connect(url, proxy=None))
            stream.send('{"type": "GET_MARKET", "data": {"market": "none"}}')
            assert "NOT_FOUND" in stream.recv(30)
            ports_used.add(stream.local_address[1])
            return all(
                ports_used
                & {c.raddr.port for c in psutil.Process(pids[name]).net_connections() if c.raddr}
                for name in ("web", "web.2")
            )

        wait_for(both_have_a_stream, "the connections to be dealt out")
