"""How a route is declared: once, for its permission, its checks and its OpenAPI entry."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from math import inf
from typing import Any, ClassVar, NamedTuple, TypeVar

import msgspec
from flask import Request
from sqlalchemy import Connection

from app.access import Desk
from app.http.flask_on_loop import ARRIVED_AT
from app.pools import Commit
from engine.commands import Command
from engine.errors import invalid
from engine.public.replies import for_strangers
from persistence.accounts import users
from persistence.reads.paging import Window
from persistence.sql import cursors
from tasks.messages import admission
from tasks.messages.admission import Caller
from tasks.messages.catalog import MESSAGES, Access, Message
from tasks.messages.fields import Choice, Moment, Whole
from tasks.messages.parsing import Schema, load, printable
from tasks.messages.schemas import Nothing, page_size
from tasks.transport.envelope import Admitted, RawReply

T = TypeVar("T")
Handler = Callable[..., Any]

_MAY_BE_EMPTY = ("q", "cursor")


class Answer(NamedTuple):
    """A handler's result, when its status or media type is not the route's usual one."""

    body: object
    status: int
    media_type: str = "application/json"


@dataclass(slots=True)
class Call:
    desk: Desk
    request: Request
    caller_or_none: Caller | None
    address: str

    @property
    def caller(self) -> Caller:
        if self.caller_or_none is None:
            raise admission.unauthenticated()
        return self.caller_or_none

    @property
    def operator(self) -> str | None:
        """The name to put on the record, if an operator is calling."""
        caller = self.caller_or_none
        return caller.name if caller and caller.is_operator else None

    @property
    def public_url(self) -> str:
        """Where people reach the web app: as it is set, or else as this caller reached it."""
        return self.desk.settings.public_url or "://".join(origin_of(self.request))

    def shown_id(self, user_id: str) -> str:
        return user_id if self.caller_or_none else for_strangers(user_id)

    async def acting_for(self, named: str | None) -> str:
        return await self.desk.acting_for(self.caller, named)

    async def send(self, commands: list[Admitted]) -> list[RawReply]:
        return await self.desk.sender.deliver(commands, self.request.environ[ARRIVED_AT])

    async def ask(self, command: Command) -> msgspec.Raw:
        """For the route's own use. Its refusal is raised."""
        return (await self.send([(command, None)]))[0].result()

    async def read(self, query: Callable[[Connection], T]) -> T:
        store = self.desk.store

        def work() -> T:
            with store.database.reading() as connection:
                cursors.read_joined(connection, store.journal)
                return query(connection)

        return await self.desk.pools.reads.run(work)

    async def read_fresh(self, query: Callable[[Connection], T]) -> T:
        """Run a query once SQL has everything acknowledged before this request."""
        await self.desk.freshness.sql_has_caught_up()
        return await self.read(query)

    async def edit(self, operator: str | None, change: Callable[[users.Edit], T]) -> T:
        """Change what SQL alone owns in one transaction, on the record if an operator is named."""

        def work(commit: Commit) -> T:
            with users.editing(self.desk.store, operator, commit) as edit:
                return change(edit)

        return await self.desk.pools.edits.change(work)


@dataclass(frozen=True)
class Route:
    method: str
    path: str  # With OpenAPI's {placeholders}, which are fields of the schema.
    summary: str
    access: Access
    schema: type[Schema] | None  # None if the body is a list of messages.
    reply: Any
    status: int
    run: Callable[[Call, Any], Awaitable[object]]
    message: str | None = None

    @property
    def has_body(self) -> bool:
        return self.method in ("POST", "PUT", "PATCH")


def origin_of(request: Request) -> tuple[str, str]:
    """The scheme and host that the client used, as any proxy has reported them."""
    scheme, host = (
        request.headers.get(name, "").partition(",")[0].strip()
        for name in ("X-Forwarded-Proto", "X-Forwarded-Host")
    )
    # These need no trust: a caller who lies in them misleads nobody else.
    return "https" if scheme == "https" else "http", host or request.headers.get(
        "Host"
    ) or request.host


def add_fields(data: dict[str, Any], named: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """Add the fields of a path or a query."""
    for name, value in named:
        # As a script's unset variable, an empty filter would widen a cancel to every market.
        if not value and name not in _MAY_BE_EMPTY:
            raise invalid(printable(name), "is empty; give it a value, or leave it out")
        if value and data.setdefault(name, value) != value:
            raise invalid(printable(name), "is given twice, with different values")
    return data


class Paged(Schema):
    window: ClassVar = {"limit", "cursor"}  # The fields that make up its `Window`.

    limit = page_size()
    cursor = Whole(1, 2**63 - 1, about="The `next` of the page before.")


class Period(Schema):
    from_ms = Moment(data_key="from", about="The start of the period, which is part of it.")
    to_ms = Moment(data_key="to", about="Its end, which is not.")

    def check(self, fields: dict[str, Any]) -> None:
        if fields.get("from_ms", 0) > fields.get("to_ms", inf):
            raise invalid("to", "may not be before `from`")


class PagedPeriod(Paged, Period):
    window: ClassVar = set(Window._fields)

    order = Choice(("newest", "oldest"), about="Which come first; newest unless given.")


class _MaybeDuplicate(msgspec.Struct):
    duplicate: bool = False


_decode_duplicate = msgspec.json.Decoder(_MaybeDuplicate).decode


class Routes:
    def __init__(self, title: str) -> None:
        self.title = title
        self.all: list[Route] = []

    def add(
        self,
        line: str,
        access: Access,
        reply: Any,
        schema: type[Schema] | None = Nothing,
        status: int = 200,
        message: str | None = None,
    ) -> Callable[[Handler], Handler]:
        """Route "METHOD /path" to a coroutine that takes the checked fields as keywords.

        Its docstring is the route's summary. Those of a page arrive together as `window`.
        One that mostly sends a `message` names it, and is then not held back by waiting reads.
        """

        def register(handler: Handler) -> Handler:
            def run(call: Call, data: Any) -> Any:
                if schema is None:
                    return handler(call, data)
                fields = load(schema, data)
                if issubclass(schema, Paged):
                    paging = {name: fields.pop(name) for name in schema.window & fields.keys()}
                    fields["window"] = Window(**paging)
                return handler(call, **fields)

            self._add(line, handler, access, schema, reply, status, run, message)
            return handler

        return register

    def message(self, line: str, name: str, summary: str, status: int = 200) -> None:
        """Route "METHOD /path" to one message, and answer with its payload."""

        async def send(call: Call, admitted: Admitted) -> object:
            payload = (await call.send([admitted]))[0].result()
            if status == 201 and _decode_duplicate(payload).duplicate:
                return Answer(payload, 200)
            return payload

        send.__doc__, message = summary, MESSAGES[name]
        self.admitting(line, message, message.command.reply_shape(), status)(send)

    def admitting(
        self, line: str, message: Message, reply: Any, status: int
    ) -> Callable[[Handler], Handler]:
        """Route "METHOD /path" to a handler that takes a message's admitted command."""

        def register(handler: Handler) -> Handler:
            async def run(call: Call, data: Any) -> object:
                admitted = await call.desk.admit(call.caller_or_none, call.address, message, data)
                return await handler(call, admitted)

            self._add(
                line,
                handler,
                message.access,
                message.schema,
                reply,
                status,
                run,
                message.command.name(),
            )
            return handler

        return register

    def _add(self, line: str, handler: Handler, *details: Any) -> None:
        method, path = line.split()
        self.all.append(Route(method, path, " ".join((handler.__doc__ or "").split()), *details))
