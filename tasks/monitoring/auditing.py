"""Runs the audit with a way to question the leading matcher."""

import msgspec

from engine.commands import GetLedgers
from engine.rules.queries import Ledger
from persistence.operations.audit import audit
from persistence.operations.audit.report import Report
from persistence.store import Store
from tasks.transport.sender import Sender


def run_audit(store: Store) -> Report:
    sender = Sender(store)

    def ask_matcher(user_ids: list[str]) -> list[Ledger]:
        return msgspec.json.decode(sender.ask(GetLedgers(user_ids)), type=list[Ledger])

    return audit(store, ask_matcher)
