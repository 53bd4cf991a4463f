"""The exchange's health, as any process can read it from Redis."""

from itertools import accumulate

from engine.errors import Refusal
from engine.public.replies import Payload
from engine.rules.timers import Tick
from persistence.redis import dead_letters, inbox, lease
from persistence.redis.counters import RECENT_S
from persistence.redis.problems import Problem, cause_of
from persistence.store import STORE_ERRORS, Store
from tasks.monitoring import measures, roll
from tasks.monitoring.processes import Census, Process, Restart
from tasks.transport.broker import MATCHING_QUEUE, PERSISTENCE_QUEUE
from tasks.transport.sender import MAX_QUEUED_ENVELOPES, Sender

STALLED_S = 10
MANY_ROWS = 200_000  # Saving so many can take longer than that.
# A backlog is worth a warning at this share of the size at which orders are refused.
WARNING_SHARE = 0.25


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
    processes: list[Process]
    restarts: list[Restart]  # And failovers, in the last day, newest first.


def backlog(store: Store) -> Backlog:
    progress, settings = store.journal.progress(), store.settings
    names = (MATCHING_QUEUE, PERSISTENCE_QUEUE, inbox.KEY)
    pipeline = store.redis.pipeline(transaction=False)
    for name in names:
        pipeline.llen(name)
    *lengths, letters = pipeline.hlen(dead_letters.KEY).execute()
    queues = dict(zip(names, lengths, strict=True))

    warnings = []
    if progress.unsaved_rows >= settings.max_journal_rows * WARNING_SHARE:
        warnings.append(
            f"Backlog: the database is {progress.unsaved_rows} rows behind; "
            f"new orders are refused at {settings.max_journal_rows}"
        )
    if queues[inbox.KEY] >= settings.max_inbox_orders * WARNING_SHARE:
        warnings.append(
            f"Backlog: {queues[inbox.KEY]} orders wait in the inbox, "
            f"which holds {settings.max_inbox_orders}"
        )
    if queues[MATCHING_QUEUE] >= MAX_QUEUED_ENVELOPES * WARNING_SHARE:
        warnings.append(f"Backlog: {queues[MATCHING_QUEUE]} tasks wait for the matcher")
    if letters:
        warnings.append(f"Dead letters: {letters}; see `oddsmith dead-letters`")
        warnings += [
            f"Market {market} is set aside: its timers made the engine fail"
            for market in sorted(dead_letters.markets_set_aside(store.redis))
        ]
    return Backlog(queues, progress.lag, progress.unsaved_rows, letters, warnings)


def read(store: Store, sender: Sender) -> Status:
    obstacle = _obstacle(sender)
    reported = store.problems.current()
    problems, warnings = _problems(store, obstacle, reported)
    census = Census(roll.read(store.redis), _named_by_watchdog(reported))
    problems += census.problems
    behind, leader, recent = backlog(store), lease.holder(store.redis), store.counters.recent()
    behind.warnings += dict.fromkeys(warnings + census.warnings)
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
        processes=census.processes,
        restarts=census.restarts,
    )


def report_failure(store: Store, source: str, job: str, error: Exception) -> None:
    """Say in the log and in the status why a job cannot be done."""
    unexpected = None if isinstance(error, STORE_ERRORS) else error
    store.problems.report_and_log(source, f"{job}: {cause_of(error)}", unexpected)


def _obstacle(sender: Sender) -> str | None:
    try:
        sender.ask(Tick())
    except Refusal as refusal:
        return refusal.message.partition(";")[0].partition(":")[0]
    return None


def _named_by_watchdog(reported: dict[str, Problem]) -> set[str]:
    """The kinds of process that `up` says do not answer, under sources like "process web.2"."""
    return {
        source.removeprefix("process ").partition(".")[0]
        for source, problem in reported.items()
        if source.startswith("process ") and not problem.is_warning
    }


def _problems(
    store: Store, obstacle: str | None, reported: dict[str, Problem]
) -> tuple[list[str], list[str]]:
    """What makes the exchange unhealthy, and what is only worth a warning."""
    reported = dict(reported)
    matcher = reported.pop("matcher", None)
    found = [problem.text for problem in reported.values() if not problem.is_warning]
    if obstacle and (matcher or "stores" not in reported):
        found.insert(0, matcher.text if matcher else f"No command gets through: {obstacle}")
    now_ms = store.clock.now_ms()
    behind_s = (now_ms - (store.journal.oldest_time_ms() or now_ms)) // 1000
    if behind_s >= STALLED_S and not any(source.startswith("persistence") for source in reported):
        rows = store.journal.progress().unsaved_rows
        doubt = (
            "if persistence runs, let it finish" if rows > MANY_ROWS else "is persistence running?"
        )
        found.append(f"SQL is {behind_s} s and {rows} rows behind; {doubt}")
    warnings = [problem.text for problem in reported.values() if problem.is_warning]
    return list(dict.fromkeys(found)), warnings


def _percentile(buckets: list[int], share: float) -> int | None:
    if not any(buckets):
        return None
    bounds = zip(measures.LATENCY_BOUNDS_MS, accumulate(buckets), strict=False)
    wanted = share * sum(buckets)
    return next((ms for ms, count in bounds if count >= wanted), measures.LATENCY_BOUNDS_MS[-1])
