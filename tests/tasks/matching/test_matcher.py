"""Messages that a broker repeats, reorders or delays."""

import pytest

from engine.money import UNIT
from engine.rules.orders import CreateOrder
from engine.rules.queries import GetDepth
from persistence.clock import wall_ms
from tasks.transport import envelope
from tasks.transport.broker import app_on
from tasks.transport.envelope import Envelope
from tests.harness import unique


@pytest.fixture
def post(exchange):
    """Sends envelopes as one sender would, and returns the replies up to the last of them."""
    sender = unique("sender")

    def post(*messages):
        with app_on(exchange.environment["REDIS_URL"]) as app:
            for number, command, time_left_ms in messages:
                message = Envelope(
                    sender, number, wall_ms(), wall_ms() + time_left_ms, [(command, None)]
                )
                app.send_task(
                    "BATCH", (message,), serializer=envelope.SERIALIZER, ignore_result=True
                )
        replies = {}
        while number not in replies:
            _, encoded = exchange.store.redis.blpop(envelope.replies_key(sender), 2.5)
            answered, (reply,) = envelope.decode_replies(encoded)
            assert answered not in replies
            replies[answered] = reply.type
        return replies

    return post


def test_a_repeated_or_overtaken_message_is_dropped(exchange, post):
    market, user = exchange.market(), exchange.user()
    first, second = (CreateOrder(user.id, market, "yes", 1, price * UNIT) for price in (1, 2))
    replies = post(
        (2, second, 9000), (2, second, 9000), (1, first, 9000), (3, GetDepth(market), 9000)
    )
    assert replies == {2: "ORDER_PLACED", 3: "DEPTH"}
    assert exchange.depth(market) == ([["2.0", "1"]], [])


def test_a_message_past_its_deadline_is_refused(exchange, post):
    market, user = exchange.market(), exchange.user()
    assert post((1, CreateOrder(user.id, market, "yes", 1, UNIT), -1)) == {1: "ERROR"}
    assert exchange.depth(market) == ([], [])


def test_one_commit_may_hold_more_values_than_lua_can_unpack(exchange):
    market, user = exchange.market(), exchange.user(cash=10_000)
    orders = [
        (CreateOrder(user.id, market, "yes", 1, UNIT, client_order_id=str(n)), None)
        for n in range(5000)
    ]
    with app_on(exchange.environment["REDIS_URL"]) as app:
        message = Envelope(unique("sender"), 1, wall_ms(), wall_ms() + 60_000, orders)
        app.send_task("BATCH", (message,), serializer=envelope.SERIALIZER, ignore_result=True)
    assert exchange.depth(market) == ([["1.0", "5000"]], [])
