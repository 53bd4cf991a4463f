"""Compares the rows in SQL with a recount of the trades and movements that led to them."""

import heapq
from collections import Counter
from collections.abc import Iterable
from operator import attrgetter

from msgspec.structs import replace
from sqlalchemy import Connection, func, select

from engine.money import cash_text
from engine.question import house_account
from engine.records import FEE_ACCOUNT, Balance, Changes, Movement, Position, Trade, is_user
from persistence.operations.audit.recount import Holding, Recount
from persistence.operations.audit.report import Report
from persistence.sql import bulk, tables


def check(report: Report, connection: Connection, stored: Changes) -> None:
    recount = _recount(connection, stored)
    report.trades = recount.trade_count.total()
    report.faults += recount.faults
    _check_balances(report, stored, recount)
    _check_positions(report, bulk.stream(connection, Position, select(tables.positions)), recount)
    _check_markets(report, stored, recount)
    _check_houses(report, recount)
    _check_filled(report, connection, stored.totals.last_posting_id)


def _recount(connection: Connection, stored: Changes) -> Recount:
    recount = Recount({market.id: market for market in stored.markets})
    trades = select(tables.trades).where(tables.trades.c.id <= stored.totals.last_posting_id)
    postings: list[Iterable[Trade | Movement]] = [
        bulk.stream(connection, Trade, trades.order_by("id")),
        bulk.stream(connection, Movement, select(tables.movements).order_by("id")),
    ]
    recount.add_postings(heapq.merge(*postings, key=attrgetter("id")))
    recount.add_open_orders(stored.orders)
    return recount


def _check_balances(report: Report, stored: Changes, recount: Recount) -> None:
    balances = {balance.user_id: balance for balance in stored.balances}
    for user_id in sorted({*balances, *recount.cash, *recount.locked}):
        row, locked = balances.get(user_id) or Balance(user_id), recount.locked[user_id]
        expected = replace(row, available=recount.cash[user_id] - locked, locked=locked)
        report.compare_rows(f"User {user_id}", "SQL", row, expected)
        if expected.available < -(0 if locked else recount.taken_back[user_id]):
            report.faults.append(f"User {user_id}: overdrawn by {cash_text(-expected.available)}")


def _check_positions(report: Report, rows: Iterable[Position], recount: Recount) -> None:
    unstored = set(recount.holdings)
    for row in rows:
        unstored.discard((row.user_id, row.market))
        held = recount.holdings.get((row.user_id, row.market)) or Holding()
        market, yes, no = recount.markets.get(row.market), held.yes, held.no
        expected = Position(
            row.user_id, row.market, yes.held, no.held, yes.locked, no.locked, yes.cost, no.cost,
            held.realized_pnl, held.fees_paid, market is not None and market.status == "settled",
        )  # fmt: skip
        if held.settled and row.settled_net is not None:  # Format 1 did not keep these.
            expected.settled_net = held.settled.yes - held.settled.no
            expected.settled_stake = held.settled.stake
        what = f"User {row.user_id} in {row.market}"
        report.compare_rows(what, "SQL", row, expected)
        if yes.locked > yes.held or no.locked > no.held:
            report.faults.append(f"{what}: more contracts are sold or on offer than were held")
        if expected.settled and (yes.held or no.held):
            report.faults.append(f"{what}: {yes.held} YES and {no.held} NO were never paid out")
    for user_id, market_id in sorted(unstored):
        report.faults.append(f"User {user_id} in {market_id}: the position is missing from SQL")


def _check_markets(report: Report, stored: Changes, recount: Recount) -> None:
    yes: Counter[str] = Counter()
    no: Counter[str] = Counter()
    for (_, market), held in recount.holdings.items():
        yes[market] += held.yes.held
        no[market] += held.no.held
    for stats in stored.stats:
        what, market = f"Market {stats.market}", stats.market
        report.compare(what, "SQL", "open_interest", stats.open_interest, yes[market])
        for name in ("volume", "trade_count", "fees"):
            report.compare(what, "SQL", name, getattr(stats, name), getattr(recount, name)[market])
    for name in ("deposited", "withdrawn"):
        report.compare("Totals", "SQL", name, getattr(stored.totals, name), getattr(recount, name))
    cash = sum(balance.available + balance.locked for balance in stored.balances)
    backing = 0
    for lone in recount.outcomes[None]:
        report.compare(f"Market {lone.id}", "the recount", "NO held", no[lone.id], yes[lone.id])
        backing += yes[lone.id] * lone.payout
    for event in stored.events:
        markets = recount.outcomes[event.id]
        every_no = sum(no[market.id] for market in markets)
        owed = [(every_no - no[winner.id] + yes[winner.id]) * winner.payout for winner in markets]
        if len(set(owed)) != 1:
            report.faults.append(f"Event {event.id}: what it owes depends on which outcome wins")
        backing += max(owed, default=0)
    report.compare("Totals", "SQL", "cash", cash + backing, recount.deposited - recount.withdrawn)
    report.totals = _totals(recount, backing)


def _totals(recount: Recount, backing: int) -> dict[str, int]:
    """The first two, less the third, come to the sum of the rest."""
    deposits = sum(cash for account, cash in recount.deposits.items() if is_user(account))
    users = sum(cash for account, cash in recount.cash.items() if is_user(account))
    return {
        "deposits": deposits,
        "subsidies": recount.deposited - deposits,
        "withdrawals": recount.withdrawn,
        "users' cash": users,
        "fees": recount.cash[FEE_ACCOUNT],
        "houses' cash": recount.cash.total() - users - recount.cash[FEE_ACCOUNT],
        "backing contracts": backing,
    }


def _check_houses(report: Report, recount: Recount) -> None:
    for market in recount.markets.values():
        house = house_account(market.id, market.event)
        report.compare(
            f"Market {market.id}", "SQL", "subsidy", market.subsidy, recount.deposits[house]
        )
        cash = recount.cash[house]
        if cash < 0 or (cash and market.status == "settled"):
            report.faults.append(f"Market {market.id}: its house is left with {cash_text(cash)}")


def _check_filled(report: Report, connection: Connection, last_trade_id: int) -> None:
    orders, trades = tables.orders, tables.trades
    as_maker, as_taker = (
        select(func.coalesce(func.sum(trades.c.quantity), 0))
        .where(order_id == orders.c.id, trades.c.id + 0 <= last_trade_id)
        .scalar_subquery()
        for order_id in (trades.c.maker_order_id, trades.c.taker_order_id)
    )
    traded = as_maker + as_taker
    wrong = select(orders.c.id, orders.c.user_id, orders.c.filled, traded)
    for order_id, user_id, filled, total in connection.execute(
        wrong.where(orders.c.filled != traded)
    ):
        report.compare(f"User {user_id}'s order {order_id}", "SQL", "filled", filled, int(total))
