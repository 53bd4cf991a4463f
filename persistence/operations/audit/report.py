"""What an audit looked at, and each difference that it found."""

from collections.abc import Callable
from dataclasses import dataclass, field

from engine.money import Money, cash_text, fields_of_type
from engine.records import Record, Totals
from engine.rows import KINDS

_CASH_FIELDS = {"cash"}.union(*(fields_of_type(record, Money) for record in (*KINDS, Totals)))


@dataclass
class Report:
    entry: int = 0
    users: int = 0
    trades: int = 0
    open_orders: int = 0
    users_compared_live: int = 0
    live_skipped_because: str | None = None
    totals: dict[str, int] = field(default_factory=dict)  # The exchange's cash, by the recount.
    faults: list[str] = field(default_factory=list)

    def compare(self, what: str, source: str, name: str, found: object, expected: object) -> None:
        if found == expected:
            return
        detail = f"{found!r} but should be {expected!r}"
        if type(found) is int and type(expected) is int:
            show: Callable[[int], str] = cash_text if name in _CASH_FIELDS else str
            detail = (
                f"{show(found)} but should be {show(expected)}, "
                f"a difference of {show(found - expected)}"
            )
        self.faults.append(f"{what}: {name} in {source} is {detail}")

    def compare_rows(
        self, what: str, source: str, found: Record | None, row: Record | None
    ) -> None:
        if found is None or row is None:
            self.faults.append(f"{what}: {'extra in' if found else 'missing from'} {source}")
        elif found != row:
            for name in row.__struct_fields__:
                self.compare(what, source, name, getattr(found, name), getattr(row, name))
