"""Runs the audit with a way to question the leading matcher."""

import msgspec

from engine.commands import GetLedgers
from engine.queries import Ledger
from persistence.audit import audit
from persistence.audit.report import Report
from persistence.store import Store
from tasks.sender import Sender


def run_audit(store: Store) -> Report:
    sender = Sender(store)

    def ask_matcher(user_ids: list[str]) -> list[Ledger]:
        return msgspec.json.decode(sender.ask(GetLedgers(user_ids)), type=list[Ledger])

    return audit(store, ask_matcher)
