"""Finds the processes that have stopped answering, and names them in `oddsmith status`.

Silence is counted in rounds of probes and never in elapsed time, so that a suspended machine or a
stepped clock gets nothing killed.
"""

import threading
from collections import Counter
from contextlib import closing

from oddsmith.local.probes import Probe
from oddsmith.local.process import Process
from persistence.redis import redis_server
from persistence.redis.problems import Problems

ROUND_S = 2
# The silent rounds after which a process is named, and after which it is replaced.
NAME_AFTER, REPLACE_AFTER = 2, 9
NAME_STARTING_AFTER, REPLACE_STARTING_AFTER = 8, 60
WARNING_ROUNDS = 300 // ROUND_S


class _Watch:
    """Probes one run of a process, from a thread, so that a silent one holds up no other."""

    def __init__(self, process: Process, probe: Probe) -> None:
        self.silent_rounds = 0
        self.is_starting = True
        self._process = process
        self._asked, self._answered = threading.Event(), threading.Event()
        self._is_over = False
        threading.Thread(target=self._ask, args=(probe,), daemon=True).start()

    def next_round(self) -> None:
        # A process that was frozen a moment ago may still have an answer on its way.
        is_frozen, has_answered = self._process.is_frozen(), self._answered.is_set()
        self.silent_rounds = 0 if has_answered and not is_frozen else self.silent_rounds + 1
        self.is_starting &= not (has_answered or is_frozen)
        self._answered.clear()
        self._asked.set()

    def is_running(self) -> bool:
        return self._process.exit_code() is None

    def end(self) -> None:
        self._is_over = True
        self._asked.set()

    def _ask(self, probe: Probe) -> None:
        with closing(probe):
            while not self._is_over:
                if probe.answers():
                    self._answered.set()
                self._asked.wait()
                self._asked.clear()


class Watchdog:
    def __init__(self) -> None:
        self._watches: dict[str, _Watch] = {}
        # Counted across restarts, so that a process which keeps dying is named too.
        self._absent_rounds: Counter[str] = Counter()
        self._warning_rounds: Counter[str] = Counter()
        self._reported: set[str] = set()
        self._reporter: threading.Thread | None = None

    def watch(self, name: str, process: Process, probe: Probe) -> None:
        if name in self._watches:
            self._watches[name].end()
        self._watches[name] = _Watch(process, probe)

    def next_round(self) -> list[str]:
        """Count the answers and ask again. Returns the processes that must be replaced."""
        hung = []
        self._warning_rounds -= Counter(self._warning_rounds.keys())
        for name, watch in self._watches.items():
            watch.next_round()
            self._absent_rounds[name] = self._absent_rounds[name] + 1 if watch.silent_rounds else 0
            limit = REPLACE_STARTING_AFTER if watch.is_starting else REPLACE_AFTER
            if watch.silent_rounds >= limit and watch.is_running():
                self._warning_rounds[name] = WARNING_ROUNDS
                hung.append(name)
        return hung

    def report(self, redis_url: str) -> None:
        """From a thread, since Redis may be the one that is frozen. Each round says it all anew."""
        if self._reporter and self._reporter.is_alive():
            return
        notices = {name: notice for name in self._watches if (notice := self._notice(name))}
        cleared, self._reported = self._reported - set(notices), set(notices)
        if notices or cleared:
            self._reporter = threading.Thread(
                target=_publish, args=(redis_url, notices, cleared), daemon=True
            )
            self._reporter.start()

    def close(self) -> None:
        for watch in self._watches.values():
            watch.end()

    def _notice(self, name: str) -> tuple[str, bool] | None:
        """What `status` should say about a process, and whether that is only a warning."""
        rounds = self._absent_rounds[name]
        if rounds >= (NAME_STARTING_AFTER if self._watches[name].is_starting else NAME_AFTER):
            return f"The {name} process has not answered for {rounds * ROUND_S} s", False
        if self._warning_rounds[name]:
            return f"The {name} process stopped answering and was replaced", True
        return None


def _publish(redis_url: str, notices: dict[str, tuple[str, bool]], cleared: set[str]) -> None:
    with redis_server.connect(redis_url) as client:
        problems = Problems(client)
        for name, (text, is_warning) in notices.items():
            problems.report(f"process {name}", text, is_warning)
        for name in cleared:
            problems.clear(f"process {name}")
