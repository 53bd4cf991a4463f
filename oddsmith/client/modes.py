"""How one method serves both `Client` and `AsyncClient`.

All logic is written once, as coroutines that wait only through `drivers` and `background`. For
`AsyncClient` those suspend, as usual. For `Client` they block instead, so a coroutine runs to its
end in one step, on the caller's thread and with no event loop.

A method marked `@call` or `@listing` takes its form, for type checkers too, from whether its
object is `Blocking` or `Awaiting`.
"""

from collections import deque
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Sequence
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, overload

P = ParamSpec("P")
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

Work = Coroutine[Any, Any, T]


class Blocking:
    """Its calls return their result, and its listings are iterators."""


class Awaiting:
    """Its calls are awaited, and its listings are asynchronous iterators."""


class Pages(Protocol[T_co]):
    async def next_page(self) -> Sequence[T_co]:
        """More items, or none at the end. If it fails, it can be called again."""


def finish(work: Work[T]) -> T:
    """The result of a coroutine that never suspends."""
    try:
        work.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    work.close()
    raise AssertionError("a blocking call waited for an event loop")


class _Method:
    def __init__(self, blocking: Callable[..., object], awaiting: Callable[..., object]) -> None:
        self._blocking, self._awaiting = blocking, awaiting

    def _bind(self, instance: object, owner: type) -> Any:
        function = self._blocking if issubclass(owner, Blocking) else self._awaiting
        return function.__get__(instance, owner)


class call(_Method, Generic[P, T]):
    """Marks a coroutine method, which a `Blocking` object runs to its end."""

    def __init__(self, method: Callable[Concatenate[Any, P], Work[T]]) -> None:
        @wraps(method)
        def blocking(*args: Any, **options: Any) -> T:
            return finish(method(*args, **options))

        super().__init__(blocking, method)

    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, instance: Awaiting, owner: type) -> Callable[P, Work[T]]: ...
    @overload
    def __get__(self, instance: None, owner: type[Blocking]) -> Callable[..., T]: ...
    @overload
    def __get__(self, instance: None, owner: type[Awaiting]) -> Callable[..., Work[T]]: ...
    def __get__(self, instance: object, owner: type) -> Any:
        return self._bind(instance, owner)


class listing(_Method, Generic[P, T]):
    """Marks a method that gives `Pages`. Its caller gets their items, fetched as they are read."""

    def __init__(self, method: Callable[Concatenate[Any, P], Pages[T]]) -> None:
        @wraps(method)
        def blocking(*args: Any, **options: Any) -> Iterator[T]:
            return _items(method(*args, **options))

        @wraps(method)
        def awaiting(*args: Any, **options: Any) -> AsyncIterator[T]:
            return _AsyncItems(method(*args, **options))

        super().__init__(blocking, awaiting)

    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[P, Iterator[T]]: ...
    @overload
    def __get__(self, instance: Awaiting, owner: type) -> Callable[P, AsyncIterator[T]]: ...
    @overload
    def __get__(self, instance: None, owner: type[Blocking]) -> Callable[..., Iterator[T]]: ...
    @overload
    def __get__(self, instance: None, owner: type[Awaiting]) -> Callable[..., AsyncIterator[T]]: ...
    def __get__(self, instance: object, owner: type) -> Any:
        return self._bind(instance, owner)


def _items(pages: Pages[T]) -> Iterator[T]:
    while page := finish(pages.next_page()):
        yield from page


class _AsyncItems(AsyncIterator[T]):
    """Not a generator, which a cancelled wait would end as if the list had no more."""

    def __init__(self, pages: Pages[T]) -> None:
        self._pages = pages
        self._unread: deque[T] = deque()

    async def __anext__(self) -> T:
        if not self._unread:
            self._unread.extend(await self._pages.next_page())
        if not self._unread:
            raise StopAsyncIteration
        return self._unread.popleft()
