"""Runs each message through the engine and commits what it did. Nobody sees a result sooner."""

import logging
import time
from collections.abc import Callable, Sequence
from math import inf
from typing import Any

import msgspec

from engine import receipts, replies
from engine.commands import AmendOrder, CancelAll, Command, CreateOrder
from engine.errors import Refusal
from engine.exchange import Exchange, Result
from engine.replies import Reply
from persistence import dead_letters, inbox, journal, lookups, recovery, views, watches
from persistence.clock import now_ms
from persistence.lease import Lease
from persistence.lookups import Found, Lookups
from persistence.redis_server import Write
from persistence.store import Store
from tasks import measures
from tasks.envelope import Envelope, Request, replies_key

INBOX_ORDERS_PER_COMMIT = 1000
# A sender's number need only outlive the deadlines of its messages.
SENDER_MEMORY_MS = 60_000
TASK_MEMORY_MS = 3_600_000

log = logging.getLogger(__name__)
_to_json = msgspec.json.Encoder().encode

# Turns a message's replies into the writes that deliver them.
Deliver = Callable[[list[Reply]], list[Write]]


class EngineFailure(Exception):
    """An unexpected error, after which memory may be half changed."""

    def __init__(self, culprit: Command | None) -> None:
        self.culprit = culprit


class Matcher:
    def __init__(self, store: Store, lease: Lease) -> None:
        self._store = store
        self._lease = lease
        self._lookups = Lookups(store.redis)
        self._exchange = Exchange()
        # Memory is the state at this entry, as this token wrote it, unless it is half changed.
        self._head = 0
        self._writer: str | None = None
        self._half_changed = False
        self._is_seeking_culprit = False
        self.next_due_ms: int | None = None

    def recover(self, afresh: bool = False) -> None:
        """Bring memory to the journal's head. The caller holds the lease."""
        position = self._store.journal.position()
        is_current = (self._head, self._writer) == (position.head, position.writer)
        if is_current and self._writer and not (self._half_changed or afresh):
            return
        started = time.monotonic()
        self._half_changed, self._exchange = True, Exchange()
        self._head, stored = recovery.recover(self._store)
        self._exchange = Exchange(stored, self._store.settings.max_open_orders)
        self._exchange.state.effort.is_limited = bool(self._store.settings.rate_limit)
        self._writer, self._half_changed = position.writer, False
        self.next_due_ms = self._exchange.next_due_ms()
        log.info(
            "Recovered %d open orders at entry %d in %.1f s",
            len(stored.orders), self._head, time.monotonic() - started,
        )  # fmt: skip

    def tick(self) -> None:
        self._run([], self._look_up([]), _to_nobody)

    def run_envelope(self, envelope: Envelope) -> list[Reply]:
        """Run a sender's message, unless it is a repeat, overtaken or late."""
        seen_key, key = f"sender:{envelope.sender}", replies_key(envelope.sender)
        found = self._look_up(envelope.requests, seen_key)
        if envelope.number <= int(found.seen or 0):
            return []

        def deliver(answers: list[Reply]) -> list[Write]:
            return [
                ("SET", seen_key, envelope.number, "PX", SENDER_MEMORY_MS),
                ("RPUSH", key, _to_json((envelope.number, answers))),
                ("PEXPIRE", key, SENDER_MEMORY_MS),
            ]

        return self._run(envelope.requests, found, deliver, envelope.deadline_ms)

    def run_task(self, task_id: str, request: Request) -> Any:
        """Run an outside caller's command. If its task arrives twice, both get the first reply."""
        seen_key = f"task:{task_id}"
        found = self._look_up([request], seen_key)

        def remember(answers: list[Reply]) -> list[Write]:
            return [("SET", seen_key, _to_json(answers[0]), "PX", TASK_MEMORY_MS)]

        deliver = remember if request[0].writes else _to_nobody
        return msgspec.json.decode(found.seen or _to_json(self._run([request], found, deliver)[0]))

    def _run(
        self, requests: list[Request], found: Found, deliver: Deliver, deadline_ms: float = inf
    ) -> list[Reply]:
        try:
            if found.inbox_length:
                self._run_inbox(found.inbox_length)
                found = self._look_up(requests)
            writes = self._begin(found)
            if now_ms() > deadline_ms:
                answers = _all_unavailable(requests, "the matcher was too busy")
            else:
                answers = self._apply(requests, found)
            self._commit(requests, answers, deliver, writes)
        except EngineFailure as failure:
            answers = _all_unavailable(requests, "the matcher hit an error and is recovering")
            self._survive(failure, deliver(answers))
        self._store.counters.add(measures.of_commands(requests, answers))
        return answers

    def _run_inbox(self, count: int) -> None:
        while count > 0:
            step = 1 if self._is_seeking_culprit else INBOX_ORDERS_PER_COMMIT
            accepted = self._store.inbox.oldest(min(count, step))
            count -= step
            found = self._look_up(accepted)
            writes = [*self._begin(found), inbox.removal(len(accepted))]
            answers = self._apply(accepted, found, from_inbox=True)
            self._commit(accepted, answers, _to_nobody, writes)
            self._store.counters.add(measures.of_commands(accepted, answers))
        self._is_seeking_culprit = False

    def _look_up(self, requests: Sequence[Request], seen_key: str = "") -> Found:
        if self._half_changed:
            raise RuntimeError("the matcher has not recovered")
        keys = [key for command, _ in requests if (key := receipts.key_of(command))]
        return self._lookups.find(seen_key, keys)

    def _begin(self, found: Found) -> list[Write]:
        """Run what is due: expiries, opening, closing, and cancels for lost connections."""
        self._half_changed = True
        try:
            self._exchange.begin(now_ms(), found.receipts)
            for watch in found.lapsed_watches:
                self._exchange.apply(CancelAll(watches.user_of(watch), reason="disconnected"))
        except Exception as error:
            raise EngineFailure(None) from error
        return [watches.removal(found.lapsed_watches)] if found.lapsed_watches else []

    def _apply(
        self, requests: Sequence[Request], found: Found, from_inbox: bool = False
    ) -> list[Reply]:
        is_full = not from_inbox and found.unsaved_rows >= self._store.settings.max_journal_rows
        must_screen = is_full or found.dead_letter_ids
        answers = []
        for command, operator in requests:
            try:
                answer = _screen(command, found, is_full) if must_screen else None
                answer = answer or self._exchange.apply(command, operator)
                if from_inbox and answer.type == "ERROR" and isinstance(command, CreateOrder):
                    self._exchange.reject(command, answer.payload)
            except Exception as error:
                raise EngineFailure(command) from error
            answers.append(answer)
        return answers

    def _commit(
        self,
        requests: Sequence[Request],
        answers: list[Reply],
        deliver: Deliver,
        writes: list[Write],
    ) -> None:
        token, head = self._lease.token, self._head
        try:
            result = self._exchange.finish()
            entry = journal.encode(result.changes) if result.changes else b""
            writes = [*_writes_for(result), *writes, *deliver(answers)]
        except Exception as error:
            is_alone = len(requests) == 1 and requests[0][0].writes
            raise EngineFailure(requests[0][0] if is_alone else None) from error
        # Set first: if the connection breaks, `recover` can tell whether the entry got there.
        if entry:
            self._head, self._writer = head + 1, token
        self._half_changed = False
        rows = self._exchange.state.totals.rows
        self._store.journal.commit(token, head, writes, entry, rows)
        self.next_due_ms = self._exchange.next_due_ms()

    def _survive(self, failure: EngineFailure, writes: list[Write]) -> None:
        log.error("The engine failed on %r", failure.culprit, exc_info=failure.__cause__)
        self._is_seeking_culprit = failure.culprit is None
        if failure.culprit:
            writes.append(dead_letters.addition(failure.culprit, failure.__cause__ or failure))
        self._store.journal.commit(self._lease.token, self._head, writes)
        self.recover()


def _to_nobody(answers: list[Reply]) -> list[Write]:
    return []


def _writes_for(result: Result) -> list[Write]:
    return [
        *lookups.receipt_writes(result.receipts),
        *views.fill_writes(result.changes.trades if result.changes else []),
        *views.active_market_writes(result.open_order_counts),
        *(
            (b"PUBLISH", stream, _to_json({"stream": stream, "data": data}))
            for stream, data in result.feed
        ),
    ]


def _screen(command: Command, found: Found, journal_is_full: bool) -> Reply | None:
    if journal_is_full and isinstance(command, CreateOrder | AmendOrder):
        if receipts.key_of(command) not in found.receipts:
            return _unavailable("the database is too far behind to take new orders")
    elif (letter := dead_letters.id_of(command)).encode() in found.dead_letter_ids:
        return _unavailable(f"this command is dead letter {letter}, until an operator clears it")
    return None


def _unavailable(cause: str) -> Reply:
    return replies.error(Refusal("UNAVAILABLE", f"{cause}; nothing was done"))


def _all_unavailable(requests: list[Request], cause: str) -> list[Reply]:
    return [_unavailable(cause)] * len(requests)
