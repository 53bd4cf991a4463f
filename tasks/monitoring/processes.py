"""What the roll shows: which processes are down, and what restarted or took over, and when."""

from collections.abc import Collection
from datetime import datetime
from itertools import pairwise
from typing import Literal

from engine.public.replies import Payload, moment
from tasks.monitoring.roll import Kind, Roll, Run

SILENT_MS = 8000
# While others of its kind work, a silent process is a problem for so long, and then a warning.
PROBLEM_MS = 3_600_000
WARNING_MS = 600_000  # For a restart or a failover that nobody asked for.
REMEMBERED_MS = 86_400_000
MOST_RESTARTS = 50

State = Literal["running", "silent", "stopped"]


class Process(Payload):
    process_id: str
    kind: Kind
    name: str  # Its host and the number that it has there.
    state: State
    started_at: datetime
    last_seen_at: datetime


class Restart(Payload):
    time: datetime
    type: Literal["restart", "failover"]
    kind: Kind
    name: str
    previous: str  # The process whose place it took.
    planned: bool  # That one was stopped on purpose.


class Census:
    """Owns the verdict on one reading of the roll.

    `named` are the kinds that the watchdog of `oddsmith up` is already speaking of.
    """

    def __init__(self, roll: Roll, named: Collection[str] = ()) -> None:
        self._roll = roll
        self.problems: list[str] = []
        self.warnings: list[str] = []
        self.processes: list[Process] = []
        self._working = {run.kind for run in roll.runs if self._state(run) == "running"}
        successors = self._successors()
        for run in roll.runs:
            if run.id not in successors:
                self._count(run, is_named=run.kind in named)

        changes = self._failovers() + [
            _change("restart", new.started_ms, new, old)
            for old in roll.runs
            if (new := successors.get(old.id))
        ]
        changes.sort(key=lambda change: change.time, reverse=True)
        since = moment(roll.now_ms - REMEMBERED_MS)
        self.restarts = [change for change in changes if change.time > since][:MOST_RESTARTS]
        self._warn_of_restarts(named)

    def _state(self, run: Run) -> State:
        if run.was_stopped:
            return "stopped"
        return "silent" if abs(self._roll.now_ms - run.seen_ms) > SILENT_MS else "running"

    def _successors(self) -> dict[str, Run]:
        """For each run that has ended, the next of its kind to start, unless that is another's."""
        free, found = list(self._roll.runs), {}
        # The latest first, so that one which is long gone does not take a recent one's successor.
        for old in sorted(self._roll.runs, key=lambda run: -run.seen_ms):
            later = (new for new in free if new.kind == old.kind and new.started_ms > old.seen_ms)
            if self._state(old) != "running" and (new := next(later, None)):
                free.remove(new)
                found[old.id] = new
        return found

    def _failovers(self) -> list[Restart]:
        takeovers = [(time_ms, run) for run in self._roll.runs for time_ms in run.takeovers_ms]
        takeovers.sort(key=lambda takeover: takeover[0])
        return [
            _change("failover", time_ms, new, old)
            for (_, old), (time_ms, new) in pairwise(takeovers)
            if new is not old
        ]

    def _count(self, run: Run, is_named: bool) -> None:
        roll, state = self._roll, self._state(run)
        age_ms, is_missed = roll.now_ms - run.seen_ms, run.kind not in self._working
        if age_ms > REMEMBERED_MS and not (is_missed and state == "silent"):
            return
        if state == "stopped" and not is_missed:
            return
        times = moment(run.started_ms), moment(run.seen_ms)
        self.processes.append(Process(run.id, run.kind, run.name, state, *times))
        # Silence counts only while others were heard, so an outage of Redis blames nobody.
        unheard_ms = roll.heard_ms - max(run.seen_ms, roll.heard_since_ms)
        if state == "stopped":
            self.warnings.append(f"No {run.kind} process is running; it was stopped on purpose")
        elif state == "silent" and unheard_ms > SILENT_MS and not is_named:
            text = f"The {run.kind} process {run.name} has not answered for {_span(age_ms)}"
            (self.problems if is_missed or age_ms < PROBLEM_MS else self.warnings).append(text)

    def _warn_of_restarts(self, named: Collection[str]) -> None:
        """Only the latest of each sort, so that a process which keeps dying is one line."""
        now, said = moment(self._roll.now_ms), set()
        for change in self.restarts:
            age_ms = int((now - change.time).total_seconds() * 1000)
            sort = change.type, change.kind
            if change.planned or age_ms > WARNING_MS or change.kind in named or sort in said:
                continue
            said.add(sort)
            verb = "took the lead from" if change.type == "failover" else "restarted in place of"
            self.warnings.append(
                f"The {change.kind} process {change.name} {verb} {change.previous}, "
                f"{_span(age_ms)} ago"
            )


def _change(type_: Literal["restart", "failover"], time_ms: int, new: Run, old: Run) -> Restart:
    # A matcher that lost the lead by hanging may have been stopped long afterwards.
    planned = old.was_stopped and old.seen_ms < time_ms + SILENT_MS
    return Restart(moment(time_ms), type_, new.kind, new.name, old.name, planned)


def _span(ms: int) -> str:
    seconds = max(ms, 0) // 1000
    if seconds < 120:
        return f"{seconds} s"
    return f"{seconds // 60} min" if seconds < 7200 else f"{seconds // 3600} h"
