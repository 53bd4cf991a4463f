"""The audit. It works on one SQL snapshot, so it is safe during trading."""

from persistence import account_sync, catch_up, cursors, recovery
from persistence.audit import live, stored
from persistence.audit.report import Report
from persistence.store import Store


def audit(store: Store, ask_matcher: live.AskMatcher) -> Report:
    recovery.require_joined(store)
    with store.database.writing() as connection:
        account_sync.lock(store, connection)
    catch_up.drain(store)
    with store.database.reading() as connection:
        cursor = cursors.read(connection)["orders"]
        state = recovery.open_state(connection, cursor.totals)
        report = Report(cursor.seq, len(state.balances), open_orders=len(state.orders))
        stored.check(report, connection, state)
        live.check_account_cache(report, store, connection)
    live.check_users(report, store, state, ask_matcher)
    return report
