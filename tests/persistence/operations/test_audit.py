from contextlib import contextmanager

import pytest

from tasks.monitoring.auditing import run_audit
from tests.harness import Exchange
from tests.oddsmith.commands import oddsmith
from tests.persistence.books import run_an_event, trade_a_little


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def books(request):
    with Exchange(request.param) as exchange:
        exchange.run("web", "matcher", "persistence")
        exchange.traded, exchange.a, exchange.b = trade_a_little(exchange)
        run_an_event(exchange)
        exchange.wait_until_saved()
        yield exchange


@contextmanager
def tampered(exchange, table, column, condition):
    def add(amount):
        where = condition.format(a=exchange.a.id, market=exchange.traded)
        with exchange.store.database.writing() as connection:
            update = f"UPDATE {table} SET {column} = {column} + {amount} WHERE {where}"
            assert connection.exec_driver_sql(update).rowcount

    add(25000)
    yield
    add(-25000)


def test_sound_books_balance(books):
    report = run_audit(books.store)
    assert report.faults == []
    assert (report.users, report.users_compared_live, report.trades) == (7, 7, 21)


def test_the_command_names_the_user_and_the_amount_of_a_tampered_balance(books):
    with tampered(books, "balances", "available", "user_id = '{a}'"):
        result = oddsmith("audit", env=books.environment)
    assert result.returncode == 1
    assert f"User {books.a.id}: available in SQL is" in result.stdout
    assert "a difference of 2.5000" in result.stdout
    assert oddsmith("audit", env=books.environment).returncode == 0


@pytest.mark.parametrize(
    ("table", "column", "condition", "expected"),
    [
        ("balances", "locked", "user_id = '{a}'", "User {a}: locked in SQL"),
        ("balances", "available", "user_id = '(fees)'", "User (fees): available in SQL"),
        ("positions", "yes", "user_id = '{a}'", "User {a} in {market}: yes in SQL"),
        ("positions", "yes_locked", "user_id = '{a}'", "yes_locked in SQL"),
        ("positions", "realized_pnl", "user_id = '{a}'", "realized_pnl in SQL"),
        ("movements", "amount", "kind = 'payout'", "the payout in"),
        ("movements", "amount", "kind = 'redemption'", "the redemption in {market}"),
        ("movements", "amount", "kind = 'withdrawal'", "Totals: withdrawn in SQL"),
        ("movements", "amount", "kind = 'conversion'", "the conversion in event"),
        ("movements", "amount", "side = 'no'", "the redemption in event"),
        ("movements", "amount", "kind = 'correction'", "the payout in event"),
        ("movements", "amount", "kind = 'refund'", "the payout in market"),
        ("movements", "amount", "kind = 'house_return'", "its house is left with"),
        ("positions", "settled_stake", "settled", "settled_stake in SQL"),
        ("markets", "subsidy", "subsidy > 0", "subsidy in SQL"),
        ("trades", "fee", "taker_user_id = '{a}'", "User {a}: available in SQL"),
        ("orders", "filled", "status = 'filled'", "filled in SQL"),
        ("orders", "price", "client_order_id = 'offer'", "price in the matcher"),
        ("market_stats", "volume", "market = '{market}'", "Market {market}: volume in SQL"),
    ],
)
def test_any_tampered_row_is_caught(books, table, column, condition, expected):
    with tampered(books, table, column, condition):
        faults = run_audit(books.store).faults
    assert any(expected.format(a=books.a.id, market=books.traded) in fault for fault in faults)


def test_a_tampered_view_in_redis_is_caught(books):
    view = f"active_markets:{books.a.id}"
    books.store.redis.zincrby(view, 2, books.traded)
    faults = run_audit(books.store).faults
    books.store.redis.zincrby(view, -2, books.traded)
    assert faults == [
        f"User {books.a.id} in {books.traded}: open orders in Redis is 3 but should be 1, "
        "a difference of 2"
    ]
