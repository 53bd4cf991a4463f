"""Pages of a list. A cursor is the key of the last item shown, so paging never skips or repeats."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from sqlalchemy import ColumnElement, Connection, Select

from engine.public.replies import Payload
from persistence.sql import blocks, bulk
from persistence.sql.blocks import Source
from persistence.sql.bulk import R

Item = TypeVar("Item")
Row = TypeVar("Row")


class Page(Payload, Generic[Item]):
    items: list[Item]
    next: str | None


class Window(NamedTuple):
    """Which part of a list is asked for."""

    limit: int = 100
    cursor: int | None = None
    from_ms: int | None = None
    to_ms: int | None = None
    order: Literal["newest", "oldest"] = "newest"

    @property
    def is_newest_first(self) -> bool:
        return self.order == "newest"

    def of(self, query: Select[Any], key: ColumnElement[int]) -> Select[Any]:
        """The query's rows in order, with one to spare that shows whether more follow."""
        if self.cursor is not None:
            query = query.where(key < self.cursor if self.is_newest_first else key > self.cursor)
        return query.order_by(key.desc() if self.is_newest_first else key).limit(self.limit + 1)

    def during(self, query: Select[Any], times: ColumnElement[int]) -> Select[Any]:
        if self.from_ms is not None:
            query = query.where(times >= self.from_ms)
        return query if self.to_ms is None else query.where(times < self.to_ms)

    def holds(self, key: int, time_ms: int) -> bool:
        """As `of` and `during`, for a row that is at hand."""
        cursor = self.cursor
        is_next = cursor is None or (key < cursor if self.is_newest_first else key > cursor)
        return is_next and (self.from_ms or 0) <= time_ms < (self.to_ms or time_ms + 1)

    def ids(self, connection: Connection, *sources: Source) -> range:
        """From the first of the period's rows to the last, so that no query looks outside it."""
        start, stop = 0, blocks.PAST_ALL_IDS
        if (from_ms := self.from_ms) is not None:
            start = min(blocks.first_id_from(connection, each, from_ms) for each in sources)
        if (to_ms := self.to_ms) is not None:
            stop = max(blocks.last_id_before(connection, each, to_ms) for each in sources) + 1
        return range(start, stop)

    def read(
        self,
        connection: Connection,
        record: type[R],
        query: Select[Any],
        source: Source,
        key: ColumnElement[int] | None = None,
        after: int = 0,
    ) -> list[R]:
        """A page's rows from a table that is in order of id. `key` may stand in for the id."""
        key, ids = source.ids if key is None else key, self.ids(connection, source)
        start, stop = max(ids.start, after + 1), ids.stop
        if self.cursor is not None:  # SQLite would use one of two bounds, and maybe the wider.
            start = start if self.is_newest_first else max(start, self.cursor + 1)
            stop = min(stop, self.cursor) if self.is_newest_first else stop
        if start >= stop:
            return []
        query = self.during(query.where(key >= start, key < stop), source.times)
        return bulk.read(connection, record, self._replace(cursor=None).of(query, key))

    def page(
        self, rows: Iterable[Row], key: Callable[[Row], object], show: Callable[[Row], Item]
    ) -> Page[Item]:
        found = list(islice(rows, self.limit + 1))
        shown = found[: self.limit]
        more = len(found) > self.limit
        return Page([show(row) for row in shown], str(key(shown[-1])) if more else None)
