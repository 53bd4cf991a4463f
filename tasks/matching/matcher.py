"""Runs each envelope through the engine and commits what it did. Nobody sees a result sooner."""

import gc
import logging
import time
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from engine.commands import Command
from engine.errors import Refusal
from engine.exchange import Exchange, Result
from engine.public import replies
from engine.public.replies import Reply
from engine.rules.orders import CreateOrder
from engine.rules.timers import RunTimers, Tick
from persistence.clock import TOLERANCE_MS
from persistence.operations import recovery
from persistence.redis import dead_letters, disconnects, inbox, journal, prefetch, user_views
from persistence.redis.lease import Lease
from persistence.redis.prefetch import Found, Lookups
from persistence.redis.redis_server import Write
from persistence.store import Store
from tasks.matching.recall import Recall
from tasks.monitoring import measures
from tasks.transport.envelope import Admitted, Envelope, replies_key

INBOX_ORDERS_PER_COMMIT = 1000
# A sender's number need only outlive the deadlines of its envelopes.
SENDER_MEMORY_MS = 60_000
TASK_MEMORY_MS = 3_600_000
# After a fault that no one command can be blamed for, each is checked by itself for so long.
SEEK_S = 60

log = logging.getLogger(__name__)
_to_json = msgspec.json.Encoder().encode

# Turns an envelope's replies into the writes that deliver them.
Deliver = Callable[[list[Reply]], list[Write]]


class EngineFailure(Exception):
    """An unexpected error, after which memory may be half changed."""

    def __init__(self, culprit: Command | None) -> None:
        self.culprit = culprit


