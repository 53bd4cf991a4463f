"""A connection's commands: they go to the matcher in the order sent, many at a time."""

import asyncio
from itertools import repeat
from math import inf

from app.access import Desk
from app.limits import MAX_BATCH
from app.stream.outlet import Outlet, frame, to_json
from engine.errors import Refusal
from tasks.monitoring import measures
from tasks.transport import envelope
from tasks.transport.envelope import Admitted, RawReply
from tasks.transport.sender import Answers

MAX_UNANSWERED = 2000

# A message's id, and its command or why it has none.
_Item = tuple[object, Admitted | Refusal]


class Pipeline:
    def __init__(self, desk: Desk, outlet: Outlet) -> None:
        self._sender = desk.sender
        self._counters = desk.store.counters
        self._outlet = outlet
        self._loop = asyncio.get_running_loop()
        self._items: list[_Item] = []
        self._arrived_at = inf  # Of the oldest item.
        self._unanswered = 0
        self._answered = asyncio.Event()

    async def add(
        self, message_id: object, admitted: Admitted | Refusal, arrived_at: float = inf
    ) -> None:
        """Waits only if too many are unanswered, which stops the reading of more."""
        if not self._items:
            self._loop.call_soon(self.flush)
        self._items.append((message_id, admitted))
        self._arrived_at = min(self._arrived_at, arrived_at)
        self._unanswered += 1
        if len(self._items) >= MAX_BATCH:
            self.flush()
            await asyncio.sleep(0)  # Other connections get their turn.
        while self._unanswered >= MAX_UNANSWERED:
            self._answered.clear()
            await self._answered.wait()

    def flush(self) -> None:
        items, arrived_at = self._items, self._arrived_at
        self._items, self._arrived_at = [], inf
        commands = [admitted for _, admitted in items if not isinstance(admitted, Refusal)]
        if not commands:
            self._answer(items, [])
            return
        try:
            self._sender.submit(
                commands,
                lambda outcome: self._loop.call_soon_threadsafe(self._answer, items, outcome),
                arrived_at,
            )
        except Refusal as refusal:
            self._answer(items, refusal)

    def _answer(self, items: list[_Item], outcome: Answers) -> None:
        replies = (
            repeat(envelope.refused(outcome)) if isinstance(outcome, Refusal) else iter(outcome)
        )
        if isinstance(outcome, Refusal):
            sent = sum(not isinstance(admitted, Refusal) for _, admitted in items)
            self._counters.add(measures.of_error("websocket", outcome.code, sent))
        frames = []
        for message_id, admitted in items:
            reply: RawReply = (
                envelope.refused(admitted) if isinstance(admitted, Refusal) else next(replies)
            )
            frames.append(
                frame(to_json({"id": message_id, "type": reply.type, "payload": reply.payload}))
            )
        if frames:
            self._outlet.write(b"".join(frames))
        self._unanswered -= len(items)
        self._answered.set()
