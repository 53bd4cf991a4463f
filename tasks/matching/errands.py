"""Asking SQL from the matcher, which must not be held up for long by a database that hangs."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from engine.errors import Refusal
from persistence.store import STORE_ERRORS

T = TypeVar("T")


class Errands:
    """Runs one at a time, in a thread of its own. While one is overdue, others fail at once."""

    def __init__(self, failure: str) -> None:
        self._failure = failure
        self._thread = ThreadPoolExecutor(1)
        self._overdue: tuple[object, Future[Any]] | None = None

    def run(self, errand: Callable[[], T], limit_s: float, name: object = None) -> T:
        """An answer that comes too late is kept for the next errand of the same `name`."""
        old_name, future = self._overdue or (None, None)
        if future is None or future.done():
            self._overdue = None
            if future is None or name is None or name != old_name or future.exception():
                future = self._thread.submit(errand)
            try:
                with suppress(*STORE_ERRORS):
                    answer: T = future.result(limit_s)
                    return answer
            except TimeoutError:
                self._overdue = name, future
        raise Refusal("UNAVAILABLE", f"{self._failure}; nothing was done")
