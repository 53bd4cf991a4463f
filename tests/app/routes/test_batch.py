"""Many messages in one request."""

from concurrent.futures import ThreadPoolExecutor

from tests.app.steps import buy, faulted, has, message, new_key, outcomes
from tests.harness import ok, refusal, unique


def test_messages_run_in_order_and_a_refusal_stops_no_other(market, alice):
    reply = alice.post(
        "/v1/batch",
        [
            buy(market, "yes", 5, 1.5),
            buy(market, "yes", 5, 200),
            buy(market, "yes", 5, 1),
            message("get_depth", market=market),
            message("TICK"),
            {"type": "CANCEL_ALL"},
            7,
            {"type": "CANCEL_ALL", "id": 1},
            {"type": ["CANCEL_ALL"]},
            {"type": "CANCEL_ALL", "data": []},
            message("GET_OPEN_ORDERS"),
        ],
    )
    assert reply.status_code == 200
    assert outcomes(reply) == [
        *("INVALID", "ORDER_PLACED", "INSUFFICIENT_FUNDS", "DEPTH", "INVALID", "ORDERS_CANCELLED"),
        *["INVALID"] * 4,
        "OPEN_ORDERS",
    ]
    assert "quantity" in reply.json()[0]["payload"]["message"]
    has(reply.json()[3]["payload"], bids=[["5.0", "200"]], seq=1)
    assert reply.json()[-1]["payload"] == []


def test_a_batch_holds_from_none_to_500_messages(market, alice):
    order = buy(market, "yes", 1, 1)
    assert ok(alice.post("/v1/batch", [])) == []
    assert refusal(alice.post("/v1/batch", order)) == (422, "INVALID")
    assert refusal(alice.post("/v1/batch", [order] * 501)) == (413, "TOO_LARGE")
    assert outcomes(alice.post("/v1/batch", [order] * 500)) == ["ORDER_PLACED"] * 500
    assert alice.cash() == (500, 500)


def test_nothing_runs_between_the_messages_of_a_batch(exchange, market):
    def place(user):
        replies = ok(user.post("/v1/batch", [buy(market, "yes", 1, 1)] * 300))
        return [int(reply["payload"]["orderId"]) for reply in replies]

    with ThreadPoolExecutor(5) as pool:
        for ids in pool.map(place, [exchange.user() for _ in range(5)]):
            assert ids == list(range(ids[0], ids[0] + 300))


def test_each_message_is_checked_against_the_callers_rights(exchange, market, alice, bob):
    messages = [
        message("ON_RAMP", userId=alice.id, amount=1, txnId=unique("txn")),
        message("CLOSE_MARKET", market=market),
        buy(market, "yes", 5, 1, userId=bob.id),
        message("GET_ACCOUNT", userId=bob.id),
    ]
    assert outcomes(alice.post("/v1/batch", messages)) == ["FORBIDDEN"] * 4
    reader = new_key(exchange, alice, "read_only")
    messages = [buy(market, "yes", 5, 1), message("CANCEL_ALL"), message("GET_ACCOUNT")]
    assert outcomes(reader.post("/v1/batch", messages)) == ["FORBIDDEN", "FORBIDDEN", "ACCOUNT"]
    assert alice.cash() == bob.cash() == (1000, 0)


def test_the_query_names_the_user_for_messages_that_do_not(exchange, market, alice, bob):
    messages = [
        buy(market, "yes", 1, 1),
        buy(market, "yes", 2, 1, userId=bob.id),
        message("GET_DEPTH", market=market),
        message("on_ramp", amount=5, txnId=unique("txn")),
    ]
    reply = exchange.operator.post(f"/v1/batch?userId={alice.id}", messages)
    assert outcomes(reply) == ["ORDER_PLACED", "ORDER_PLACED", "DEPTH", "ON_RAMPED"]
    assert (alice.cash(), bob.cash()) == ((1004, 1), (998, 2))


def test_a_query_that_cannot_be_honoured_stops_the_whole_batch(market, alice, bob):
    messages = [buy(market, "yes", 1, 1)]
    assert refusal(alice.post(f"/v1/batch?userId={bob.id}", messages)) == (403, "FORBIDDEN")
    assert faulted(alice.post("/v1/batch?dryRun=1", messages)) == ["dryRun"]
    assert alice.cash() == (1000, 0)
