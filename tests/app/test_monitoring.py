import os
import re
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from oddsmith.local.scratch import wait_for
from tasks.monitoring import roll
from tasks.monitoring.processes import Census
from tasks.monitoring.roll import Roll, Run
from tests.app.stream.sockets import socket_to
from tests.conftest import CORE
from tests.harness import GATEWAY, ROOT, Caller, ok

ALERTS = ROOT / "docs" / "alerts.yml"
HOUR_S = 3600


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


def test_the_status_names_what_is_down_and_what_restarted_but_not_what_was_stopped(new_exchange):
    exchange = new_exchange(processes=(*CORE, "webhooks", GATEWAY, "web.spare"))
    exchange.start("matcher.2")
    pids = {name: str(process.pid) for name, process in exchange.processes.items()}

    def status():
        return ok(exchange.operator.get("/v1/status"))

    def named(kind):
        found = set(re.findall(r"process \S+:(\d+)", " ".join(status()[kind])))
        return {name for name, pid in pids.items() if pid in found}

    wait_for(lambda: len(status()["processes"]) == 7, "every process to answer")
    wait_for(
        lambda: any(run.takeovers_ms for run in roll.read(exchange.store.redis).runs), "a lead"
    )
    # One that starts after another's last answer is taken for its replacement.
    all_up_ms = max(run.started_ms for run in roll.read(exchange.store.redis).runs)
    wait_for(
        lambda: all(run.seen_ms >= all_up_ms for run in roll.read(exchange.store.redis).runs),
        "each to answer once more",
    )
    assert [status()[name] for name in ("problems", "warnings", "restarts")] == [[], [], []]

    exchange.stop("web.spare")
    exchange.kill("matcher", "webhooks")
    for name in (GATEWAY, "persistence"):
        exchange.processes[name].freeze()
    down = {"matcher", "webhooks", GATEWAY, "persistence"}
    wait_for(lambda: named("problems") == down, "all four to be named")
    assert named("warnings") == {"matcher.2"}

    for name in (GATEWAY, "persistence"):
        exchange.processes[name].thaw()
    exchange.start("webhooks")
    wait_for(lambda: named("problems") == {"matcher"}, "the others to be back")
    changes = [(each["type"], each["kind"], each["planned"]) for each in status()["restarts"]]
    assert changes == [("restart", "webhooks", False), ("failover", "matcher", False)]

    (gone,) = (each for each in status()["processes"] if each["state"] == "silent")
    ok(exchange.operator.delete(f"/v1/processes/{gone['processId']}"))
    exchange.stop("webhooks")
    wait_for(lambda: status()["healthy"], "health")
    assert "No webhooks process is running; it was stopped on purpose" in status()["warnings"]


@pytest.mark.parametrize(
    ("kind", "silent_s", "heard_for_s", "problems", "warnings"),
    [
        ("web", 5, HOUR_S, 0, 0),
        ("web", 20, HOUR_S, 1, 0),
        ("web", 20, 2, 0, 0),  # Redis has only just come back.
        ("web", 2 * HOUR_S, HOUR_S, 0, 1),
        ("web", 25 * HOUR_S, HOUR_S, 0, 0),
        ("webhooks", 25 * HOUR_S, HOUR_S, 1, 0),  # No other does its work.
    ],
)
def test_a_silent_process_is_blamed_only_while_that_is_of_use(
    kind, silent_s, heard_for_s, problems, warnings
):
    now_ms = 1_800_000_000_000
    runs = [Run("a", "web", "a:1", 1, now_ms), Run("b", kind, "b:1", 2, now_ms - silent_s * 1000)]
    census = Census(Roll(runs, now_ms, now_ms - heard_for_s * 1000, now_ms))
    assert (len(census.problems), len(census.warnings)) == (problems, warnings)


FAILING_WEB = """
import asyncio
from app import __main__ as web

async def fail():
    await asyncio.sleep(1)
    raise RuntimeError("a bug")

web.pulse.beat_on_this_loop = fail
web.main(["--port", "0"])
"""


def test_a_web_process_that_fails_was_not_stopped_on_purpose(exchange):
    store = exchange.store
    before = {run.id for run in roll.read(store.redis).runs}
    ended = subprocess.run(
        [sys.executable, "-c", FAILING_WEB],
        env=os.environ | exchange.environment,
        cwd=ROOT,
        capture_output=True,
        timeout=60,
    )
    (run,) = (run for run in roll.read(store.redis).runs if run.id not in before)
    store.redis.hdel(roll.KEY, run.id)
    assert (ended.returncode, run.was_stopped) == (1, False)


def test_webhooks_with_no_process_to_send_them_are_a_warning(new_exchange):
    exchange = new_exchange(processes=("web", "matcher"), WEBHOOK_HOSTS="127.0.0.1")

    def warnings():
        return ok(exchange.operator.get("/v1/status"))["warnings"]

    assert warnings() == []
    ok(exchange.operator.post("/v1/webhooks", {"url": exchange.url(), "topics": ["market.closed"]}))
    assert "No webhooks process is running" in wait_for(warnings, "the warning", 20)[0]
    exchange.start("webhooks")
    wait_for(lambda: not warnings(), "the warning to go")
