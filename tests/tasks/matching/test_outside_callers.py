"""An operator's own Celery app sends the five messages by name."""

import pytest
from kombu import serialization

from tests.harness import unique


@pytest.fixture
def send(celery_setup):
    def send(name, *args, **options):
        result = celery_setup.app.send_task(name, args=args, queue="matching", **options)
        return result.get(timeout=20)

    return send


def test_the_five_messages_run_by_name(each_exchange, send):
    market, user = each_exchange.market(), each_exchange.user(cash=0)
    deposit = send("ON_RAMP", {"amount": 100.07, "userId": user.id, "txnId": unique("txn")})
    assert (deposit["type"], deposit["payload"]["available"]) == ("ON_RAMPED", "100.0700")

    order = {"market": market, "price": 5.3, "quantity": 10, "side": "yes", "userId": user.id}
    placed = send("CREATE_ORDER", order)
    assert (placed["type"], placed["payload"]["remainingQty"]) == ("ORDER_PLACED", 10)
    order_id = placed["payload"]["orderId"]

    depth = send("GET_DEPTH", kwargs={"market": market})
    assert (depth["type"], depth["payload"]["bids"]) == ("DEPTH", [["5.3", "10"]])
    listed = send("GET_OPEN_ORDERS", {"userId": user.id, "market": market})
    assert (listed["type"], [o["orderId"] for o in listed["payload"]]) == (
        "OPEN_ORDERS",
        [order_id],
    )
    cancelled = send("CANCEL_ORDER", {"orderId": order_id, "market": market})
    assert (cancelled["type"], cancelled["payload"]["remainingQty"]) == ("ORDER_CANCELLED", 10)


@pytest.mark.parametrize(
    ("change", "code", "named"),
    [
        ({"quantity": 1.9}, "INVALID", "quantity"),
        ({"price": float("nan")}, "INVALID", "price"),
        ({"price": 5.55}, "INVALID", "tick"),
        ({"colour": "red"}, "INVALID", "colour"),
        ({"userId": None}, "INVALID", "userId"),
        ({"userId": "stranger"}, "NOT_FOUND", "stranger"),
        ({"clientOrderId": "\ud800"}, "INVALID", "clientOrderId"),
        ({"\ud800\0": 1}, "INVALID", "is not a known field"),
        ({"market": "a\0"}, "INVALID", "market"),
        ({"market": "x" * 2_000_000}, "INVALID", "market"),
        ({"quantity": "1e999"}, "INVALID", "quantity"),
        ({"quantity": 10**4000}, "INVALID", "quantity"),
        (dict.fromkeys(map(str, range(10_000)), 1), "TOO_LARGE", "fields"),
    ],
)
def test_they_get_the_same_validation(each_exchange, send, change, code, named):
    market, user = each_exchange.market(), each_exchange.user()
    order = {"market": market, "price": 5, "quantity": 1, "side": "yes", "userId": user.id}
    reply = send("CREATE_ORDER", order | change)
    assert (reply["type"], reply["payload"]["code"]) == ("ERROR", code)
    assert named in reply["payload"]["message"]
    assert user.cash() == (1000, 0)


def test_a_task_that_arrives_twice_runs_once(each_exchange, send):
    market, user, task_id = each_exchange.market(), each_exchange.user(), unique("task")
    order = {"market": market, "price": 5, "quantity": 1, "side": "yes", "userId": user.id}
    first = send("CREATE_ORDER", order, task_id=task_id)
    assert send("CREATE_ORDER", order, task_id=task_id) == first
    assert send("GET_DEPTH", {"market": market})["payload"]["bids"] == [["5.0", "1"]]


@pytest.mark.parametrize(
    "body",
    ["[" * 100_000, "not JSON", "[[" + "9" * 5000 + "], {}, {}]"],
    ids=["nested", "text", "digits"],
)
def test_a_body_that_cannot_be_decoded_is_refused_and_stops_nothing(each_exchange, send, body):
    serialization.register("as written", lambda _: body, None, "application/json")
    assert send("CREATE_ORDER", serializer="as written")["payload"]["code"] == "MALFORMED"
    assert send("GET_DEPTH", {"market": each_exchange.market()})["type"] == "DEPTH"
