import re
from contextlib import suppress
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from oddsmith.local.scratch import wait_for
from tests.harness import Caller, ok

ALERTS = Path(__file__).parents[2] / "docs" / "alerts.yml"


def scrape(operator):
    families = text_string_to_metric_families(operator.get("/metrics").text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_metrics_and_logs_cover_every_process(new_exchange):
    exchange = new_exchange(processes=("web", "web.2", "matcher"), ACCESS_LOG="on")
    market, user = exchange.market(), exchange.user(cash=10, password="open sesame")
    with httpx.Client(base_url=exchange.url("web.2"), trust_env=False) as second:
        exchange.wait_until_ready("web.2")
        for caller in (user, Caller(second, user.key)):
            ok(caller.order(market, "yes", 1, 1))
            assert caller.order(market, "yes", 9, 9).status_code == 409
            refused = caller.order(market, "yes", 1, 0)
    exchange.stop("matcher")
    exchange.run("matcher")
    ok(user.delete("/v1/orders"))

    expected = {
        ("oddsmith_commands_total", "OK", "CREATE_ORDER"): 2,
        ("oddsmith_commands_total", "INSUFFICIENT_FUNDS", "CREATE_ORDER"): 2,
        ("oddsmith_commands_total", "OK", "CANCEL_ALL"): 1,
        ("oddsmith_errors_total", "INVALID", "http"): 2,
        ("oddsmith_failovers_total",): 1,
        ("oddsmith_persistence_lag_entries",): 5,
        ("oddsmith_queue_length", "inbox"): 0,
        ("oddsmith_dead_letters",): 0,
        ("oddsmith_has_leader",): 1,
        ("oddsmith_command_latency_seconds_count",): 7,
    }

    def counted():
        return {name: n for name, n in scrape(exchange.operator).items() if name in expected}

    with suppress(TimeoutError):  # Each process sends its counts within a moment.
        wait_for(lambda: counted() == expected, "every count", 20)
    assert counted() == expected
    names = {name for name, *_ in scrape(exchange.operator)}
    assert set(re.findall(r"oddsmith_\w+", ALERTS.read_text())) <= names

    assert f"request={refused.headers['X-Request-Id']} POST /v1/orders 422" in exchange.log("web.2")
    user.get("/v1/x%0Aforged line", key=user.key)
    logs = exchange.log("web") + exchange.log("web.2") + exchange.log("matcher")
    assert "POST /v1/deposits 201 by (operator)" in logs
    for secret in (user.key, exchange.operator_key, "open sesame", "\nforged"):
        assert secret not in logs
