"""Pages of a list. A cursor is the key of the last item shown, so paging never skips or repeats."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, Generic, NamedTuple, TypeVar

from sqlalchemy import ColumnElement, Select

from engine.public.replies import Payload

Item = TypeVar("Item")
Row = TypeVar("Row")


class Page(Payload, Generic[Item]):
    items: list[Item]
    next: str | None


class Window(NamedTuple):
    limit: int = 100
    cursor: int | None = None

    def of(self, query: Select[Any], key: ColumnElement[int]) -> Select[Any]:
        """The query's rows, newest first, with one to spare that shows whether more follow."""
        if self.cursor is not None:
            query = query.where(key < self.cursor)
        return query.order_by(key.desc()).limit(self.limit + 1)

    def page(
        self, rows: Iterable[Row], key: Callable[[Row], object], show: Callable[[Row], Item]
    ) -> Page[Item]:
        found = list(islice(rows, self.limit + 1))
        shown = found[: self.limit]
        more = len(found) > self.limit
        return Page([show(row) for row in shown], str(key(shown[-1])) if more else None)