class Matcher:
    """Owns the engine's memory, and keeps it equal to the journal at its head.

    Each commit is fenced by the lease. After a fault in the engine it names the command at fault,
    throws its memory away, and loads it again.
    """

    def __init__(self, store: Store, lease: Lease) -> None:
        self._store = store
        self._lease = lease
        self._lookups = Lookups(store.redis)
        self._recall = Recall(store)
        self._exchange = Exchange()
        # Memory is the state at this entry, as this token wrote it, unless it is half changed.
        self._head = 0
        self._writer: str | None = None
        self._half_changed = False
        self._seeks_culprit_until = 0.0
        self._is_seeking_culprit = False
        self._is_on_hold = False
        self._dead_letter_ids: list[bytes] = []
        self.must_reload = False  # Even if memory is current, so that SQL is checked.
        self.next_due_ms: int | None = None

    def recover(self) -> None:
        """Bring memory to the journal's head. The caller holds the lease."""
        progress = self._store.journal.progress()
        is_current = (self._head, self._writer) == (progress.head, progress.writer)
        if is_current and self._writer and not (self._half_changed or self.must_reload):
            return
        started = time.monotonic()
        self._half_changed, self._exchange = True, Exchange()
        gc.collect()  # The old books and their questions refer to each other.
        self._head, stored, ended = recovery.recover(self._store)
        self._exchange = Exchange(stored, self._store.settings.max_open_orders)
        for order in ended:
            self._exchange.state.ended.add(order)
        self._exchange.state.effort.is_limited = bool(self._store.settings.rate_limit)
        self._writer, self._half_changed = progress.writer, False
        self._dead_letter_ids, self.must_reload = [], False
        self.next_due_ms = self._exchange.next_due_ms()
        log.info(
            "Recovered %d open orders at entry %d in %.1f s",
            len(stored.orders), self._head, time.monotonic() - started,
        )  # fmt: skip

    def tick(self) -> None:
        self._run([], self._look_up([]), _to_nobody)

    def run_envelope(self, envelope: Envelope) -> list[Reply]:
        """Run a sender's envelope, unless it is a repeat, overtaken or late."""
        seen_key, key = f"sender:{envelope.sender}", replies_key(envelope.sender)
        found = self._look_up(envelope.commands, seen_key)
        if envelope.number <= int(found.seen or 0):
            return []

        def deliver(answers: list[Reply]) -> list[Write]:
            return [
                ("SET", seen_key, envelope.number, "PX", SENDER_MEMORY_MS),
                ("RPUSH", key, _to_json((envelope.number, answers))),
                ("PEXPIRE", key, SENDER_MEMORY_MS),
            ]

        return self._run(envelope.commands, found, deliver, envelope)

    def run_task(self, task_id: str, admitted: Admitted) -> Any:
        """Run an outside caller's command. If its task arrives twice, both get the first reply."""
        seen_key = f"task:{task_id}"
        found = self._look_up([admitted], seen_key)

        def remember(answers: list[Reply]) -> list[Write]:
            return [("SET", seen_key, _to_json(answers[0]), "PX", TASK_MEMORY_MS)]

        deliver = remember if admitted[0].writes else _to_nobody
        return msgspec.json.decode(found.seen or _to_json(self._run([admitted], found, deliver)[0]))

    def _run(
        self,
        commands: list[Admitted],
        found: Found,
        deliver: Deliver,
        envelope: Envelope | None = None,
    ) -> list[Reply]:
        self._is_seeking_culprit = time.monotonic() < self._seeks_culprit_until
        try:
            self._check_clock()
            self._begin(found)
            if found.inbox_length and not self._is_on_hold:
                self._run_inbox(found.inbox_length)
                self._begin(found := self._look_up(commands))
            if cause := envelope and _untimely(envelope, self._store.clock.now_ms()):
                answers = _all_unavailable(commands, cause)
            else:
                answers = self._apply(commands, found)
            self._commit(commands, answers, deliver, [])
        except EngineFailure as failure:
            answers = _all_unavailable(commands, "the matcher hit an error and is recovering")
            self._survive(failure, deliver(answers))
        self._store.counters.add(measures.of_commands(commands, answers))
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

    def _look_up(self, commands: Sequence[Admitted], seen_key: str = "") -> Found:
        if self._half_changed:
            raise RuntimeError("the matcher has not recovered")
        keys = [key for command, _ in commands if (key := command.receipt_key())]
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
        commands: list[Admitted] = []
        writes: list[Write] = []
        while (command := self._exchange.due_timers()) or lapsed:
            if command:
                commands.append((command, None))
            else:
                writes.append(disconnects.removal([watch := lapsed.pop()]))
                commands.append((disconnects.cancel_of(watch.decode()), None))
            self._apply(commands[-1:], found)
            if self._is_seeking_culprit or not (lapsed or self._exchange.due_timers()):
                self._commit(commands, [], _to_nobody, writes)
                commands, writes = [], []

    def _apply(
        self, commands: Sequence[Admitted], found: Found, from_inbox: bool = False
    ) -> list[Reply]:
        self._half_changed = True
        is_full = not from_inbox and found.unsaved_rows >= self._store.settings.max_journal_rows
        is_held = self._is_on_hold
        must_screen = is_full or is_held or found.dead_letter_ids
        answers = []
        for command, operator in commands:
            try:
                answer = _screen(command, found, is_full, is_held) if must_screen else None
                if command.is_correction and not answer:
                    self._recall.holders(self._exchange, command, self._head)
                answer = answer or self._exchange.apply(command, operator)
                if answer.type == "ERROR":
                    if from_inbox and isinstance(command, CreateOrder):
                        self._exchange.reject(command, answer.payload)
                    elif self._recall.ended_order(self._exchange, command, answer):
                        answer = self._exchange.apply(command, operator)
                if self._is_seeking_culprit:
                    self._exchange.check()
            except Exception as error:
                raise EngineFailure(command) from error
            answers.append(answer)
        return answers

    def _commit(
        self,
        commands: Sequence[Admitted],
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
            is_alone = len(commands) == 1 and commands[0][0].writes
            raise EngineFailure(commands[0][0] if is_alone else None) from error
        # Set first: if the connection breaks, `recover` can tell whether the entry got there.
        if entry:
            self._head, self._writer = head + 1, token
        self._half_changed = False
        rows = self._exchange.state.totals.rows
        self._store.journal.commit(token, head, writes, entry, rows)
        self.next_due_ms = None if self._is_on_hold else self._exchange.next_due_ms()

    def _survive(self, failure: EngineFailure, writes: list[Write]) -> None:
        log.error("The engine failed on %r", failure.culprit, exc_info=failure.__cause__)
        self._seeks_culprit_until = 0 if failure.culprit else time.monotonic() + SEEK_S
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
    # By a sender's clock that is ahead, the envelope could start after its caller has given up.
    if envelope.sent_ms > now_ms + TOLERANCE_MS:
        return "this process's clock is ahead of the matcher's"
    return None


def _screen(command: Command, found: Found, journal_is_full: bool, is_held: bool) -> Reply | None:
    if isinstance(command, RunTimers):
        return None  # Refused, it would stay due for ever. Its market is set aside instead.
    # A cancel is safe at any time, unless it would overtake an order in the inbox.
    is_safe = command.is_cancel and not found.inbox_length
    if is_held and (command.writes or isinstance(command, Tick)) and not is_safe:
        return _unavailable("trading is on hold, because the exchange's clock has jumped")
    if journal_is_full and command.adds_orders:
        if command.receipt_key() not in found.receipts:
            return _unavailable("the database is too far behind to take new orders")
    elif (letter := dead_letters.id_of(command)).encode() in found.dead_letter_ids:
        return _unavailable(f"this command is dead letter {letter}, until an operator clears it")
    return None


def _unavailable(cause: str) -> Reply:
    return replies.error(Refusal("UNAVAILABLE", f"{cause}; nothing was done"))


def _all_unavailable(commands: list[Admitted], cause: str) -> list[Reply]:
    return [_unavailable(cause)] * len(commands)
