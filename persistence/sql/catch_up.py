"""The steps that bring SQL up to the journal.

Each step only says "catch up": it reads on from its cursor, and its transaction begins by
compare-and-setting that cursor. So a step that is lost, late or doubled does no harm.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from sqlalchemy import Connection

from engine.records import DepthMessage, Record, Trade
from engine.rows import KINDS
from persistence.redis import journal, user_views
from persistence.sql import blocks, bulk, cursors, past_books, tables
from persistence.sql.cursors import Cursor
from persistence.sql.projections import PROJECTIONS
from persistence.store import Store
from persistence.webhooks import news

TRANSACTION_BYTES = 4_000_000

Writer = Callable[[Connection, list[Any]], None]
Work = list[tuple[Writer, list[Any]]]


class Step:
    """Hands the latest state of some kinds of row to their writers."""

    def __init__(self, name: str, writers: dict[type[Record], Writer]) -> None:
        self.name = name  # Of its cursor.
        self._writers = {KINDS[record]: write for record, write in writers.items()}
        self.decode = journal.decoder_of(*self._writers)

    def __call__(self, store: Store) -> int:
        """Save one transaction's worth of entries, and say how many that was."""
        with store.database.reading() as connection:
            saved = cursors.read_joined(connection, store.journal)
        cursor = saved[self.name]
        if cursor.lineage is None:
            return 0  # No matcher has started yet.

        # No table is ever ahead of the trades, so the orders' cursor is a state to go back to.
        last = None if self.name == "trades" else saved["trades"].seq
        entries = list(map(self.decode, _next_run(store.journal.entries(cursor.seq, last), cursor)))
        if not entries:
            return 0
        work = [(write, kind.latest(entries)) for kind, write in self._writers.items()]
        with store.database.writing() as connection:
            seq, totals = cursor.seq + len(entries), entries[-1].totals
            if not cursors.advance(connection, self.name, cursor, seq, totals):
                return 0
            self._write(connection, cursor, entries, work)
        return len(entries)

    def _write(self, connection: Connection, old: Cursor, entries: list[Any], work: Work) -> None:
        for write, rows in work:
            write(connection, rows)


class OrdersStep(Step):
    """Saves all but the trades, and with them what must stand at that same entry."""

    def __init__(self) -> None:
        super().__init__("orders", _saving(*(record for record in KINDS if record is not Trade)))
        self.decode = journal.decoder_of(*self._writers, depth_messages=DepthMessage)

    def _write(self, connection: Connection, old: Cursor, entries: list[Any], work: Work) -> None:
        news.queue_from(connection, entries)  # It compares them with the rows as they were.
        super()._write(connection, old, entries, work)
        past_books.save(connection, (each for entry in entries for each in entry.depth_messages))
        if blocks.ends_one(old.totals, entries[-1].totals):
            blocks.summarize(connection, entries[-1].totals)


def _saving(*records: type[Record]) -> dict[type[Record], Writer]:
    def save(record: type[Record], connection: Connection, rows: list[Any]) -> None:
        bulk.save(connection, tables.OF_RECORD[record], rows)

    return {record: partial(save, record) for record in records}


save_trades = Step("trades", _saving(Trade))
save_orders = OrdersStep()
PROJECTING = tuple(Step(each.name, {each.source: each.add}) for each in PROJECTIONS)
STEPS = (save_trades, *PROJECTING, save_orders)


def trim_fills(store: Store) -> None:
    cursor = _read_cursors(store)["trades"]
    if cursor.lineage:
        user_views.trim_fills(store.redis, cursor.lineage, cursor.totals.last_posting_id)


def trim_journal(store: Store) -> None:
    cursor = min(_read_cursors(store).values(), key=lambda cursor: cursor.seq)
    if cursor.lineage:
        store.journal.trim(cursor.lineage, cursor.seq, cursor.totals.rows)


def drain(store: Store) -> None:
    """Save everything acknowledged so far, here and now, whether or not a worker is running."""
    head = store.journal.progress().head
    while True:
        is_saved = min(cursor.seq for cursor in _read_cursors(store).values()) >= head
        trim_fills(store)
        trim_journal(store)
        if is_saved:
            return
        for step in STEPS:
            step(store)


def _read_cursors(store: Store) -> dict[str, Cursor]:
    with store.database.reading() as connection:
        return cursors.read(connection)


def _next_run(entries: Iterable[tuple[int, bytes]], cursor: Cursor) -> Iterable[bytes]:
    """The entries that directly follow the cursor; a gap means another worker has passed us."""
    size = 0
    for expected, (seq, entry) in enumerate(entries, cursor.seq + 1):
        if seq != expected or size > TRANSACTION_BYTES:
            return
        size += len(entry)
        yield entry
