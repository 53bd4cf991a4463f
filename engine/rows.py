"""What is done alike with every kind of row, by what `engine.records` declares of it."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple, get_args

import msgspec

from engine.records import Changes, Record


class Kind(NamedTuple):
    name: str  # Its list in `Changes`.
    record: type[Record]
    key_of: Callable[[Any], Hashable]

    def rows_in(self, changes: object) -> list[Any]:
        rows: list[Any] = getattr(changes, self.name)
        return rows

    def latest(self, entries: Iterable[object]) -> list[Any]:
        """The last state of each of these entries' rows."""
        rows = [row for entry in entries for row in self.rows_in(entry)]
        if self.record.storage.is_append_only:
            return rows
        return list(dict(zip(map(self.key_of, rows), rows, strict=True)).values())

    def only_open(self, rows: list[Any]) -> list[Any]:
        open_when = self.record.storage.open_when
        if open_when is None:
            return []
        for name, value in open_when.items():
            rows = [row for row in rows if getattr(row, name) == value]
        return rows


def kind_of(name: str, record: type[Record]) -> Kind:
    """A slip in the declaration would otherwise show only once a commit failed to reach SQL."""
    storage, key = record.storage, record.storage.key
    types = {field.name: field.type for field in msgspec.structs.fields(record)}
    if unknown := {*key, *storage.fixed, *(storage.open_when or ())} - types.keys():
        raise TypeError(f"{record.__name__} has no field {', '.join(sorted(unknown))}")
    if not storage.is_append_only and (not key or storage.open_when is None):
        raise TypeError(f"{record.__name__} can change, so it needs a key and `open_when`")
    for field, value in (storage.open_when or {}).items():
        msgspec.convert(value, types[field])
    return Kind(name, record, attrgetter(*key) if key else id)


KINDS = {
    record: kind_of(field.name, record)
    for field in msgspec.structs.fields(Changes)
    for record in get_args(field.type)
    if issubclass(record, Record)
}


def merge(entries: Sequence[Changes]) -> Changes:
    """One set of changes with the latest state of each row."""
    rows = {kind.name: kind.latest(entries) for kind in KINDS.values()}
    return Changes(entries[-1].totals, **rows)


def still_open(changes: Changes) -> Changes:
    """The rows that the engine keeps in memory."""
    rows = {kind.name: kind.only_open(kind.rows_in(changes)) for kind in KINDS.values()}
    return Changes(changes.totals, **rows)
