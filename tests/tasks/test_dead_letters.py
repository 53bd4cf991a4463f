import json
from pathlib import Path

from oddsmith.local.scratch import wait_for
from tasks.auditing import run_audit
from tests.harness import ok, refusal
from tests.oddsmith.commands import oddsmith


def test_a_poison_command_changes_nothing_and_is_refused_until_cleared(new_exchange):
    exchange = new_exchange(processes=())
    sound = exchange.commands["matcher"]
    exchange.commands["matcher"] = sound.replace("tasks.celery_app", "tests.tasks.poisoned")
    exchange.environment["PYTHONPATH"] = str(Path(__file__).parents[2])
    exchange.run("web", "matcher", "persistence")
    market, user = exchange.market(), exchange.user()

    order = {"market": market, "side": "yes", "price": 1}
    batch = [{"type": "CREATE_ORDER", "data": order | {"quantity": n}} for n in (1, 13, 2)]
    assert [reply["payload"]["code"] for reply in ok(user.post("/v1/batch", batch))] == [
        "UNAVAILABLE"
    ] * 3
    assert (exchange.depth(market), user.cash()) == (([], []), (1000, 0))
    again = ok(user.post("/v1/batch", batch))
    assert [reply["type"] for reply in again] == ["ORDER_PLACED", "ERROR", "ORDER_PLACED"]

    queued = {"event_id": market, "l1_expected_price": 2, "offer_type": "yes"}
    for quantity in (13, 17, 4):
        ok(user.post("/order/initiate", queued | {"l1_order_quantity": quantity}))
    wait_for(lambda: not exchange.store.redis.llen("inbox"), "the inbox to run")
    assert [order["status"] for order in user.items("/v1/orders")][:3] == [
        "open",
        "rejected",
        "rejected",
    ]

    letters = json.loads(oddsmith("dead-letters", "--json", env=exchange.environment).stdout)
    assert sorted(letter["command"]["quantity"] for letter in letters) == [13, 13, 17]
    assert {letter["error"] for letter in letters} == {"ZeroDivisionError('planted')"}
    exchange.stop("matcher")
    exchange.commands["matcher"] = sound
    exchange.run("matcher")
    assert refusal(user.order(market, "yes", 1, 13)) == (503, "UNAVAILABLE")
    cleared = oddsmith("dead-letters", "--clear", letters[0]["id"], env=exchange.environment)
    assert "Dead letters: 2" in cleared.stdout
    assert ok(user.order(market, "yes", 1, 13))["status"] == "open"
    assert run_audit(exchange.store).faults == []
