"""Compares Redis and the matcher's memory with a snapshot of SQL."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from operator import attrgetter

import msgspec
from sqlalchemy import Connection, select

from engine.errors import Refusal
from engine.records import Balance, Changes, Trade
from engine.rules.queries import AccountRows
from persistence.accounts import cache
from persistence.operations.audit.report import Report
from persistence.redis import user_views
from persistence.sql import bulk, tables
from persistence.store import Store

LIVE_PAGE_ROWS = 5000
LIVE_PAGE_USERS = 500

# Asks the leading matcher for some users' rows.
AskMatcher = Callable[[list[str]], list[AccountRows]]


def check_account_cache(report: Report, store: Store, connection: Connection) -> None:
    records: list[cache.User | cache.Key] = [
        *bulk.stream(connection, cache.User, cache.SELECT_USERS),
        *bulk.stream(connection, cache.Key, cache.SELECT_KEYS),
    ]
    pipeline = store.redis.pipeline(transaction=False)
    for row in records:
        pipeline.get(cache.cache_key(row))
    for row, encoded in zip(records, pipeline.execute(), strict=True):
        cached = msgspec.msgpack.decode(encoded, type=type(row)) if encoded else row
        if cached.version <= row.version:
            what = f"User {row.id}" if isinstance(row, cache.User) else f"Key {row.id}"
            report.compare_rows(what, "Redis", cached, row)


def check_users(report: Report, store: Store, stored: Changes, ask_matcher: AskMatcher) -> None:
    """Compare the users who have not changed since the snapshot, as the matcher's `seq` shows."""
    accounts: defaultdict[str, AccountRows] = defaultdict(lambda: (Balance(""), [], []))
    accounts.update({balance.user_id: (balance, [], []) for balance in stored.balances})
    for position in stored.positions:
        accounts[position.user_id][1].append(position)
    for order in stored.orders:
        accounts[order.user_id][2].append(order)

    for page in _pages(accounts):
        # The views are read between the snapshot and the matcher, so an equal `seq` covers them.
        seen = {user_id: user_views.read_all(store.redis, user_id) for user_id in page}
        try:
            live = ask_matcher(page)
        except Refusal as refusal:
            report.live_skipped_because = refusal.message
            return
        for account in live:
            user_id = account[0].user_id
            if account[0].seq <= accounts[user_id][0].seq:
                report.users_compared_live += 1
                _compare_accounts(report, account, accounts[user_id])
                _compare_views(report, store, user_id, seen[user_id], accounts[user_id])


def _pages(accounts: dict[str, AccountRows]) -> Iterator[list[str]]:
    page: list[str] = []
    rows = 0
    for user_id, (_, positions, orders) in accounts.items():
        page.append(user_id)
        rows += len(positions) + len(orders)
        if rows >= LIVE_PAGE_ROWS or len(page) >= LIVE_PAGE_USERS:
            yield page
            page, rows = [], 0
    yield page


def _compare_accounts(report: Report, live: AccountRows, stored: AccountRows) -> None:
    who = f"User {live[0].user_id}"
    report.compare_rows(who, "the matcher", live[0], stored[0])
    for label, key, found, expected in (
        (" in", attrgetter("market"), live[1], stored[1]),
        ("'s order", attrgetter("id"), live[2], stored[2]),
    ):
        in_memory, in_sql = ({key(row): row for row in rows} for rows in (found, expected))
        if in_memory != in_sql:
            for name in sorted(in_memory.keys() | in_sql.keys()):
                what = f"{who}{label} {name}"
                report.compare_rows(what, "the matcher", in_memory.get(name), in_sql.get(name))


def _compare_views(
    report: Report, store: Store, user_id: str, seen: user_views.UserViews, stored: AccountRows
) -> None:
    counts = Counter(order.market for order in stored[2])
    for market in sorted({*counts, *seen.active_markets}):
        found = seen.active_markets.get(market, 0)
        report.compare(f"User {user_id} in {market}", "Redis", "open orders", found, counts[market])
    for listed in seen.trades:
        with store.database.reading() as connection:
            rows = bulk.read(connection, Trade, select(tables.trades).filter_by(id=listed.id))
        what = f"User {user_id}'s trade {listed.id}"
        report.compare_rows(what, "Redis", listed, rows[0] if rows else None)
