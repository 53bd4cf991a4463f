import pytest
from websockets.exceptions import ConnectionClosed

from oddsmith.local.scratch import wait_for
from tests.app.stream.sockets import socket_to
from tests.harness import Caller, ok


def test_pipelined_messages_follow_auth_at_once_and_run_in_order(exchange):
    market, user = exchange.market(), exchange.user(cash=10_000)
    with socket_to(exchange, options={"max_queue": None}) as socket:
        socket.send(method="auth", key=user.key)
        socket.send(method="subscribe", streams=["user"])
        for number in range(3000):
            order = {"market": market, "side": "yes", "price": 1, "quantity": 1}
            socket.send(id=number, type="CREATE_ORDER", data=order)
        assert socket.data("user")["orders"] == []
        answers = [socket.until(lambda message: "type" in message) for _ in range(3000)]
    assert [answer["id"] for answer in answers] == list(range(3000))
    order_ids = [int(answer["payload"]["orderId"]) for answer in answers]
    assert order_ids == sorted(set(order_ids))


@pytest.mark.parametrize(
    ("text", "code", "named"),
    [
        ("{", "MALFORMED", "JSON"),
        ("[" * 50_000, "MALFORMED", "nested"),
        ("[]", "INVALID", "object"),
        ('{"id": "\\ud800", "type": "GET_DEPTH"}', "INVALID", "id"),
        ('{"id": 1e999, "type": "GET_DEPTH"}', "INVALID", "id"),
        ('{"type": "TICK"}', "INVALID", "TICK"),
        ('{"type": "GET_DEPTH", "data": {"market": "a\\u0000"}}', "INVALID", "market"),
        ('{"type": "GET_DEPTH", "colour": 1}', "INVALID", "colour"),
        ('{"type": "CANCEL_ALL"}', "UNAUTHENTICATED", "key"),
        ('{"method": "auth", "key": "wrong"}', "UNAUTHENTICATED", "key"),
        ('{"method": "dance"}', "INVALID", "method"),
        ('{"method": "subscribe", "streams": "user"}', "INVALID", "streams"),
        ('{"method": "subscribe", "streams": ["user"]}', "UNAUTHENTICATED", "auth"),
        ('{"method": "subscribe", "streams": ["user@ann"]}', "INVALID", "user@ann"),
        ('{"method": "subscribe", "streams": ["entries"]}', "INVALID", "entries"),
        ('{"method": "subscribe", "streams": ["depth@*"]}', "INVALID", "depth@*"),
        ('{"method": "subscribe", "streams": ["depth@none"]}', "NOT_FOUND", "none"),
    ],
    ids=lambda value: value[:60],
)
def test_bad_input_is_refused_by_name_and_the_connection_lives(exchange, text, code, named):
    with socket_to(exchange) as socket:
        socket.connection.send(text)
        answer = socket.until(lambda message: "type" in message)
        assert (answer["type"], answer["payload"]["code"]) == ("ERROR", code)
        assert named in answer["payload"]["message"]
        assert socket.ask(type="GET_DEPTH", data={"market": exchange.market()})[0] == "DEPTH"


def test_an_oversized_message_closes_the_connection(exchange):
    with socket_to(exchange) as socket:
        socket.connection.send("x" * 100_001)
        with pytest.raises(ConnectionClosed, match="1009"):
            socket.data("nothing")


def test_keys_have_the_same_powers_as_over_http(exchange):
    market, a, b = exchange.market(), exchange.user(), exchange.user()
    reader = Caller(exchange.http, ok(a.post("/v1/keys", {"kind": "read_only"}))["apiKey"])
    order = {"market": market, "side": "yes", "price": 1, "quantity": 1}
    with socket_to(exchange) as socket:
        for attempt in (
            {"key": reader.key, "cancelOnDisconnect": True},
            {"key": a.key, "userId": b.id},
        ):
            assert socket.ask(method="auth", **attempt)[1]["code"] == "FORBIDDEN"
    with socket_to(exchange, reader) as socket:
        assert socket.ask(type="CREATE_ORDER", data=order)[1]["code"] == "FORBIDDEN"
    with socket_to(exchange, a) as socket:
        assert (
            socket.ask(type="CREATE_ORDER", data=order | {"userId": b.id})[1]["code"] == "FORBIDDEN"
        )
    with socket_to(exchange, exchange.operator, userId=b.id) as socket:
        socket.subscribe("user")
        assert socket.data("user")["account"]["userId"] == b.id


def test_a_revoked_key_loses_its_connection(exchange):
    user = exchange.user()
    made = ok(user.post("/v1/keys", {}))
    with socket_to(exchange, Caller(exchange.http, made["apiKey"])) as socket:
        ok(user.delete(f"/v1/keys/{made['keyId']}"))
        with pytest.raises(ConnectionClosed, match=r"1008.*revoked"):
            socket.data("nothing")


def test_closing_cancels_orders_only_if_that_was_asked_for(exchange):
    market, stays, leaves = exchange.market(), exchange.user(), exchange.user()
    with (
        socket_to(exchange, stays) as first,
        socket_to(exchange, leaves, cancelOnDisconnect=True) as second,
    ):
        for socket, price in ((first, 1), (second, 2)):
            order = {"market": market, "side": "yes", "price": price, "quantity": 1}
            assert socket.ask(type="CREATE_ORDER", data=order)[0] == "ORDER_PLACED"
        first.connection.close()
    wait_for(lambda: not exchange.store.redis.zcard("watches"), "the watch to end", timeout_s=8)
    assert exchange.depth(market) == ([["1.0", "1"]], [])
    assert leaves.items("/v1/orders")[0]["reason"] == "disconnected"


def test_a_connection_that_names_a_group_cancels_only_that(exchange, market, alice):
    for group, price in (("first", 1), ("second", 2)):
        ok(alice.post("/v1/order-groups", {"group": group}))
        ok(alice.order(market, "yes", price, 1, group=group))
    with socket_to(exchange) as socket:
        misspelt = socket.ask(method="auth", key=alice.key, cancelOnDisconnect="First")[1]
        assert misspelt["message"].endswith("did you mean first?")
    with socket_to(exchange, alice, cancelOnDisconnect="second") as stays:
        stays.subscribe("user")
        assert [each["group"] for each in stays.data("user")["groups"]] == ["first", "second"]
        with socket_to(exchange, alice, cancelOnDisconnect="first"):
            pass
        (ended,) = stays.data("user")["orders"]
        assert (ended["group"], ended["reason"]) == ("first", "disconnected")
        assert exchange.depth(market) == ([["2.0", "1"]], [])


def test_members_only_and_rate_limits_hold_for_streams(new_exchange):
    exchange = new_exchange(processes=("web", "matcher"), MEMBERS_ONLY=1, RATE_LIMIT=5)
    market, user = exchange.market(), exchange.user()
    read = {"type": "GET_DEPTH", "data": {"market": market}}
    with socket_to(exchange) as socket:
        for message in (read, {"method": "subscribe", "streams": [f"depth@{market}"]}):
            assert socket.ask(**message)[1]["code"] == "UNAUTHENTICATED"
        with pytest.raises(ConnectionClosed, match="for members"):
            socket.data("nothing")
    with socket_to(exchange, user) as socket:
        socket.subscribe(f"depth@{market}")
        codes = {socket.ask(**read)[1].get("code") for _ in range(200)}
        assert codes == {None, "RATE_LIMITED"}
        assert socket.ask(type="CANCEL_ALL")[0] == "ORDERS_CANCELLED"
