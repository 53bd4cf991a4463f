"""What one connection may ask, and what it gets."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from marshmallow import ValidationError

from app.access import Desk
from app.stream.hub import Hub
from app.stream.outlet import Outlet
from app.stream.pipeline import Pipeline
from engine.book import PUBLIC_KINDS
from engine.errors import Refusal, invalid
from engine.public.feed import MARKETS_STREAM
from engine.rules.order_groups import GetOrderGroup
from persistence.redis import disconnects
from persistence.store import STORE_ERRORS
from tasks.messages import admission
from tasks.messages.admission import Caller
from tasks.messages.fields import Field, MarketId, Text
from tasks.messages.parsing import Schema, load, parse_json, printable
from tasks.messages.schemas import ForUser
from tasks.monitoring import measures

MAX_STREAMS = 1000
MAX_ID_LENGTH = 128


class FlagOrGroup(Field[bool | str]):
    _group = MarketId()

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> bool | str:
        try:
            return value if type(value) is bool else str(self._group.deserialize(value))
        except ValidationError:
            raise ValidationError("must be true, false, or an order group's name") from None


class Auth(ForUser):
    key = Text(500, required=True)
    cancel_on_disconnect = FlagOrGroup({})


class StreamNames(Field[list[str]]):
    """Only these forms, so that no other Redis channel can be named."""

    _market = MarketId()

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> list[str]:
        if type(value) is not list or len(value) > MAX_STREAMS:
            raise ValidationError(f"must be a list of at most {MAX_STREAMS} stream names")
        for name in value:
            kind, _at, market = name.partition("@") if type(name) is str else ("", "", "")
            is_of_market = kind in PUBLIC_KINDS and self._is_market(market)
            if not is_of_market and name not in ("user", MARKETS_STREAM):
                forms = ", ".join([*(f"{kind}@<market>" for kind in PUBLIC_KINDS), MARKETS_STREAM])
                raise ValidationError(f"holds {printable(name)}; the streams are {forms} and user")
        return list(dict.fromkeys(value))

    def _is_market(self, text: str) -> bool:
        try:
            return bool(self._market.deserialize(text))
        except ValidationError:
            return False


class Streams(Schema):
    streams = StreamNames({}, required=True)


class Session:
    def __init__(self, desk: Desk, hub: Hub, outlet: Outlet, address: str) -> None:
        self.outlet = outlet
        self.pipeline = Pipeline(desk, outlet)
        self.key: str | None = None
        self.caller: Caller | None = None
        self.user_id: str | None = None  # Whose `user` stream and orders these are.
        self.watch: str | None = None
        self._desk, self._hub, self.address = desk, hub, address
        self._methods: dict[str, Callable[[object, dict[str, Any]], Awaitable[None]]] = {
            "auth": self._auth,
            "subscribe": self._subscribe,
            "unsubscribe": self._unsubscribe,
        }

    @property
    def is_idle(self) -> bool:
        return self.key is None and not self._hub.subscriptions[self.outlet]

    async def handle(self, text: bytes) -> None:
        message_id, arrived_at = None, self._desk.arrivals.earliest()
        try:
            try:
                message = parse_json(text)
                message_id = _take_id(message)
            except Refusal:
                self._desk.charge(self.caller, self.address, (None,))
                raise
            name = message.pop("type", None) if "method" not in message else None
            self._desk.charge(self.caller, self.address, (name,))
            self._desk.lookout.require_open()
            if "method" in message:
                await self._method(message.pop("method"))(message_id, message)
            else:
                data, kind = admission.data_of(message), self._desk.authorize(self.caller, name)
                admitted = await self._desk.admit(self.caller, self.address, kind, data)
                await self.pipeline.add(message_id, admitted, arrived_at)
        except Refusal as refusal:
            await self._refuse(message_id, refusal)
        except STORE_ERRORS:
            await self._refuse(message_id, Refusal("UNAVAILABLE", "try again shortly"))

    async def _refuse(self, message_id: object, refusal: Refusal) -> None:
        self._desk.store.counters.add(measures.of_error("websocket", refusal.code))
        await self.pipeline.add(message_id, refusal)

    def _method(self, name: object) -> Callable[[object, dict[str, Any]], Awaitable[None]]:
        method = self._methods.get(name.lower()) if isinstance(name, str) else None
        if method is None:
            raise invalid("method", f"must be one of: {', '.join(self._methods)}")
        self.pipeline.flush()
        return method

    async def _auth(self, message_id: object, data: dict[str, Any]) -> None:
        fields = load(Auth, data)
        if self.caller:
            raise invalid("method", "auth has been done; open another connection for another key")
        caller = await self._desk.identify(fields["key"])
        user_id, cancels = caller.user_id, fields.get("cancel_on_disconnect", False)
        if cancels or "user_id" in fields:
            user_id = await self._desk.acting_for(caller, fields.get("user_id"))
        if cancels and user_id:
            admission.require_writer(caller)
            group = None if cancels is True else cancels
            if group:  # A misspelt name would protect nothing.
                asked = GetOrderGroup(user_id, group)
                (await self._desk.sender.deliver([(asked, None)]))[0].result()
            watch = disconnects.new_watch(user_id, group)
            store = self._desk.store
            await asyncio.to_thread(disconnects.keep, store.redis, [watch], store.clock.now_ms())
            self.watch = watch
        self.key, self.caller, self.user_id = fields["key"], caller, user_id
        payload = {"userId": user_id, "cancelOnDisconnect": cancels}
        self.outlet.send({"id": message_id, "type": "AUTHENTICATED", "payload": payload})

    async def _subscribe(self, message_id: object, data: dict[str, Any]) -> None:
        self._desk.require(self.caller, "public")
        streams = load(Streams, data)["streams"]
        names = self._topic_names(streams)
        held = {topic.name for topic in self._hub.subscriptions[self.outlet]}
        if len(held.union(names)) > MAX_STREAMS:
            raise Refusal("LIMIT_REACHED", f"a connection may have {MAX_STREAMS} streams")
        answer = {"id": message_id, "type": "SUBSCRIBED", "payload": {"streams": streams}}
        await self._hub.subscribe(self.outlet, names, answer)

    async def _unsubscribe(self, message_id: object, data: dict[str, Any]) -> None:
        streams = load(Streams, data)["streams"]
        self._hub.unsubscribe(self.outlet, self._topic_names(streams))
        self.outlet.send(
            {"id": message_id, "type": "UNSUBSCRIBED", "payload": {"streams": streams}}
        )

    def _topic_names(self, streams: list[str]) -> list[str]:
        if "user" in streams and self.caller is None:
            raise Refusal("UNAUTHENTICATED", 'the user stream needs {"method": "auth", "key": ...}')
        if "user" in streams and self.user_id is None:
            raise invalid("userId", "is required in auth, to say whose stream the operator wants")
        return [f"user@{self.user_id}" if name == "user" else name for name in streams]


def _take_id(message: object) -> str | int | None:
    if type(message) is not dict:
        raise Refusal("INVALID", "a message must be a JSON object")
    found = message.pop("id", None)
    is_text = type(found) is str and len(found) <= MAX_ID_LENGTH and found.isprintable()
    if found is None or is_text or (type(found) is int and abs(found) < 2**63):
        return found  # type: ignore[no-any-return]
    raise invalid("id", f"must be a whole number or a string of at most {MAX_ID_LENGTH} characters")
