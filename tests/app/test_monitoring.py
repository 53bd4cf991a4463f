import re
from contextlib import suppress

import httpx
from prometheus_client.parser import text_string_to_metric_families

from oddsmith.local.scratch import wait_for
from tests.app.stream.sockets import socket_to
from tests.harness import ROOT, Caller, ok

ALERTS = ROOT / "docs" / "alerts.yml"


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


def test_the_first_unknown_outcome_raises_a_series_that_was_there_before(new_exchange):
    exchange = new_exchange(processes=("web", "matcher"))
    series = [("oddsmith_errors_total", "OUTCOME_UNKNOWN", way) for way in ("http", "websocket")]
    assert [scrape(exchange.operator).get(name) for name in series] == [0, 0]
    with socket_to(exchange, exchange.operator) as socket:
        exchange.processes["matcher"].freeze()
        socket.send(type="GET_FEES")
        assert exchange.operator.get("/v1/fees").status_code == 504
        assert socket.until(lambda m: "type" in m)["payload"]["code"] == "OUTCOME_UNKNOWN"
    wait_for(lambda: all(map(scrape(exchange.operator).get, series)), "both counts")
