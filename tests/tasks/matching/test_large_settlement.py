import psutil
from sqlalchemy import func, select

from engine.money import UNIT
from engine.rules.markets import CloseMarket
from engine.rules.orders import CreateOrder
from engine.rules.settlement import SettleMarket
from engine.rules.transfers import OnRamp
from oddsmith.local.scratch import wait_for
from persistence.redis import lease
from persistence.sql import tables
from tasks.monitoring.auditing import run_audit
from tasks.transport.sender import MAX_ENVELOPE_COMMANDS, Sender
from tests.harness import ok

HOLDERS = 100_000


def payouts(exchange, kind="payout"):
    exchange.wait_until_saved()
    with exchange.store.database.reading() as connection:
        return connection.scalar(select(func.count()).where(tables.movements.c.kind == kind))


def test_settling_and_correcting_100_000_holders_are_single_steps_that_keep_the_lease(new_exchange):
    exchange = new_exchange()
    market, redis, sender = exchange.market(), exchange.store.redis, Sender(exchange.store)
    commands = [
        *(OnRamp(f"h{n}", 5 * UNIT, f"h{n}") for n in range(HOLDERS)),
        *(CreateOrder(f"h{n}", market, ("yes", "no")[n % 2], 1, 5 * UNIT) for n in range(HOLDERS)),
        CloseMarket(market),
    ]
    for at in range(0, len(commands), MAX_ENVELOPE_COMMANDS):
        sender.send([(command, None) for command in commands[at : at + MAX_ENVELOPE_COMMANDS]])
    assert payouts(exchange) == 0

    matcher, outcomes = psutil.Process(exchange.processes["matcher"].pid), []
    busy_at_s = matcher.cpu_times().user + 0.05
    sender.submit([(SettleMarket(market, "yes"), None)], outcomes.append)
    wait_for(lambda: outcomes or matcher.cpu_times().user > busy_at_s, "the matcher to be at it")
    exchange.kill("matcher")
    exchange.run("matcher")
    assert payouts(exchange) in (0, HOLDERS)

    token = redis.get(lease.KEY)
    ok(exchange.operator.post(f"/v1/markets/{market}/settle", {"outcome": "yes"}))
    assert payouts(exchange) == HOLDERS
    exchange.settle(exchange.market(), outcome="yes")  # So that the holders are read from SQL.
    ok(exchange.correct(market, outcome="no"))
    assert payouts(exchange, "correction") == HOLDERS
    assert redis.get(lease.KEY) == token
    assert run_audit(exchange.store).faults == []
