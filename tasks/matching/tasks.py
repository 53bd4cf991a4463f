"""The tasks of the matching queue: one for each message, one for a mix of them, and a tick."""

from collections import Counter
from contextlib import suppress
from typing import Any

import msgspec
from celery import Celery, Task

from engine.errors import Refusal
from engine.public import replies
from engine.rules.timers import Tick
from persistence.accounts.cache import User
from persistence.store import Store
from tasks.matching.election import Leader, NotLeading
from tasks.matching.errands import Errands
from tasks.messages.admission import Caller, admit, authorize
from tasks.messages.catalog import MESSAGES
from tasks.monitoring import measures
from tasks.transport.envelope import MIXED_TASK, Envelope

# Whoever can write to the broker can do anything, so is an operator.
OUTSIDE_CALLER = Caller("(celery)", None, is_operator=True)
USER_LOOKUP_S = 0.5


class MatchingTasks:
    def __init__(self, store: Store, leader: Leader) -> None:
        self._store = store
        self._leader = leader
        self._errands = Errands("the user cannot be looked up")

    def register(self, app: Celery) -> None:
        def run(task: Task, *args: Any, **kwargs: Any) -> Any:
            if args and isinstance(args[0], Envelope):
                return self._run_envelope(args[0])
            return self._run_outside_task(task, args, kwargs)

        def tick(envelope: object = None) -> None:
            if isinstance(envelope, Envelope):
                self._run_envelope(envelope)
                return
            with suppress(NotLeading), self._leader.working() as matcher:
                matcher.tick()

        options = {"typing": False, "shared": False}
        app.task(tick, name=Tick.name(), send_events=False, ignore_result=True, **options)
        for name in (*MESSAGES, MIXED_TASK):
            app.task(run, name=name, bind=True, **options)

    def _run_envelope(self, envelope: Envelope) -> str:
        """Returns a summary for Flower; the replies themselves went out in the commit."""
        try:
            with self._leader.working() as matcher:
                answers = matcher.run_envelope(envelope)
        except NotLeading:
            return "not answered: this matcher does not lead"
        counts = Counter(answer.type for answer in answers)
        if commands := len(answers) - counts[Tick.reply_type]:
            latency_ms = self._store.clock.now_ms() - envelope.sent_ms
            self._store.counters.add(measures.of_latency(latency_ms, commands))
        return ", ".join(f"{count} {name}" for name, count in counts.items()) or "dropped: a repeat"

    def _run_outside_task(self, task: Task, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Its `data` may come as one argument or as keywords."""
        try:
            if len(args) + bool(kwargs) > 1:
                raise Refusal("INVALID", "send the message's data as the task's one argument")
            data = args[0] if args else kwargs.get("data", kwargs)
            message = authorize(OUTSIDE_CALLER, task.name, members_only=False)
            admitted = admit(OUTSIDE_CALLER, message, data, self._find_user)
            with self._leader.working() as matcher:
                return matcher.run_task(task.request.id, admitted)
        except NotLeading:
            refusal = Refusal(
                "OUTCOME_UNKNOWN", "the matcher lost its lease; retry with the same id"
            )
        except Refusal as error:
            refusal = error
        return msgspec.to_builtins(replies.error(refusal))

    def _find_user(self, user_id: str) -> User | None:
        return self._errands.run(lambda: self._store.directory.user(user_id), USER_LOOKUP_S)
