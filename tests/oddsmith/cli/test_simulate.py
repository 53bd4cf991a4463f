import json


def test_a_simulation_runs_on_a_scratch_exchange_whatever_is_configured(exchange, run, proxy):
    real = {"ODDSMITH_URL": proxy.url, "ODDSMITH_KEY": exchange.operator_key}
    real |= {name: exchange.environment[name] for name in ("REDIS_URL", "DATABASE_URL")}
    done = run("simulate", "--users", 4, "--markets", 2, "--orders", 600, "--json", env=real)
    summary = json.loads(done.stdout)
    assert (summary["users"], summary["markets"], summary["orders"]) == (4, 2, 600)
    assert summary["trades"] > 0
    assert summary["auditFaults"] == []
    assert "600/600" in done.stderr
    assert proxy.seen == []
    assert exchange.operator.items("/v1/users", q="sim-") == []


def test_a_simulation_refuses_an_exchange_that_is_not_a_demo(exchange, run):
    for target in (["--demo"], ["--url", exchange.url(), "--key", exchange.operator_key]):
        assert "not a demo" in run("simulate", *target, code=5).stderr
    assert exchange.operator.items("/v1/users", q="sim-") == []


def test_a_simulation_trades_on_a_demo_when_asked_to(new_exchange, run):
    demo = new_exchange(DEMO=1)
    run("simulate", "--markets", 1, "--orders", 50, "--url", demo.url(), "--key", demo.operator_key)
    assert [market["orderCount"] for market in demo.operator.items("/v1/markets")] == [50]
