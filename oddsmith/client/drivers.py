"""The waiting that a call does: by blocking its thread, or on the caller's event loop."""

import asyncio
import time
from typing import Any, ClassVar, Protocol

import httpx

from oddsmith.client.background import Background, OnCallersLoop, OnOwnThread


class Driver(Protocol):
    gathers: ClassVar[bool]  # Whether messages sent at the same time share a request.

    def __init__(self, **http_options: Any) -> None: ...

    def check_caller(self) -> None:
        """Raise if a call cannot be made from here."""

    async def request(self, method: str, path: str, **options: Any) -> httpx.Response: ...

    async def sleep(self, seconds: float) -> None: ...

    async def close(self) -> None: ...

    def new_background(self) -> Background: ...


class BlockingDriver(Driver):
    gathers = False

    def __init__(self, **http_options: Any) -> None:
        self._http = httpx.Client(**http_options)

    def check_caller(self) -> None:
        pass  # Any thread may call.

    async def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        return self._http.request(method, path, **options)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def close(self) -> None:
        self._http.close()

    def new_background(self) -> Background:
        return OnOwnThread()


class AsyncioDriver(Driver):
    gathers = True

    def __init__(self, **http_options: Any) -> None:
        self._http = httpx.AsyncClient(**http_options)
        self._loop: asyncio.AbstractEventLoop | None = None

    def check_caller(self) -> None:
        # On another loop's connection, an order is sent and then its answer cannot be read.
        loop = asyncio.get_running_loop()
        self._loop = self._loop or loop
        if loop is not self._loop:
            raise RuntimeError("this AsyncClient belongs to another event loop: make one for each")

    async def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        return await self._http.request(method, path, **options)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def close(self) -> None:
        await self._http.aclose()

    def new_background(self) -> Background:
        return OnCallersLoop()
