"""The leaderboard and calibration."""

from datetime import datetime
from decimal import Decimal

import pytest
from sqlalchemy import select

from engine.money import UNIT
from engine.rules.orders import CreateOrder
from engine.rules.transfers import OnRamp
from oddsmith.local.scratch import wait_for
from persistence.sql import tables
from persistence.sql.projections import standings
from tasks.transport.sender import MAX_ENVELOPE_COMMANDS, Sender
from tests.app.steps import column, from_now, has, take, trade
from tests.harness import ok, refusal, unique

moment = datetime.fromisoformat


def board(exchange, **filters):
    places = exchange.operator.items("/v1/leaderboard", **filters)
    return [
        (place["rank"], place["userId"], Decimal(place["profit"]), Decimal(place["settledProfit"]))
        for place in places
    ]


def test_profit_is_net_of_fees_values_holdings_and_follows_corrections(each_exchange):
    exchange, tag = each_exchange, unique("cup")
    a, b, c = exchange.user(name="Änn"), exchange.user(cash=50_000), exchange.user()
    ended = exchange.market(tags=[tag], feeRate=0.1)
    running = exchange.market(tags=[tag], subsidy=1000)
    trade(ended, a, b, 6, 10)  # B pays a fee of 2.4.
    trade(exchange.market(), a, b, 1, 10)
    take(c, running, "yes", 60)
    chance = Decimal(str(ok(c.get(f"/v1/markets/{running}"))["chance"]))
    gain = round(60 * 10 * chance, 4) - Decimal("334.6")
    fee = Decimal("2.4")
    assert board(exchange, tag=tag) == [(1, c.id, gain, 0), (2, a.id, 0, 0), (3, b.id, -fee, 0)]

    settled_at = exchange.settle(ended, outcome="yes")["settledAt"]
    won, lost = (a.id, 40, 40), (b.id, -40 - fee, -40 - fee)
    assert board(exchange, tag=tag, limit=1) == [(1, *won), (2, c.id, gain, 0), (3, *lost)]
    has(ok(exchange.operator.get("/v1/leaderboard", tag=tag))["items"][0], name="Änn")
    assert board(exchange, tag=tag, **{"from": settled_at}) == [(1, *won), (2, *lost)]
    assert (
        board(exchange, tag=tag, to=settled_at) == board(exchange, **{"from": from_now(60)}) == []
    )

    ok(exchange.correct(ended, outcome="no"))
    assert board(exchange, tag=tag)[0] == (1, b.id, 60 - fee, 60 - fee)
    ok(exchange.correct(ended, outcome="refund"))
    tied = sorted([(1, a.id, 0, 0), (1, c.id, gain, 0)])
    assert board(exchange, tag=tag, by="settledProfit") == [*tied, (3, b.id, -fee, -fee)]
    assert refusal(a.get("/v1/leaderboard")) == (403, "FORBIDDEN")


def test_a_large_exchange_serves_stored_boards_and_renews_them(new_exchange, database):
    exchange, count = new_exchange(database, LEADERBOARD="on"), standings.FEW_POSITIONS + 2
    market, sender = exchange.market(tags=["big"]), Sender(exchange.store)
    names = [f"h{number:05}@example.com" for number in range(count)]
    commands = [OnRamp(name, 9 * UNIT, name) for name in names]
    commands += [
        CreateOrder(name, market, ("yes", "no")[n % 2], 1, 5 * UNIT) for n, name in enumerate(names)
    ]
    for at in range(0, len(commands), MAX_ENVELOPE_COMMANDS):
        sender.send([(command, None) for command in commands[at : at + MAX_ENVELOPE_COMMANDS]])
    for filters in ({}, {"tag": "big"}):
        wait_for(lambda f=filters: len(board(exchange, limit=1000, **f)) == count, "all the places")

    exchange.stop("persistence")
    settled_at = exchange.settle(market, outcome="no")["settledAt"]
    stale = ok(exchange.nobody.get("/v1/leaderboard", tag="big"))
    assert moment(stale["asOf"]) < moment(settled_at)
    has(stale["items"][0], userId="h00000@", profit="0.0000")

    exchange.start("persistence")
    expected = [(1, name, 5, 5) for name in names[1::2]]
    expected += [(count // 2 + 1, name, -5, -5) for name in names[::2]]
    for filters in ({}, {"tag": "big"}):
        wait_for(lambda f=filters: board(exchange, limit=700, **f) == expected, "a renewed board")
    assert moment(ok(exchange.nobody.get("/v1/leaderboard"))["asOf"]) >= moment(settled_at)


def test_calibration_follows_results_and_leaves_out_what_was_called_off(each_exchange):
    exchange, tag = each_exchange, unique("season")

    def report():
        return ok(exchange.nobody.get("/v1/calibration", tag=tag))

    has(report(), brier=None, markets=0)
    likely, unlikely, off = (
        exchange.market(tags=[tag], subsidy=100, chance=c) for c in (0.85, 0.3, 0.5)
    )
    exchange.market(tags=[tag], subsidy=100)
    for market, outcome in ((likely, "yes"), (unlikely, "yes"), (off, "refund")):
        exchange.settle(market, outcome=outcome)
    has(report(), brier=pytest.approx((0.15**2 + 0.7**2) / 2), markets=2)
    ok(exchange.correct(unlikely, outcome="no"))
    has(report(), brier=pytest.approx((0.15**2 + 0.3**2) / 2), markets=2)
    rows = column(report()["table"], "low", "forecast", "outcome", "weight")
    assert [row for row in rows if row[-1]] == [(0.3, 0.3, 0, 1), (0.8, 0.85, 1, 1)]


def test_chances_are_weighted_by_the_time_that_they_stood_open(exchange, alice):
    tag = unique("timed")
    market, operator = exchange.market(tags=[tag], subsidy=1000), exchange.operator
    take(alice, market, "yes", 100)
    for step in ("pause", "resume"):
        ok(operator.post(f"/v1/markets/{market}/{step}"))
    exchange.settle(market, outcome="yes")
    exchange.wait_until_saved()
    with exchange.store.database.reading() as connection:
        query = select(tables.forecasts).filter_by(market=market).order_by("id")
        rows = connection.execute(query).all()
    moved = rows[1].chance
    assert [(row.chance, row.is_open) for row in rows] == [
        (500_000, True), (moved, True), (moved, False), (moved, True), (moved, False),
    ]  # fmt: skip
    at = [row.time_ms for row in rows]
    even_ms, moved_ms = at[1] - at[0], at[2] - at[1] + at[4] - at[3]
    brier = (even_ms * 0.25 + moved_ms * (1 - moved / 1e6) ** 2) / (even_ms + moved_ms)
    assert ok(alice.get("/v1/calibration", tag=tag))["brier"] == pytest.approx(brier, abs=1e-6)
