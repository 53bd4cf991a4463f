"""Clients that stall, idle or crowd, and stores that hang: none may hold up an order."""

import json
import re
import resource
import shlex
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPResponse

import pytest

from oddsmith.local.scratch import wait_for
from tests.app.steps import PASSWORD, initiate
from tests.app.stream.sockets import socket_to
from tests.harness import ok, refusal

UNAVAILABLE = (503, "UNAVAILABLE")


@pytest.fixture
def dial():
    """Opens a plain socket to an exchange, and sends some text."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, min(most, 4096)), most))
    with ExitStack() as exits:

        def dial(exchange, text=""):
            address = ("127.0.0.1", exchange.port("web"))
            connection = exits.enter_context(socket.create_connection(address, timeout=30))
            connection.sendall(text.encode())
            return connection

        yield dial


def reply_on(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status, json.loads(response.read())


def order_request(user, market, headers=""):
    body = json.dumps({"market": market, "side": "yes", "price": 1, "quantity": 1})
    return (
        f"POST /v1/orders HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {user.key}\r\n{headers}"
        f"Content-Length: {len(body)}\r\n\r\n{body}"
    )


def test_requests_that_stall_hold_up_nobody_and_are_ended(exchange, market, alice, dial):
    in_the_body = "POST /v1/orders HTTP/1.1\r\nHost: a\r\nContent-Length: 50\r\n\r\n{"
    stalled = [dial(exchange, in_the_body) for _ in range(130)] + [dial(exchange, "GET /v1/mar")]
    ok(alice.order(market, "yes", 1, 1))
    stalled[0].setblocking(False)
    with pytest.raises(BlockingIOError):  # The order did not have to wait for them to be ended.
        stalled[0].recv(1)
    stalled[0].settimeout(30)
    assert {reply_on(connection)[0] for connection in stalled} == {408}


def test_an_order_does_not_wait_behind_reads_that_wait_for_sql(new_exchange, dial):
    exchange = new_exchange()
    market, user = exchange.market(), exchange.user()
    exchange.processes["persistence"].freeze()
    ok(user.order(market, "yes", 1, 1))
    reads = [dial(exchange, "GET /v1/markets HTTP/1.1\r\nHost: a\r\n\r\n") for _ in range(400)]
    ok(user.order(market, "yes", 1, 1))
    ok(initiate(user, market, "yes", 1, 1))
    ok(user.delete("/v1/orders"))
    reads[0].setblocking(False)
    with pytest.raises(BlockingIOError):
        reads[0].recv(1)
    assert {reply_on(connection)[0] for connection in reads[1:]} == {503}


def test_an_order_that_waited_out_its_deadline_unread_never_starts(new_exchange, dial):
    exchange = new_exchange()
    market, user = exchange.market(), exchange.user()
    with socket_to(exchange, user) as stream:
        exchange.processes["web"].freeze()
        late, sent_at = dial(exchange, order_request(user, market)), time.monotonic()
        stream.send(
            type="CREATE_ORDER", data={"market": market, "side": "yes", "price": 1, "quantity": 1}
        )
        wait_for(lambda: time.monotonic() - sent_at > 4, "the deadline")
        exchange.processes["web"].thaw()
        assert reply_on(late)[0] == 503
        assert stream.until(lambda message: "type" in message)["payload"]["code"] == "UNAVAILABLE"
    exchange.wait_until_ready()
    assert user.cash() == (1000, 0)


@pytest.mark.parametrize("limit", ["-n", "-Sn"], ids=["hard", "soft"])
def test_idle_connections_past_the_limit_on_files_stop_nothing(new_exchange, dial, limit):
    exchange = new_exchange(processes=())
    exchange.commands["web"] = (
        f"sh -c {shlex.quote(f'ulimit {limit} 1024; exec ' + exchange.commands['web'])}"
    )
    exchange.run("web", "matcher", "persistence")
    market, user = exchange.market(), exchange.user()
    with socket_to(exchange, user) as stream:
        idle = [dial(exchange) for _ in range(1100)]
        assert reply_on(dial(exchange, order_request(user, market)))[0] == 201
        assert stream.ask(type="GET_ACCOUNT")[1]["locked"] == "1.0000"
    if limit == "-n":
        assert idle[0].recv(1) == b""
    else:
        idle[0].sendall(order_request(user, market).encode())
        assert reply_on(idle[0])[0] == 201


def test_waiting_reads_leave_connections_for_orders(new_exchange, dial):
    exchange = new_exchange(processes=())
    exchange.commands["web"] = shlex.join(
        ["sh", "-c", f"ulimit -n 400; exec {exchange.commands['web']}"]
    )
    exchange.run("web", "matcher")
    market, user = exchange.market(), exchange.user()
    for _ in range(15):
        for _ in range(20):
            dial(exchange, "GET /v1/markets HTTP/1.1\r\nHost: a\r\n\r\n")
        assert reply_on(dial(exchange, order_request(user, market)))[0] == 201


def test_a_frozen_database_gives_503_changes_nothing_and_holds_up_no_order(new_exchange):
    exchange = new_exchange("postgresql")
    market, user = exchange.market(), exchange.user(password=PASSWORD)
    exchange.wait_until_saved()
    for path in ("/v1/orders", "/v1/keys"):
        ok(user.get(path))
    exchange.processes["postgres"].freeze()
    sign_in = {"userId": user.id, "password": PASSWORD}
    with ThreadPoolExecutor(40) as pool:
        waiting = [
            *(pool.submit(user.get, path) for path in ("/v1/orders", "/v1/keys", "/v1/fills") * 10),
            *(pool.submit(user.post, "/v1/keys") for _ in range(3)),
            pool.submit(exchange.nobody.post, "/v1/sessions", sign_in),
            pool.submit(exchange.operator.get, "/v1/account", userId="stranger"),
        ]
        while not all(future.done() for future in waiting):
            ok(user.order(market, "yes", 1, 1, timeInForce="ioc"))
        assert {refusal(future.result()) for future in waiting} == {UNAVAILABLE}
    exchange.processes["postgres"].thaw()
    for _ in range(2):  # Behind whatever was held up, in each of the threads that make changes.
        wait_for(lambda: user.post("/v1/keys").is_success, "the database")
    assert len(user.items("/v1/keys")) == 3


@pytest.mark.parametrize("upgrade", ["h2c", "websocket"])
def test_an_offer_of_another_protocol_is_passed_over(exchange, market, alice, dial, upgrade):
    request = order_request(alice, market, f"Connection: Upgrade\r\nUpgrade: {upgrade}\r\n")
    connection = dial(exchange, request)
    assert reply_on(connection)[0] == 201
    connection.sendall(request.encode())
    assert reply_on(connection)[0] == 201


@pytest.mark.parametrize("ending", ["", "\r\n\r\n"], ids=repr)
def test_headers_that_are_too_long_are_refused(exchange, dial, ending):
    connection = dial(exchange, "GET / HTTP/1.1\r\nX: " + "a" * 64_500 + ending)
    assert reply_on(connection)[1]["error"]["code"] == "TOO_LARGE"


def statuses_until_closed(connection):
    with connection.makefile("rb") as replies:
        return [int(code) for code in re.findall(rb"HTTP/1.1 (\d+)", replies.read())]


@pytest.mark.parametrize("ending", ["", "}", "\0\0"], ids=repr)
def test_whole_requests_are_answered_though_the_client_stops_or_garbles(
    exchange, market, alice, dial, ending
):
    connection = dial(exchange, order_request(alice, market) * 2 + ending)
    if not ending:
        connection.shutdown(socket.SHUT_WR)
    assert statuses_until_closed(connection) == [201, 201]


def test_a_long_pipeline_lets_an_order_through_and_waits_for_its_reader(
    exchange, market, alice, dial
):
    page = "GET /openapi.json HTTP/1.1\r\nHost: a\r\n\r\n"
    greedy = dial(exchange, page * 1500 + order_request(alice, market, "Connection: close\r\n"))
    ok(alice.order(market, "yes", 2, 1))
    assert alice.cash() == (998, 2), "the order at the pipeline's end has not run"
    assert statuses_until_closed(greedy)[:-1] == [200] * 1500


def test_an_order_behind_slow_reads_on_its_own_connection_keeps_its_deadline(new_exchange, dial):
    exchange = new_exchange(processes=("web", "matcher"))
    market, user = exchange.market(), exchange.user()
    connection = dial(exchange, "GET /v1/markets HTTP/1.1\r\nHost: a\r\n\r\n" * 2)
    ok(exchange.nobody.get("/readyz"))  # By now those two are read, and reading is paused.
    connection.sendall(order_request(user, market, "Connection: close\r\n").encode())
    assert statuses_until_closed(connection) == [503] * 3
    assert user.cash() == (1000, 0)


def test_a_body_is_invited_once_unless_it_is_too_large(exchange, market, alice, dial):
    head, _, body = order_request(
        alice, market, "Expect: 100-continue\r\nConnection: close\r\n"
    ).partition("\r\n\r\n")
    connection = dial(exchange, f"{head}\r\n\r\n")
    assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    connection.sendall(body.encode())
    assert statuses_until_closed(connection) == [201]
    assert statuses_until_closed(dial(exchange, f"{head}000000\r\n\r\n")) == [413]


def test_a_stream_asked_for_without_an_upgrade_names_the_cause(exchange):
    reply = exchange.nobody.get("/stream")
    assert (reply.status_code, "Upgrade" in reply.text) == (426, True)
