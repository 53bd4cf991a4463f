"""Runs each message through the engine and commits what it did. Nobody sees a result sooner."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from engine import receipts
from engine.commands import AmendOrder, CancelAll, Command, CreateOrder, RunTimers, Tick
from engine.errors import Refusal
from engine.exchange import Exchange, Result
from engine.public import replies
from engine.public.replies import Reply
from persistence.clock import TOLERANCE_MS
from persistence.operations import recovery
from persistence.redis import dead_letters, disconnects, inbox, journal, prefetch, user_views
from persistence.redis.lease import Lease
from persistence.redis.prefetch import Found, Lookups
from persistence.redis.redis_server import Write
from persistence.store import Store
from tasks.messages.admission import CANCELS
from tasks.monitoring import measures
from tasks.transport.envelope import Envelope, Request, replies_key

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
        self._is_on_hold = False
        self._dead_letter_ids: list[bytes] = []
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
        self._dead_letter_ids = []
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

        return self._run(envelope.requests, found, deliver, envelope)

    def run_task(self, task_id: str, request: Request) -> Any:
        """Run an outside caller's command. If its task arrives twice, both get the first reply."""
        seen_key = f"task:{task_id}"
        found = self._look_up([request], seen_key)

        def remember(answers: list[Reply]) -> list[Write]:
            return [("SET", seen_key, _to_json(answers[0]), "PX", TASK_MEMORY_MS)]

        deliver = remember if request[0].writes else _to_nobody
        return msgspec.json.decode(found.seen or _to_json(self._run([request], found, deliver)[0]))

    def _run(
        self,
        requests: list[Request],
        found: Found,
        deliver: Deliver,
        envelope: Envelope | None = None,
    ) -> list[Reply]:
        try:
            self._check_clock()
            self._begin(found)
            if found.inbox_length and not self._is_on_hold:
                self._run_inbox(found.inbox_length)
                self._begin(found := self._look_up(requests))
            if cause := envelope and _untimely(envelope, self._store.clock.now_ms()):
                answers = _all_unavailable(requests, cause)
            else:
                answers = self._apply(requests, found)
            self._commit(requests, answers, deliver, [])
            self._is_seeking_culprit = False
        except EngineFailure as failure:
            answers = _all_unavailable(requests, "the matcher hit an error and is recovering")
            self._survive(failure, deliver(answers))
        self._store.counters.add(measures.of_commands(requests, answers))
        return answers

    def _check_clock(self) -> None:
        """Hold trading and timers while it is unclear what the time is."""
        if jump_ms := self._store.clock.jump_ms():
            self._store.problems.report_and_log(
                "matcher",
                f"Trading and timers are on hold: the clock has jumped {abs(jump_ms) // 1000} s "
                f"{'ahead' if jump_ms > 0 else 'back'}. They go on when it is put right, or once "
                f"it has stayed there for {self._store.settings.clock_hold_seconds} s.",
            )
        elif self._is_on_hold:
            log.info("The clock is steady, and trading goes on")
            self._store.problems.clear("matcher")
        self._is_on_hold = bool(jump_ms)

    def _run_inbox(self, count: int) -> None:
        while count > 0:
            step = 1 if self._is_seeking_culprit else INBOX_ORDERS_PER_COMMIT
            accepted = self._store.inbox.oldest(min(count, step))
            count -= step
            self._begin(found := self._look_up(accepted))
            answers = self._apply(accepted, found, from_inbox=True)
            self._commit(accepted, answers, _to_nobody, [inbox.removal(len(accepted))])
            self._store.counters.add(measures.of_commands(accepted, answers))

    def _look_up(self, requests: Sequence[Request], seen_key: str = "") -> Found:
        if self._half_changed:
            raise RuntimeError("the matcher has not recovered")
        keys = [key for command, _ in requests if (key := receipts.key_of(command))]
        return self._lookups.find(seen_key, keys, self._store.clock.now_ms())

    def _begin(self, found: Found) -> None:
        """Set the engine's clock, and run what is due."""
        exchange, now_ms = self._exchange, self._store.clock.now_ms()
        if found.dead_letter_ids != self._dead_letter_ids:
            exchange.state.put_aside(dead_letters.markets_set_aside(self._store.redis))
            self._dead_letter_ids = found.dead_letter_ids
        if now_ms < exchange.state.totals.time_ms - TOLERANCE_MS:
            exchange.turn_back(now_ms)
        exchange.begin(now_ms, found.receipts, run_timers=False)
        if not self._is_on_hold:
            self._run_due(found)

    def _run_due(self, found: Found) -> None:
        """Timers, and cancels for lost connections. They have commits of their own, so that a
        fault in one is not blamed on a caller's command.
        """
        lapsed = list(found.lapsed_watches)
        requests: list[Request] = []
        writes: list[Write] = []
        while (command := self._exchange.due_timers()) or lapsed:
            if command:
                requests.append((command, None))
            else:
                writes.append(disconnects.removal([watch := lapsed.pop()]))
                requests.append(
                    (CancelAll(disconnects.user_of(watch), reason="disconnected"), None)
                )
            self._apply(requests[-1:], found)
            if self._is_seeking_culprit or not (lapsed or self._exchange.due_timers()):
                self._commit(requests, [], _to_nobody, writes)
                requests, writes = [], []

    def _apply(
        self, requests: Sequence[Request], found: Found, from_inbox: bool = False
    ) -> list[Reply]:
        self._half_changed = True
        is_full = not from_inbox and found.unsaved_rows >= self._store.settings.max_journal_rows
        is_held = self._is_on_hold
        must_screen = is_full or is_held or found.dead_letter_ids
        answers = []
        for command, operator in requests:
            try:
                answer = _screen(command, found, is_full, is_held) if must_screen else None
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
        self._half_changed = True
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
        self.next_due_ms = None if self._is_on_hold else self._exchange.next_due_ms()

    def _survive(self, failure: EngineFailure, writes: list[Write]) -> None:
        log.error("The engine failed on %r", failure.culprit, exc_info=failure.__cause__)
        self._is_seeking_culprit = failure.culprit is None
        if failure.culprit:
            error, now_ms = failure.__cause__ or failure, self._store.clock.now_ms()
            writes.append(dead_letters.addition(failure.culprit, error, now_ms))
        self._store.journal.commit(self._lease.token, self._head, writes)
        self.recover()


def _to_nobody(answers: list[Reply]) -> list[Write]:
    return []


def _writes_for(result: Result) -> list[Write]:
    return [
        *prefetch.receipt_writes(result.receipts),
        *user_views.fill_writes(result.changes.trades if result.changes else []),
        *user_views.active_market_writes(result.open_order_counts),
        *(
            (b"PUBLISH", stream, _to_json({"stream": stream, "data": data}))
            for stream, data in result.feed
        ),
    ]


def _untimely(envelope: Envelope, now_ms: int) -> str | None:
    if now_ms > envelope.deadline_ms:
        return "the matcher was too busy"
    # By a sender's clock that is ahead, the message could start after its caller has given up.
    if envelope.sent_ms > now_ms + TOLERANCE_MS:
        return "this process's clock is ahead of the matcher's"
    return None


def _screen(command: Command, found: Found, journal_is_full: bool, is_held: bool) -> Reply | None:
    if isinstance(command, RunTimers):
        return None  # As a dead letter it sets its market aside, and so is never due.
    # A cancel is safe at any time, unless it would overtake an order in the inbox.
    is_safe = isinstance(command, CANCELS) and not found.inbox_length
    if is_held and (command.writes or isinstance(command, Tick)) and not is_safe:
        return _unavailable("trading is on hold, because the exchange's clock has jumped")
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
