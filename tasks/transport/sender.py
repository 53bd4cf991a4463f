"""Sends commands to the matcher and hands back the replies.

An envelope costs as much as dozens of orders, so whatever is waiting when the sender is
free goes out as one envelope. There is no timer: a lone command leaves at once.
"""

import asyncio
import logging
import secrets
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import NamedTuple

from kombu.exceptions import KombuError
from redis import RedisError

from engine.commands import Command
from engine.errors import Refusal
from engine.rules.timers import Tick
from persistence.redis import lease
from persistence.store import Store
from tasks.messages.catalog import MESSAGES
from tasks.transport import envelope
from tasks.transport.broker import MATCHING_QUEUE, app_on
from tasks.transport.envelope import Admitted, Envelope, RawReply

MAX_ENVELOPE_COMMANDS = 1000
MAX_WAITING_COMMANDS = 20_000  # Cancels may fill twice as much.
MAX_QUEUED_ENVELOPES = 200
# The matcher refuses an envelope after its deadline, and its callers wait a second longer, so
# that clocks a little apart cannot let it start once they have been told OUTCOME_UNKNOWN.
DEADLINE_MS = 4000
TIMEOUT_S = 5
# An envelope has the earliest of its commands' deadlines, so these must not be further apart.
SPREAD_S = 0.5
# How long the sender waits for a reply before it sends the next envelope all the same.
PATIENCE_S = 0.05
# After this long with no reply, the sender looks for a leading matcher before it sends.
TRUST_S = 0.1

log = logging.getLogger(__name__)

# The replies to a submission, or why none of its commands has one.
Answers = list[RawReply] | Refusal


class _Submission(NamedTuple):
    commands: list[Admitted]
    on_answers: Callable[[Answers], object]
    arrived_at: float


