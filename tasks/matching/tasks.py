"""The tasks of the matching queue: one function under the name of each message."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import msgspec
from celery import Task

from engine.commands import Tick
from engine.errors import Refusal
from engine.exchange import RULES
from engine.public import replies
from persistence.accounts.cache import User
from persistence.store import STORE_ERRORS, store_from_environment
from tasks.celery_app import app
from tasks.matching.bootstep import leader
from tasks.matching.election import NotLeading
from tasks.messages.admission import MESSAGES, Caller, admit
from tasks.monitoring import measures
from tasks.transport.envelope import MIXED_TASK, Envelope

# Whoever can write to the broker can do anything, so is an operator.
OUTSIDE_CALLER = Caller("(celery)", None, is_operator=True)
USER_LOOKUP_S = 0.5

_lookup_thread = ThreadPoolExecutor(1)


def run(task: Task, *args: Any, **kwargs: Any) -> Any:
    """Takes a sender's envelope, or an outside caller's `data`: as one argument or as keywords."""
    if args and isinstance(args[0], Envelope):
        return _run_envelope(args[0])
    try:
        if len(args) + bool(kwargs) > 1:
            raise Refusal("INVALID", "send the message's data as the task's one argument")
        data = args[0] if args else kwargs.get("data", kwargs)
        request = admit(OUTSIDE_CALLER, task.name, data, _find_user)
        with leader().working() as matcher:
            return matcher.run_task(task.request.id, request)
    except NotLeading:
        refusal = Refusal("OUTCOME_UNKNOWN", "the matcher lost its lease; retry with the same id")
    except Refusal as error:
        refusal = error
    return msgspec.to_builtins(replies.error(refusal))


@app.task(name=Tick.name(), send_events=False, ignore_result=True, typing=False)
def tick(envelope: object = None) -> None:
    if isinstance(envelope, Envelope):
        _run_envelope(envelope)
        return
    with suppress(NotLeading), leader().working() as matcher:
        matcher.tick()


def _run_envelope(envelope: Envelope) -> str:
    """Returns a summary for Flower; the replies themselves went out in the commit."""
    try:
        with leader().working() as matcher:
            answers = matcher.run_envelope(envelope)
    except NotLeading:
        return "not answered: this matcher does not lead"
    counts = Counter(answer.type for answer in answers)
    if commands := len(answers) - counts["TICKED"]:
        store = store_from_environment()
        store.counters.add(measures.of_latency(store.clock.now_ms() - envelope.sent_ms, commands))
    return ", ".join(f"{count} {name}" for name, count in counts.items()) or "dropped: a repeat"


def _find_user(user_id: str) -> User | None:
    """In another thread, so that a database that hangs cannot stall matching for long."""
    lookup = _lookup_thread.submit(store_from_environment().directory.user, user_id)
    try:
        return lookup.result(USER_LOOKUP_S)
    except (TimeoutError, *STORE_ERRORS):
        lookup.cancel()
        raise Refusal("UNAVAILABLE", "the user cannot be looked up; nothing was done") from None


for _name in {*MESSAGES, MIXED_TASK, *(command.name() for command in RULES)} - {Tick.name()}:
    app.task(run, name=_name, bind=True, typing=False, shared=False)
