"""Periods and past balances, against plain sums, with small blocks and a clock that jumps."""

import random
from collections import Counter
from decimal import Decimal

import pytest

from engine.money import MAX_CASH, UNIT
from engine.records import FEE_ACCOUNT, Movement, Totals, Trade
from persistence.reads import cash
from persistence.reads.paging import Window
from persistence.sql import blocks, bulk, cursors, tables

USERS = ("ann", "bob", "cy")


@pytest.fixture
def migrated(new_exchange, database):
    return new_exchange(database, processes=()).store.database


def postings(dice):
    number, time_ms = 0, 10_000
    for count in range(150):
        number += 10**15 if count == 100 else 1  # As a repair leaves.
        time_ms += {40: 5000, 45: -5000, 120: -60}.get(count, dice.choice((0, 0, 3)))
        maker, taker = dice.sample(USERS, 2)
        if dice.random() < 0.3:
            yield Movement(number, time_ms, maker, "deposit", dice.randint(-99, 99), 0)
        else:
            maker_part = 1, maker, "yes", dice.choice(("buy", "sell")), 60
            taker_part = 2, taker, "no", dice.choice(("buy", "sell")), 40
            yield Trade(number, "m", time_ms, 60, 3, *maker_part, *taker_part, dice.choice((0, 7)))


def plain_lines(rows):
    """Each has a time, an account, an amount and the balance after."""
    running = Counter()
    for row in rows:
        if isinstance(row, Movement):
            parts = [(row.user_id, row.amount)]
        else:
            parts = [
                (row.maker_user_id, 180 if row.maker_action == "sell" else -180),
                (row.taker_user_id, 120 if row.taker_action == "sell" else -120),
                *([(row.taker_user_id, -7), (FEE_ACCOUNT, 7)] if row.fee else []),
            ]
        for account, amount in parts:
            running[account] += amount
            yield row.time_ms, account, amount, running[account]


def store_in(connection, rows):
    for row in rows:
        bulk.insert(connection, tables.OF_RECORD[type(row)], [row])
        blocks.summarize(connection, Totals(last_posting_id=row.id))
    cursors.put(connection, "orders", cursors.Cursor("x", 1, Totals(last_posting_id=rows[-1].id)))


def paged(connection, window, user_id):
    while True:
        page = cash.lines(connection, window, user_id)
        for line in page.items:
            amounts = (int(Decimal(text) * UNIT) for text in (line.amount, line.balance_after))
            yield round(line.time.timestamp() * 1000), line.user_id, *amounts
        if page.next is None:
            return
        window = window._replace(cursor=int(page.next))


def test_periods_and_balances_equal_plain_sums(migrated, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 8)
    dice = random.Random(3)
    rows = list(postings(dice))
    lines, times = list(plain_lines(rows)), [1, *(row.time_ms for row in rows), 10**6]
    with migrated.writing() as connection:
        store_in(connection, rows)
        for _ in range(25):
            start, end = sorted(dice.sample(times, 2))
            user_id, order = dice.choice((None, *USERS)), dice.choice(("oldest", "newest"))
            wanted = [
                each for each in lines if start <= each[0] < end and user_id in (None, each[1])
            ]
            window = Window(dice.choice((2, 7, 100)), None, start, end, order)
            found = list(paged(connection, window, user_id))
            assert found == wanted[:: 1 if order == "oldest" else -1]

            before = Counter()
            for time_ms, account, amount, _ in lines:
                before[account] += amount if time_ms < end else 0
            assert blocks.cash_at(connection, [*USERS, FEE_ACCOUNT], end, rows[-1].id + 1) == before


def test_sums_may_pass_64_bits_on_their_way(migrated):
    def sale(number, buyer, seller, price):
        parts = 1, buyer, "yes", "buy", price, 2, seller, "yes", "sell", price
        return Trade(number, "m", 1, price, 1, *parts, 0)

    rows = [sale(number, "ann", "bob", MAX_CASH) for number in range(1, 200, 2)]
    rows += [sale(number, "bob", "ann", MAX_CASH - 1) for number in range(2, 201, 2)]
    with migrated.writing() as connection:
        store_in(connection, rows)
        assert blocks.cash_before(connection, ["ann"], 201) == {"ann": -100}
