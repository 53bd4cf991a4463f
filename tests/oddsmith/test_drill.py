import re
import shutil

from oddsmith.drill.participant import Notebook, Round
from oddsmith.drill.verdict import judge
from persistence.clock import wall_ms
from tests.harness import ROOT, ok
from tests.oddsmith.commands import oddsmith
from tests.persistence.books import trade_a_little

PACKAGES = ("app", "engine", "oddsmith", "persistence", "tasks")


def test_a_short_drill_loses_and_doubles_nothing(database):
    result = oddsmith("drill", "--faults", 8, "--seed", 2, "--database", database, timeout=400)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Passed" in result.stdout
    assert re.search(r"Exercised: .*\b[1-9]\d* group trips", result.stdout)


def test_the_drill_fails_when_ids_are_forgotten(tmp_path):
    for package in PACKAGES:
        shutil.copytree(ROOT / package, tmp_path / package)
    commit = tmp_path / "tasks" / "matching" / "matcher.py"
    commit.write_text(
        commit.read_text().replace("receipt_writes(result.receipts)", "receipt_writes({})")
    )
    env = {"PYTHONPATH": str(tmp_path)}
    result = oddsmith("drill", "--faults", 2, "--seed", 2, env=env, cwd=tmp_path, timeout=400)
    assert result.returncode == 1
    assert "FAILED" in result.stdout
    assert "Sent again" in result.stdout or "moved money twice" in result.stdout


def test_the_verdict_fails_on_a_time_outside_the_drill(new_exchange):
    started_ms, exchange = wall_ms(), new_exchange()
    trade_a_little(exchange)
    exchange.wait_until_saved()
    assert judge(exchange.store, [], started_ms).passed

    with exchange.store.database.writing() as connection:
        for change in (
            "orders SET updated_ms = updated_ms + 3600000",
            "trades SET time_ms = time_ms + 3600000",
            "movements SET time_ms = time_ms - 3600000",
        ):
            connection.exec_driver_sql(f"UPDATE {change}")
    faults = " ".join(judge(exchange.store, [], started_ms).faults)
    for rows in ("orders", "trades", "movements"):
        assert f"times of {rows} lie outside the drill" in faults


def test_the_verdict_fails_on_rows_that_break_a_limit_on_risk(new_exchange):
    started_ms, exchange = wall_ms(), new_exchange()
    ann, bob, market = exchange.user(), exchange.user(), exchange.market(maxExposure=60)
    for tag in "ab":
        ok(ann.order(market, "yes", 6, 5, clientOrderId=tag))
    ok(bob.order(market, "no", 4, 10))
    exchange.wait_until_saved()

    def faults(limit):
        book = Notebook(ann.id, rounds=[Round("quotes", limit, 15_000, tags=["a", "b"])])
        return " ".join(judge(exchange.store, [book], started_ms).faults)

    assert not re.search("Group|exposure", faults(limit=6))
    assert "yet traded" in faults(limit=5)
    with exchange.store.database.writing() as connection:
        connection.exec_driver_sql("UPDATE markets SET max_exposure = max_exposure - 1")
    assert f"exposure of {ann.id} in {market} reached 60.0000" in faults(limit=6)
