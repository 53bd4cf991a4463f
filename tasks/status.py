"""The exchange's health, as any process can read it from Redis."""

import logging
import time
from contextlib import suppress
from itertools import accumulate
from typing import Literal

from redis import RedisError
from sqlalchemy.exc import DBAPIError

from engine.commands import Tick
from engine.errors import Refusal
from engine.replies import Payload
from persistence import dead_letters, inbox, lease
from persistence.clock import now_ms
from persistence.counters import RECENT_S
from persistence.store import STORE_ERRORS, Store
from tasks import measures
from tasks.celery_app import MATCHING_QUEUE, PERSISTENCE_QUEUE
from tasks.sender import MAX_QUEUED_MESSAGES, Sender

Part = Literal["matcher", "persistence"]

PROBLEM_TTL_S = 15
PROBLEM_LOG_INTERVAL_S = 10
STALLED_S = 10
# A backlog is worth a warning at this share of the size at which orders are refused.
WARNING_SHARE = 0.25

log = logging.getLogger(__name__)
_logged_at: dict[Part, float] = {}


class Backlog(Payload):
    queues: dict[str, int]
    persistence_lag: int  # Journal entries not yet in SQL.
    unsaved_rows: int
    dead_letters: int
    warnings: list[str]


class Status(Backlog):
    healthy: bool
    leader: str | None
    problems: list[str]
    orders_per_second: float
    commands_per_second: float
    # From a sender to the commit; the bound of the bucket that holds the percentile.
    latency_median_ms: int | None
    latency_p99_ms: int | None
    failovers: int
    flower_url: str | None


def backlog(store: Store) -> Backlog:
    position, settings = store.journal.position(), store.settings
    names = (MATCHING_QUEUE, PERSISTENCE_QUEUE, inbox.KEY)
    pipeline = store.redis.pipeline(transaction=False)
    for name in names:
        pipeline.llen(name)
    *lengths, letters = pipeline.hlen(dead_letters.KEY).execute()
    queues = dict(zip(names, lengths, strict=True))

    warnings = []
    if position.unsaved_rows >= settings.max_journal_rows * WARNING_SHARE:
        warnings.append(
            f"Backlog: the database is {position.unsaved_rows} rows behind; "
            f"new orders are refused at {settings.max_journal_rows}"
        )
    if queues[inbox.KEY] >= settings.max_inbox_orders * WARNING_SHARE:
        warnings.append(
            f"Backlog: {queues[inbox.KEY]} orders wait in the inbox, "
            f"which holds {settings.max_inbox_orders}"
        )
    if queues[MATCHING_QUEUE] >= MAX_QUEUED_MESSAGES * WARNING_SHARE:
        warnings.append(f"Backlog: {queues[MATCHING_QUEUE]} messages wait for the matcher")
    if letters:
        warnings.append(f"Dead letters: {letters}; see `oddsmith dead-letters`")
    return Backlog(queues, position.lag, position.unsaved_rows, letters, warnings)


def read(store: Store, sender: Sender) -> Status:
    problems = _problems(store, sender)
    behind, leader, recent = backlog(store), lease.holder(store.redis), store.counters.recent()
    commands = list(measures.labelled(recent, "command"))
    orders = sum(count for labels, count in commands if labels == ["CREATE_ORDER", "OK"])
    latencies = measures.latency_buckets(recent)
    return Status(
        **{name: getattr(behind, name) for name in Backlog.__struct_fields__},
        healthy=not problems,
        leader=leader,
        problems=problems,
        orders_per_second=orders / RECENT_S,
        commands_per_second=sum(count for _, count in commands) / RECENT_S,
        latency_median_ms=_percentile(latencies, 0.5),
        latency_p99_ms=_percentile(latencies, 0.99),
        failovers=max(store.counters.totals()[measures.TAKEOVERS] - 1, 0),
        flower_url=store.settings.flower_url or None,
    )


def problem(store: Store, part: Part) -> str | None:
    text: bytes | None = store.redis.get(f"problem:{part}")
    return text.decode() if text else None


def report_problem(store: Store, part: Part, error: Exception) -> None:
    """Say in the log, now and then, and in the status why a part cannot do its work."""
    cause = error.orig if isinstance(error, DBAPIError) else error
    job = "The matcher cannot trade" if part == "matcher" else "SQL cannot be written"
    text = f"{job}: {' '.join(str(cause).split())}"
    if time.monotonic() - _logged_at.get(part, -PROBLEM_LOG_INTERVAL_S) >= PROBLEM_LOG_INTERVAL_S:
        _logged_at[part] = time.monotonic()
        log.error(text, exc_info=not isinstance(error, STORE_ERRORS))
    with suppress(RedisError):
        store.redis.set(f"problem:{part}", text, ex=PROBLEM_TTL_S)


def clear_problem(store: Store, part: Part) -> None:
    _logged_at.pop(part, None)
    with suppress(RedisError):
        store.redis.delete(f"problem:{part}")


def _problems(store: Store, sender: Sender) -> list[str]:
    found = []
    try:
        sender.ask(Tick())
    except Refusal as refusal:
        cause = refusal.message.partition(";")[0].partition(":")[0]
        found.append(problem(store, "matcher") or f"No command gets through: {cause}")
    behind_s = (now_ms() - (store.journal.oldest_time_ms() or now_ms())) // 1000
    if cause_of_lag := problem(store, "persistence"):
        found.append(cause_of_lag)
    elif behind_s >= STALLED_S:
        found.append(f"SQL is {behind_s} s behind; is a persistence worker running?")
    return found


def _percentile(buckets: list[int], share: float) -> int | None:
    if not any(buckets):
        return None
    bounds = zip(measures.LATENCY_BOUNDS_MS, accumulate(buckets), strict=False)
    wanted = share * sum(buckets)
    return next((ms for ms, count in bounds if count >= wanted), measures.LATENCY_BOUNDS_MS[-1])
