"""Where a WebSocket lives between calls, since it must be read even while nobody is asking."""

import asyncio
import socket
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from oddsmith.client.errors import ClientClosed
from oddsmith.client.modes import Work

T = TypeVar("T")


class Background(ABC):
    """An event loop for one socket, and a way for its readers to wait for news."""

    def __init__(self) -> None:
        self.lock = threading.Condition()  # Over what the loop and the readers share.

    @abstractmethod
    async def run(self, work: Work[T]) -> T:
        """Run it on the loop, and wait for its result."""

    @abstractmethod
    async def wait_for(self, condition: Callable[[], object], timeout_s: float | None) -> None:
        """Return when it is true or the time is up. It is tested at each `notify`."""

    @abstractmethod
    def notify(self) -> None:
        """Called on the loop."""

    @abstractmethod
    async def close(self, last_work: Callable[[], Work[None]]) -> None:
        """Run that, and free the loop. Closing twice is harmless."""


class OnCallersLoop(Background):
    def __init__(self) -> None:
        super().__init__()
        self._news = asyncio.Event()

    async def run(self, work: Work[T]) -> T:
        return await work

    async def wait_for(self, condition: Callable[[], object], timeout_s: float | None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                while not condition():
                    await self._news.wait()

    def notify(self) -> None:
        self._news.set()
        self._news.clear()  # Those who were waiting still wake.

    async def close(self, last_work: Callable[[], Work[None]]) -> None:
        await last_work()


class OnOwnThread(Background):
    """The thread starts at first use. Every method blocks, and any thread may call it."""

    def __init__(self) -> None:
        super().__init__()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._thread = threading.Thread(target=self._serve, name="oddsmith-socket", daemon=True)
        self._life = threading.Lock()  # So that no work is given to a loop that is ending.
        self._is_closed = False

    async def run(self, work: Work[T]) -> T:
        with self._life:
            if self._is_closed:
                work.close()
                raise ClientClosed
            if self._loop is None:
                self._loop = _LoopWithoutPool()
                self._thread.start()
            result = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return result.result()
        finally:
            result.cancel()  # After Ctrl-C, what has not been sent yet must not go.

    async def wait_for(self, condition: Callable[[], object], timeout_s: float | None) -> None:
        with self.lock:
            self.lock.wait_for(condition, timeout_s)

    def notify(self) -> None:
        with self.lock:
            self.lock.notify_all()

    async def close(self, last_work: Callable[[], Work[None]]) -> None:
        with self._life:
            was_closed, self._is_closed = self._is_closed, True
            if self._loop and not was_closed:
                try:
                    asyncio.run_coroutine_threadsafe(last_work(), self._loop).result()
                finally:
                    self._loop.call_soon_threadsafe(self._loop.stop)
                self._thread.join()

    def _serve(self) -> None:
        loop = self._loop
        assert loop
        loop.run_forever()
        if unfinished := asyncio.all_tasks(loop):  # Other threads are waiting for these.
            loop.run_until_complete(asyncio.wait(unfinished))
        loop.close()


class _LoopWithoutPool(asyncio.SelectorEventLoop):
    async def getaddrinfo(self, host: Any, port: Any, **options: Any) -> Any:
        # Thread pools refuse work once the main thread has ended, though a bot's others go on.
        return socket.getaddrinfo(host, port, **options)
