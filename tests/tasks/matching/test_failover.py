"""Matchers that die, stop or freeze, and others that stand by."""

from datetime import UTC, datetime, timedelta

import pytest

from oddsmith.local.scratch import wait_for
from persistence.redis import lease
from persistence.redis.journal import Fenced
from tasks.monitoring.auditing import run_audit
from tests.harness import ok, refusal


def leads(exchange, name):
    return (lease.holder(exchange.store.redis) or "").endswith(f":{exchange.processes[name].pid}")


def initiate(user, market, price, **fields):
    order = {"event_id": market, "l1_expected_price": price, "l1_order_quantity": 1}
    return user.post("/order/initiate", order | {"offer_type": "yes"} | fields)


def test_all_that_was_acknowledged_outlasts_kill_9_of_everything(new_exchange, database):
    exchange = new_exchange(database)
    market, a, b = exchange.market(), exchange.user(), exchange.user()
    saved = [ok(a.order(market, "yes", 5, 1))["orderId"] for _ in range(3)]
    ok(a.patch(f"/v1/orders/{saved[0]}", {"quantity": 2}))
    doomed = ok(a.order(market, "yes", 6, 1))["orderId"]
    exchange.wait_until_saved()

    exchange.kill("persistence")
    unsaved = ok(a.order(market, "yes", 5, 1, clientOrderId="once"))
    deposit = {"userId": a.id, "amount": 1, "txnId": "once"}
    ok(exchange.operator.post("/v1/deposits", deposit))
    ok(a.delete(f"/v1/orders/{doomed}"))
    everything = [*exchange.processes, "persistence"]
    exchange.kill(*everything)
    exchange.run(*everything)

    assert ok(a.order(market, "yes", 5, 1, clientOrderId="once")) == unsaved | {"duplicate": True}
    assert ok(exchange.operator.post("/v1/deposits", deposit))["duplicate"]
    assert a.cash() == (976, 25)
    assert ok(b.order(market, "no", 4, 1, timeInForce="ioc"))["executedQty"] == 0
    ok(a.delete(f"/v1/orders/{saved[1]}"))
    ok(b.order(market, "no", 5, 4))
    in_turn = [fill["orderId"] for fill in reversed(a.items("/v1/fills"))]
    assert in_turn == [saved[2], saved[0], unsaved["orderId"]]
    assert run_audit(exchange.store).faults == []


def test_a_standby_takes_over_from_a_frozen_a_killed_and_a_stopped_leader(new_exchange):
    exchange = new_exchange()
    market, user = exchange.market(), exchange.user()
    exchange.start("matcher.2")

    exchange.processes["matcher"].freeze()
    # If it froze while waiting on the queue, Redis hands it the order, which is then too late.
    # If it froze between two waits, the order stays there, and the standby may be in time.
    meanwhile = user.order(market, "yes", 9, 1)
    assert meanwhile.status_code in (201, 503, 504)
    wait_for(lambda: leads(exchange, "matcher.2"), "the standby to lead")
    exchange.wait_until_ready()
    ok(user.order(market, "yes", 1, 1))
    exchange.processes["matcher"].thaw()
    wait_for(
        lambda: (
            "passed to another" in exchange.log("matcher")
            or "Standing down" in exchange.log("matcher")
        ),
        "the old leader to notice",
    )
    assert leads(exchange, "matcher.2")

    exchange.kill("matcher.2")
    wait_for(lambda: leads(exchange, "matcher"), "the first matcher to lead again")
    exchange.wait_until_ready()
    ok(user.order(market, "yes", 2, 1))

    exchange.stop("matcher")
    assert lease.holder(exchange.store.redis) is None, "a clean stop frees the lease at once"
    exchange.run("matcher.2")
    ran = [["9.0", "1"]] if meanwhile.is_success else []
    assert exchange.depth(market) == ([*ran, ["2.0", "1"], ["1.0", "1"]], [])


def test_the_fence_stops_a_wrong_token_and_a_wrong_head(new_exchange):
    store = new_exchange(processes=()).store
    store.journal.start("history")
    ours, rival = lease.Lease(store.redis, "ours", 60_000), lease.Lease(store.redis, "rival")
    assert ours.take()
    assert not rival.take()
    entry, writes = b"entry", [("SET", "answer", "given")]
    for token, head in ((rival.token, 0), (ours.token, 1)):
        with pytest.raises(Fenced):
            store.journal.commit(token, head, writes, entry)
    assert (store.journal.progress().head, store.redis.get("answer")) == (0, None)
    store.journal.commit(ours.token, 0, writes, entry)
    assert (store.journal.progress().head, store.redis.get("answer")) == (1, b"given")


def test_with_the_matcher_down_only_initiated_orders_run_later(new_exchange):
    exchange = new_exchange()
    market, user = exchange.market(), exchange.user()
    closes_at = datetime.now(UTC) + timedelta(seconds=4)
    closing = exchange.market(closesAt=closes_at.isoformat())
    exchange.kill("matcher")

    assert refusal(user.order(market, "yes", 9, 1)) == (504, "OUTCOME_UNKNOWN")
    assert refusal(user.order(market, "yes", 8, 1)) == (503, "UNAVAILABLE")
    for price in (3, 1, 2):
        ok(initiate(user, market, price, clientOrderId=f"at {price}"))
    ok(initiate(user, market, 3, clientOrderId="at 3"))
    ok(initiate(user, closing, 5))
    assert datetime.now(UTC) > closes_at
    exchange.run("matcher")

    history = [(order["price"], order["status"]) for order in reversed(user.items("/v1/orders"))]
    assert history == [(3, "open"), (1, "open"), (2, "open"), (5, "rejected")]


def test_a_matcher_refuses_any_pool_but_solo(new_exchange):
    exchange = new_exchange(processes=())
    exchange.commands["matcher"] = exchange.commands["matcher"].replace("solo", "threads")
    exchange.start("matcher")
    assert wait_for(exchange.processes["matcher"].exit_code, "the matcher to exit") == 1
    assert "-Q matching -P solo" in exchange.log("matcher")
