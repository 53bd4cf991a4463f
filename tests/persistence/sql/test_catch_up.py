from sqlalchemy import select

from persistence.redis import journal
from persistence.sql import catch_up, cursors, tables
from persistence.sql.projections import candles
from tests.harness import ok


def stored_orders(store):
    with store.database.reading() as connection:
        return connection.execute(select(tables.orders.c.status, tables.orders.c.filled)).all()


def test_a_worker_that_wakes_late_cannot_overwrite_newer_rows(new_exchange, database, monkeypatch):
    exchange = new_exchange(database, processes=("web", "matcher"))
    store, market, user = exchange.store, exchange.market(), exchange.user()
    order = ok(user.order(market, "yes", 5, 1))
    catch_up.save_trades(store)

    decode = catch_up.save_orders.decode

    def be_overtaken_while_reading(entry):
        if "persistence" not in exchange.processes:
            ok(user.delete(f"/v1/orders/{order['orderId']}"))
            exchange.start("persistence")
            exchange.wait_until_saved()
        return decode(entry)

    monkeypatch.setattr(catch_up.save_orders, "decode", be_overtaken_while_reading)
    assert catch_up.save_orders(store) == 0
    assert stored_orders(store) == [("cancelled", 0)]


def test_steps_may_come_in_any_order_and_twice(new_exchange, database):
    exchange = new_exchange(database, processes=("web", "matcher"))
    store, market = exchange.store, exchange.market()
    ok(exchange.user().order(market, "yes", 5, 3))
    ok(exchange.user().order(market, "no", 5, 3))
    head = store.journal.progress().head

    assert catch_up.save_orders(store) == 0, "it may not pass the trades"
    catch_up.save_trades(store)
    catch_up.save_orders(store)
    catch_up.trim_journal(store)
    assert store.journal.progress().lag == head, "the candles still need every entry"
    for step in (*catch_up.PROJECTING, catch_up.save_trades, catch_up.trim_journal) * 2:
        step(store)

    assert store.redis.xlen(journal.STREAM) == 0
    assert stored_orders(store) == [("filled", 3), ("filled", 3)]
    with store.database.reading() as connection:
        assert {cursor.seq for cursor in cursors.read(connection).values()} == {head}
        assert set(connection.scalars(select(candles.table.c.volume))) == {3}
