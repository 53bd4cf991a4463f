"""A correction needs positions that the matcher has forgotten."""

from tasks.monitoring.auditing import run_audit
from tests.app.steps import available, message, outcomes, trade
from tests.harness import ok, refusal


def test_they_come_from_the_journal_while_sql_is_behind(new_exchange, database):
    exchange = new_exchange(database)
    market, other, a, b = exchange.market(), exchange.market(), exchange.user(), exchange.user()
    trade(market, a, b, 6, 10)
    exchange.wait_until_saved()
    exchange.kill("persistence")
    trade(market, a, b, 6, 10)
    ok(exchange.operator.post(f"/v1/markets/{market}/close"))
    in_one_commit = [
        message("SETTLE_MARKET", market=market, outcome="yes"),
        message("CLOSE_MARKET", market=other),
        message("SETTLE_MARKET", market=other, outcome="yes"),
        message("CORRECT_MARKET", market=market, outcome="refund", note="Unclear"),
    ]
    assert outcomes(exchange.operator.post("/v1/batch", in_one_commit)) == ["MARKET"] * 4
    assert available(a, b) == [1000, 1000]
    ok(exchange.correct(market, outcome="no"))
    assert available(a, b) == [880, 1120]
    assert run_audit(exchange.store).faults == []


def test_with_the_database_away_it_is_refused_and_trading_goes_on(new_exchange):
    exchange = new_exchange()
    market, other, a, b = exchange.market(), exchange.market(), exchange.user(), exchange.user()
    trade(market, a, b, 6, 10)
    exchange.settle(market, outcome="yes")
    exchange.settle(exchange.market(), outcome="yes")
    exchange.wait_until_saved()
    exchange.kill("persistence")

    with exchange.store.database.writing() as connection:
        connection.exec_driver_sql("ALTER TABLE positions RENAME TO away")
    assert refusal(exchange.correct(market, outcome="no")) == (503, "UNAVAILABLE")
    trade(other, a, b, 5, 1)
    with exchange.store.database.writing() as connection:
        connection.exec_driver_sql("ALTER TABLE away RENAME TO positions")
    ok(exchange.correct(market, outcome="no"))
    assert available(a, b) == [935, 1055]
