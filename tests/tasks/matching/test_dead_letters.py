import json

from oddsmith.local.scratch import wait_for
from tasks.monitoring.auditing import run_audit
from tests.app.steps import buy, from_now, message, outcomes, rest
from tests.harness import ROOT, ok, refusal
from tests.oddsmith.commands import oddsmith


def run_poisoned(exchange):
    """Returns the command of a sound matcher."""
    sound = exchange.commands["matcher"]
    exchange.commands["matcher"] = sound.replace(
        "tasks.celery_app", "tests.tasks.matching.poisoned"
    )
    exchange.environment["PYTHONPATH"] = str(ROOT)
    exchange.run("web", "matcher", "persistence")
    return sound


def test_a_market_whose_timer_fails_is_set_aside_and_the_others_trade(new_exchange):
    exchange = new_exchange(processes=())
    sound = run_poisoned(exchange)
    market, user, operator = exchange.market(), exchange.user(), exchange.operator
    names = ("cursed", "innocent", "jinxed")
    for name in names:
        exchange.market(market=name)
    resting = rest(user, "jinxed", "yes", 1, 1, expiresAt=from_now(3600))
    closing = [message("EDIT_MARKET", market=name, closesAt=from_now(3)) for name in names]
    assert outcomes(operator.post("/v1/batch", closing)) == ["MARKET"] * 3

    def set_aside():
        warnings = ok(operator.get("/v1/status"))["warnings"]
        return [text.split()[1] for text in warnings if "is set aside" in text]

    wait_for(lambda: set_aside() == ["cursed", "jinxed"], "both to be named")
    reloads = exchange.log("matcher").count("The engine failed")
    ok(user.order(market, "yes", 1, 1))
    assert ok(user.get("/v1/markets/innocent"))["status"] == "closed"
    assert "set aside" in user.order("jinxed", "yes", 1, 1).text
    ok(user.delete(f"/v1/orders/{resting}"))
    assert exchange.log("matcher").count("The engine failed") == reloads

    exchange.stop("matcher")
    exchange.commands["matcher"] = sound
    exchange.run("matcher")
    oddsmith("dead-letters", "--clear", "all", env=exchange.environment)
    assert [ok(user.get(f"/v1/markets/{name}"))["status"] for name in names] == ["closed"] * 3
    assert run_audit(exchange.store).faults == []


def test_a_poison_command_changes_nothing_and_is_refused_until_cleared(new_exchange):
    exchange = new_exchange(processes=())
    sound = run_poisoned(exchange)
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


def test_a_command_that_makes_money_becomes_a_dead_letter_even_in_a_batch(new_exchange):
    exchange = new_exchange(processes=())
    run_poisoned(exchange)
    market, user = exchange.market(), exchange.user()
    batch = [buy(market, "yes", 1, quantity) for quantity in (1, 19, 2)]
    for _ in range(2):
        assert outcomes(user.post("/v1/batch", batch)) == ["UNAVAILABLE"] * 3
    assert outcomes(user.post("/v1/batch", batch)) == [
        "ORDER_PLACED",
        "UNAVAILABLE",
        "ORDER_PLACED",
    ]
    assert user.cash() == (997, 3)
    assert "cash is off by 0.0001" in oddsmith("dead-letters", env=exchange.environment).stdout
