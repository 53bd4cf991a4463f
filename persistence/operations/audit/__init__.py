"""The audit. It works on one SQL snapshot, so it is safe during trading."""

import msgspec
from sqlalchemy import Connection

from engine.records import Changes
from persistence.accounts import sync
from persistence.operations import recovery
from persistence.operations.audit import live, stored
from persistence.operations.audit.report import Report
from persistence.sql import catch_up, cursors
from persistence.store import Store


def audit(store: Store, ask_matcher: live.AskMatcher) -> Report:
    recovery.require_joined(store)
    with store.database.writing() as connection:
        sync.lock(store, connection)
    catch_up.drain(store)
    with store.database.reading() as connection:
        report, state = _audit_stored(connection)
        live.check_account_cache(report, store, connection)
    live.check_users(report, store, state, ask_matcher)
    return report


def audit_backup(backup: Connection) -> Report:
    """All of the audit that needs no Redis and no matcher."""
    try:
        return _audit_stored(backup)[0]
    except (ArithmeticError, LookupError, TypeError, ValueError, msgspec.MsgspecError) as error:
        return Report(faults=[f"The rows are too damaged to recount: {error!r}"])


def _audit_stored(connection: Connection) -> tuple[Report, Changes]:
    cursor = cursors.read(connection)["orders"]
    state = recovery.open_state(connection, cursor.totals)
    report = Report(cursor.seq, len(state.balances), open_orders=len(state.orders))
    stored.check(report, connection, state)
    return report, state
