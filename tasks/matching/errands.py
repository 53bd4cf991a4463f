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
        self._last: Future[Any] | None = None

    def run(self, errand: Callable[[], T], limit_s: float) -> T:
        if self._last is None or self._last.done():
            self._last = future = self._thread.submit(errand)
            with suppress(TimeoutError, *STORE_ERRORS):
                return future.result(limit_s)
        raise Refusal("UNAVAILABLE", f"{self._failure}; nothing was done")
