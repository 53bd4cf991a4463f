"""The ways back from a lost Redis and from a lost database."""

import pytest

from oddsmith.local.scratch import wait_for
from persistence.sql import catch_up
from tasks.monitoring.auditing import run_audit
from tests.harness import Caller, ok, refusal
from tests.oddsmith.commands import oddsmith
from tests.persistence.books import run_an_event, trade_a_little


def assert_sound(exchange):
    report = run_audit(exchange.store)
    assert (report.faults, report.users_compared_live) == ([], report.users)


def test_after_redis_is_lost_the_matcher_waits_for_a_repair(new_exchange, database):
    exchange = new_exchange(database)
    market, a, b = trade_a_little(exchange)
    event, converter = run_an_event(exchange)
    deposit = {"userId": a.id, "amount": 5, "txnId": "once"}
    ok(exchange.operator.post("/v1/deposits", deposit))
    exchange.wait_until_saved()
    survives, cash, depth = exchange.store.journal.progress().head, a.cash(), exchange.depth(market)

    # SQL gets this trade and its candle, but not the balances that go with them.
    exchange.kill("persistence")
    lost = ok(b.order(market, "yes", 9, 1))
    catch_up.save_trades(exchange.store)
    for step in catch_up.PROJECTING:
        step(exchange.store)
    exchange.store.redis.flushall()
    exchange.start("persistence")

    problem = wait_for(lambda: exchange.store.problems.of("matcher"), "the matcher to refuse")
    assert "run `oddsmith repair`" in problem
    assert refusal(a.order(market, "yes", 1, 1))[0] in (503, 504)
    assert oddsmith("repair", env=exchange.environment, stdin="n\n").returncode == 1

    repaired = oddsmith("repair", "--yes", env=exchange.environment)
    assert f"ends at entry {survives}, written at 20" in repaired.stdout
    assert "1 trades" in repaired.stdout
    exchange.wait_until_ready()
    assert (a.cash(), exchange.depth(market)) == (cash, depth)
    assert sum(candle["volume"] for candle in a.items(f"/v1/markets/{market}/candles")) == 13
    assert ok(exchange.operator.post("/v1/deposits", deposit))["duplicate"]
    assert ok(a.order(market, "yes", 9, 2, action="sell", clientOrderId="offer"))["duplicate"]
    subsidy = {"amount": 50, "txnId": event}
    assert ok(exchange.operator.post(f"/v1/events/{event}/subsidy", subsidy))["duplicate"]
    swap = {"markets": [f"{event}-1", f"{event}-0"], "quantity": 3, "clientOrderId": "swap"}
    assert ok(converter.post(f"/v1/events/{event}/convert", swap))["duplicate"]
    fresh = ok(b.order(market, "yes", 9, 1))
    assert int(fresh["orderId"]) > int(lost["orderId"])
    assert int(fresh["fills"][0]["tradeId"]) > int(lost["fills"][0]["tradeId"])
    assert_sound(exchange)


@pytest.mark.parametrize(("old", "new"), [("sqlite", "postgresql"), ("postgresql", "sqlite")])
def test_a_backup_restores_into_either_database(new_exchange, tmp_path, old, new):
    source, file = new_exchange(old), tmp_path / "backup.db"
    event, proposer = run_an_event(source)
    token = ok(source.operator.post("/v1/invitations"))["token"]
    source.stop("persistence")  # So that the backup has to take the rest from the journal.
    market, a, _ = trade_a_little(source)
    assert oddsmith("backup", file, env=source.environment).returncode == 0
    assert file.stat().st_mode & 0o777 == 0o600
    assert "exists" in oddsmith("backup", file, env=source.environment).stderr
    assert "holds an exchange" in oddsmith("restore", file, env=source.environment).stderr

    target = new_exchange(new, processes=())
    restored = oddsmith("restore", file, env=target.environment)
    assert restored.returncode == 0, restored.stderr
    target.run("web", "matcher", "persistence")
    same_a = Caller(target.http, a.key)
    own = ("/v1/account", "/v1/orders/open", "/v1/statement", "/v1/fills")
    of_event = (
        f"/v1/events/{event}/revisions",
        f"/v1/events/{event}/comments",
        f"/v1/markets/{event}-0/depth",
    )
    for path in (*own, *of_event, "/v1/markets", "/v1/events?tag=sport", "/v1/calibration"):
        restored, original = ok(same_a.get(path)), ok(a.get(path))
        if "seq" in original:  # The original may have gone on, so its numbers are not used again.
            assert restored.pop("seq") > original.pop("seq")
        assert restored == original
    assert "withdrawn" in target.nobody.post("/v1/invitations/look-up", {"invitation": token}).text
    (proposal,) = Caller(target.http, proposer.key).items("/v1/proposals")
    assert proposal["title"] == "And next year?"
    assert ok(target.user().order(market, "yes", 9, 1))["executedQty"] == 1
    assert_sound(target)


def test_a_file_that_is_no_backup_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("not a database, but long enough to have a header " * 9)
    result = oddsmith("restore", tmp_path / "notes.txt", "--data-dir", tmp_path / "data")
    assert result.returncode == 1
    assert "is not an Oddsmith backup" in result.stderr


def test_a_deleted_database_stops_trading_until_it_is_restored(new_exchange, tmp_path):
    exchange, file = new_exchange(), tmp_path / "backup.db"
    market, a, _ = trade_a_little(exchange)
    assert oddsmith("backup", file, env=exchange.environment).returncode == 0
    cash, newcomer = a.cash(), exchange.user(cash=0)
    for part in exchange.path.glob("exchange.db*"):
        part.unlink()

    statuses = []

    def is_refused():
        statuses.append(a.order(market, "yes", 1, 1).status_code)
        return statuses[-1] == 503

    wait_for(is_refused, "trading to stop")
    problem = wait_for(lambda: exchange.store.problems.of("matcher"), "the matcher to say why")
    assert "is missing" in problem
    assert "`oddsmith restore" in oddsmith("audit", env=exchange.environment).stderr
    restored = oddsmith("restore", file, "--yes", env=exchange.environment)
    assert restored.returncode == 0, restored.stderr
    exchange.wait_until_ready()
    kept = statuses.count(201)  # The journal held them, and it carries on from the backup.
    assert a.cash() == (cash[0] - kept, cash[1] + kept)
    wait_for(lambda: newcomer.get("/v1/account").status_code == 401, "the lost key to stop")
    assert_sound(exchange)


def test_a_matcher_that_cannot_read_its_state_answers_nothing(new_exchange):
    exchange = new_exchange()
    _, a, _ = trade_a_little(exchange)
    exchange.wait_until_saved()
    with exchange.store.database.writing() as connection:
        connection.exec_driver_sql("UPDATE orders SET price = '6,0' WHERE status = 'open'")
    exchange.stop("matcher")
    exchange.start("matcher")
    wait_for(lambda: exchange.store.problems.of("matcher"), "the matcher to refuse")
    assert refusal(a.get("/v1/account"))[0] in (503, 504)
    assert not ok(exchange.operator.get("/v1/status"))["healthy"]