class Sender:
    """Owns a process's line to the matcher: the commands that wait, and the envelopes in flight.

    Every submission is answered once: with replies, with "nothing was done", or with "unknown".
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._celery = app_on(store.settings.redis_url)
        self._producer = self._celery.amqp.Producer(self._celery.connection_for_write())
        self._id = secrets.token_hex(8)
        self._number = 0
        self._lock = threading.Lock()
        self._has_work = threading.Condition(self._lock)
        self._waiting: deque[_Submission] = deque()
        self._waiting_commands = 0
        self._unanswered: dict[int, tuple[float, list[_Submission]]] = {}  # With when to give up.
        self._answered_at = 0.0
        with suppress(RedisError):
            store.clock.share()  # Deadlines must be by the clock that the matcher has.
        threading.Thread(target=self._run, name="sender", daemon=True).start()

    def submit(
        self,
        commands: list[Admitted],
        on_answers: Callable[[Answers], object],
        arrived_at: float | None = None,
    ) -> None:
        """Queue commands that run together, in order. The sender's thread calls `on_answers`.

        Their deadline runs from `arrived_at`, by the monotonic clock, or else from now.
        """
        submission = _Submission(commands, on_answers, arrived_at or time.monotonic())
        with self._lock:
            limit = MAX_WAITING_COMMANDS
            if self._waiting_commands >= limit and _only_cancels(commands):
                limit *= 2
            if self._waiting_commands >= limit:
                raise Refusal("UNAVAILABLE", "the exchange is overloaded; try again shortly")
            if not self._waiting:
                self._has_work.notify()
            self._waiting.append(submission)
            self._waiting_commands += len(commands)

    async def deliver(
        self, commands: list[Admitted], arrived_at: float | None = None
    ) -> list[RawReply]:
        """As `send`, from an event loop."""
        loop = asyncio.get_running_loop()
        answer: asyncio.Future[Answers] = loop.create_future()
        self.submit(
            commands, lambda done: loop.call_soon_threadsafe(_settle, answer, done), arrived_at
        )
        return unwrap(await answer)

    def send(self, commands: list[Admitted]) -> list[RawReply]:
        """Submit commands and wait for their replies."""
        answer: SimpleQueue[Answers] = SimpleQueue()
        self.submit(commands, answer.put)
        return unwrap(answer.get())

    def ask(self, command: Command, operator: str | None = None) -> bytes:
        """One command's payload as JSON; its refusal is raised."""
        return bytes(self.send([(command, operator)])[0].result())

    def wake_matcher(self) -> None:
        with suppress(Refusal):  # Then other envelopes are on their way.
            self.submit([(Tick(), None)], lambda outcome: None)

    def _run(self) -> None:
        while True:
            try:
                if submissions := self._take():
                    self._publish(submissions)
                self._collect()
            except (RedisError, KombuError, OSError) as error:
                log.warning("Lost touch with Redis: %s", error)
                self._answered_at = 0.0
                time.sleep(PATIENCE_S)
            except Exception:
                log.exception("The sender failed")
            self._give_up_on_overdue()

    def _take(self) -> list[_Submission]:
        with self._has_work:
            while not self._waiting and not self._unanswered:
                self._has_work.wait()
            taken: list[_Submission] = []
            size = 0
            while self._waiting and size + len(self._waiting[0].commands) <= MAX_ENVELOPE_COMMANDS:
                if taken and abs(self._waiting[0].arrived_at - taken[0].arrived_at) > SPREAD_S:
                    break
                taken.append(self._waiting.popleft())
                size += len(taken[-1].commands)
            self._waiting_commands -= size
            return taken

    def _publish(self, submissions: list[_Submission]) -> None:
        obstacle, arrived_at = self._obstacle(), min(each.arrived_at for each in submissions)
        age_ms = int((time.monotonic() - arrived_at) * 1000)
        if obstacle := obstacle or ("it has waited too long" if age_ms >= DEADLINE_MS else None):
            _tell(submissions, Refusal("UNAVAILABLE", f"{obstacle}; nothing was done"))
            return
        self._number += 1
        # From here on the envelope may arrive even if sending it fails, so its callers must wait.
        self._unanswered[self._number] = arrived_at + TIMEOUT_S, submissions
        commands = [admitted for submission in submissions for admitted in submission.commands]
        sent_ms = self._store.clock.now_ms() - age_ms
        counts = Counter(type(command) for command, _ in commands)
        self._celery.send_task(
            _task_name([command for command in counts if not command.is_chore]),
            args=(Envelope(self._id, self._number, sent_ms, sent_ms + DEADLINE_MS, commands),),
            argsrepr=", ".join(f"{count} {command.name()}" for command, count in counts.items()),
            kwargsrepr="",
            serializer=envelope.SERIALIZER,
            ignore_result=True,
            producer=self._producer,
            declare=(),  # A Redis list needs no declaring.
        )

    def _obstacle(self) -> str | None:
        """Why an envelope is not worth sending now, if that is so."""
        if not self._unanswered and time.monotonic() - self._answered_at < TRUST_S:
            return None
        try:
            pipeline = self._store.redis.pipeline(transaction=False)
            has_leader, queued = pipeline.exists(lease.KEY).llen(MATCHING_QUEUE).execute()
        except RedisError:
            return "Redis cannot be reached"
        if not has_leader:
            return "no matcher is running"
        return "the matcher's queue is full" if queued >= MAX_QUEUED_ENVELOPES else None

    def _collect(self) -> None:
        if not self._unanswered:
            return
        found = self._store.redis.blpop(envelope.replies_key(self._id), PATIENCE_S)
        while found:
            self._answered_at = time.monotonic()
            number, replies = envelope.decode_replies(found[1])
            start = 0
            for submission in self._unanswered.pop(number, (0, []))[1]:
                end = start + len(submission.commands)
                submission.on_answers(replies[start:end])
                start = end
            if not self._unanswered:
                return
            more = self._store.redis.lpop(envelope.replies_key(self._id))
            found = more and (None, more)

    def _give_up_on_overdue(self) -> None:
        for number, (give_up_at, submissions) in list(self._unanswered.items()):
            if time.monotonic() < give_up_at:
                continue
            del self._unanswered[number]
            advice = "it may have run, but will not start later; a retry with the same id is safe"
            _tell(submissions, Refusal("OUTCOME_UNKNOWN", f"the matcher did not answer: {advice}"))


def unwrap(outcome: Answers) -> list[RawReply]:
    if isinstance(outcome, Refusal):
        raise Refusal(outcome.code, outcome.message)  # A copy, since many callers share the first.
    return outcome


def _settle(answer: "asyncio.Future[Answers]", outcome: Answers) -> None:
    if not answer.cancelled():
        answer.set_result(outcome)


def _task_name(kinds: list[type[Command]]) -> str:
    if not kinds:
        return Tick.name()
    is_one_message = len(kinds) == 1 and kinds[0].name() in MESSAGES
    return kinds[0].name() if is_one_message else envelope.MIXED_TASK


def _only_cancels(commands: list[Admitted]) -> bool:
    return all(command.is_cancel for command, _ in commands)


def _tell(submissions: list[_Submission], refusal: Refusal) -> None:
    for submission in submissions:
        submission.on_answers(refusal)
