"""What is done over HTTP reaches SQL."""

from sqlalchemy import select

from engine.money import UNIT
from persistence.sql import tables
from tests.app.steps import column, has, rest
from tests.harness import ok


def rows(exchange, table, **where):
    with exchange.store.database.reading() as connection:
        query = select(table).filter_by(**where).order_by(*table.primary_key)
        return connection.execute(query).mappings().all()


def test_a_trade_and_all_that_it_touched_reach_sql(each_exchange):
    exchange, title = each_exchange, "Überraschung? 100% 'so' \\ \"🎲\""
    market, maker, taker = exchange.market(title=title), exchange.user(), exchange.user()
    order = rest(maker, market, "yes", 5.5, 10, clientOrderId="'; -- %s \\")
    (fill,) = ok(taker.order(market, "no", 5, 4))["fills"]
    exchange.wait_until_saved()

    (saved,) = rows(exchange, tables.trades, market=market)
    has(saved, id=int(fill["tradeId"]), price=55_000, quantity=4, maker_order_id=int(order))
    has(saved, maker_user_id=maker.id, taker_user_id=taker.id, taker_price=45_000)
    assert column(rows(exchange, tables.orders, market=market), "status", "client_order_id") == [
        ("open", "'; -- %s \\"),
        ("filled", None),
    ]
    has(rows(exchange, tables.balances, user_id=maker.id)[0], available=945 * UNIT, locked=330_000)
    has(rows(exchange, tables.positions, user_id=taker.id)[0], yes=0, no=4, no_cost=18 * UNIT)
    has(rows(exchange, tables.movements, user_id=taker.id)[0], kind="deposit", amount=1000 * UNIT)
    has(rows(exchange, tables.markets, id=market)[0], title=title, status="open")

    ok(maker.patch(f"/v1/orders/{order}", {"price": 5, "quantity": 12}))
    ok(maker.delete(f"/v1/orders/{order}"))
    exchange.wait_until_saved()
    (saved,) = rows(exchange, tables.orders, id=int(order))
    has(saved, status="cancelled", price=5 * UNIT, quantity=12, filled=4)
    has(rows(exchange, tables.balances, user_id=maker.id)[0], available=978 * UNIT, locked=0)
