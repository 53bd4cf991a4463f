"""Runs the audit with a way to question the leading matcher."""

import msgspec

from engine.rules.queries import AccountRows, GetAccountRows
from persistence.operations.audit import audit
from persistence.operations.audit.report import Report
from persistence.store import Store
from tasks.transport.sender import Sender


def run_audit(store: Store) -> Report:
    sender = Sender(store)

    def ask_matcher(user_ids: list[str]) -> list[AccountRows]:
        return msgspec.json.decode(sender.ask(GetAccountRows(user_ids)), type=list[AccountRows])

    return audit(store, ask_matcher)
