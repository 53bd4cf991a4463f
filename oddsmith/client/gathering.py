"""Messages that tasks send at the same time share one HTTP request, which costs far less."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from copy import copy
from typing import NamedTuple

from oddsmith.client.errors import ClientClosed, NoAnswer, Unavailable
from oddsmith.client.wire import Answer

MAX_MESSAGES = 500
MAX_BYTES = 900_000  # A body may have 1,000,000.
MAX_REQUESTS = 4  # In flight. Past that, messages wait and so make fuller requests.


class _Waiting(NamedTuple):
    message: bytes
    answer: asyncio.Future[Answer]
    since: float


class Gatherer:
    """There is no timer: a request takes whatever is waiting at the loop's next turn.

    It makes one try. Each caller judges its own answer, and retries by itself.
    """

    def __init__(
        self, post: Callable[[Sequence[bytes]], Awaitable[list[Answer]]], timeout_s: float
    ) -> None:
        self._post, self._timeout_s = post, timeout_s
        self._waiting: deque[_Waiting] = deque()
        self._senders: set[asyncio.Task[None]] = set()
        self._is_closed = False

    async def close(self) -> None:
        self._is_closed = True
        while self._waiting:
            _fail([self._waiting.popleft()], ClientClosed())
        for sender in self._senders:
            sender.cancel()
        if self._senders:
            await asyncio.wait(self._senders)

    async def ask(self, message: bytes) -> Answer:
        if self._is_closed:
            raise ClientClosed
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Waiting(message, answer, time.monotonic()))
        if len(self._waiting) % MAX_MESSAGES == 1:  # The first of a request.
            self._start_sender()
        return await answer

    def _start_sender(self) -> None:
        # In a task of its own, so that cancelling one caller does not cut off the others.
        if self._waiting and len(self._senders) < MAX_REQUESTS:
            sender = asyncio.create_task(self._send())
            self._senders.add(sender)
            sender.add_done_callback(self._replace_sender)

    def _replace_sender(self, sender: asyncio.Task[None]) -> None:
        self._senders.remove(sender)
        while self._waiting and self._waiting[0].answer.cancelled():
            self._waiting.popleft()  # So that no task starts for them as the loop shuts down.
        self._start_sender()

    async def _send(self) -> None:
        taken = self._take()
        try:
            answers = await self._post([waiting.message for waiting in taken]) if taken else []
        except Exception as error:
            _fail(taken, error)
        except asyncio.CancelledError:
            _fail(taken, NoAnswer("the request was abandoned before its answer came"))
            raise
        else:
            for waiting, answer in zip(taken, answers, strict=True):
                if not waiting.answer.done():
                    waiting.answer.set_result(answer)

    def _take(self) -> list[_Waiting]:
        taken: list[_Waiting] = []
        size, too_old = 0, time.monotonic() - self._timeout_s
        while self._waiting and len(taken) < MAX_MESSAGES and size < MAX_BYTES:
            waiting = self._waiting.popleft()
            if waiting.answer.cancelled():
                continue
            if waiting.since < too_old:
                waiting.answer.set_exception(Unavailable("earlier requests are still unanswered"))
                continue
            taken.append(waiting)
            size += len(waiting.message)
        return taken


def _fail(callers: Sequence[_Waiting], error: Exception) -> None:
    for waiting in callers:
        if not waiting.answer.done():
            own = copy(error)  # One exception raised in many tasks mixes their tracebacks.
            own.__cause__ = error.__cause__
            waiting.answer.set_exception(own)
