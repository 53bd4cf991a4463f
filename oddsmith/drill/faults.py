"""The faults that a drill inflicts. Like a supervisor, it starts again whatever it has killed."""

import random
import time
from collections.abc import Callable
from contextlib import suppress

from redis import RedisError

from oddsmith.local.scratch import ScratchExchange, wait_for
from oddsmith.local.small_disk import SmallDisk
from persistence.redis import lease
from tasks.transport.broker import MATCHING_QUEUE

# How often a fault follows the last at once, while the exchange is still recovering.
OVERLAP_SHARE = 0.25
YEAR_S = 365 * 86_400
CLOCK_STEPS_S = {"a year ahead": YEAR_S, "a year behind": -YEAR_S}


class Saboteur:
    def __init__(
        self,
        exchange: ScratchExchange,
        disk: SmallDisk | None,
        rng: random.Random,
        acknowledged: Callable[[], int],
    ) -> None:
        self._disk = disk
        self._exchange = exchange
        self._rng = rng
        self._acknowledged = acknowledged
        self._deck: list[tuple[Callable[[str], None], str]] = []

    def strike(self) -> str:
        """Inflict the next fault and lift it. Every kind comes once before any comes again."""
        if self._rng.random() > OVERLAP_SHARE:
            self.wait_for_trading()
        time.sleep(self._rng.uniform(0, 0.3))
        if not self._deck:
            self._deck = self._all_faults()
            self._rng.shuffle(self._deck)
        fault, target = self._deck.pop()
        fault(target)
        return f"{fault.__name__.strip('_').replace('_', ' ')}: {target}"

    def wait_for_trading(self) -> None:
        wanted = self._acknowledged() + 20

        def has_traded() -> bool:
            self._restart_the_dead()
            return self._acknowledged() >= wanted

        wait_for(has_traded, "trading to resume")

    def _restart_the_dead(self) -> None:
        for name, process in list(self._exchange.processes.items()):
            if process.exit_code() is not None:
                self._exchange.start(name)

    def _all_faults(self) -> list[tuple[Callable[[str], None], str]]:
        servers = [name for name in ("redis", "postgres") if name in self._exchange.processes]
        victims = ["leader", "web", "web.2", "persistence", "persistence.2", *servers]
        return [
            *((self._kill, name) for name in (*victims, "standby", "everything")),
            *((self._freeze, name) for name in victims),
            (self._stop_cleanly, "leader"),
            (self._freeze_past_lease, "leader"),
            (self._repeat_messages, "leader"),
            *((self._step_clock, step) for step in CLOCK_STEPS_S),
            *([(self._fill_disk, "everything")] if self._disk else []),
        ]

    def _kill(self, target: str) -> None:
        names = list(self._exchange.processes) if target == "everything" else [self._find(target)]
        self._exchange.kill(*names)
        time.sleep(self._rng.uniform(0, 0.5))
        self._exchange.start(*names)

    def _stop_cleanly(self, target: str) -> None:
        name = self._find(target)
        self._exchange.stop(name)
        self._exchange.start(name)

    def _freeze(self, target: str) -> None:
        # Now and then for longer than every timeout.
        seconds = (
            self._rng.uniform(0.1, 1) if self._rng.random() < 0.85 else self._rng.uniform(3, 6)
        )
        self._while_frozen(target, lambda: time.sleep(seconds))

    def _freeze_past_lease(self, target: str) -> None:
        """Wake the old leader once another has written, while its message is still in time."""

        def wait_for_rival() -> None:
            with suppress(TimeoutError, RedisError):
                journal = self._exchange.store.journal
                writer = journal.progress().writer
                wait_for(lambda: journal.progress().writer != writer, "a new leader", timeout_s=6)

        self._while_frozen(target, wait_for_rival)

    def _repeat_messages(self, target: str) -> None:
        """Do what a broker's retries would: queue the waiting messages again, in reverse."""

        def repeat() -> None:
            time.sleep(0.3)
            with suppress(RedisError):
                redis = self._exchange.store.redis
                if waiting := redis.lrange(MATCHING_QUEUE, 0, -1):
                    redis.lpush(MATCHING_QUEUE, *waiting)

        self._while_frozen(target, repeat)

    def _step_clock(self, target: str) -> None:
        self._exchange.step_clock(CLOCK_STEPS_S[target])
        time.sleep(self._rng.uniform(0.5, 4))
        self._exchange.step_clock(0)

    def _fill_disk(self, _target: str) -> None:
        """Redis exits when it cannot write, and PostgreSQL may. They restart on the full disk."""
        assert self._disk
        with self._disk.full():
            for _ in range(2):
                time.sleep(self._rng.uniform(0.2, 1))
                self._restart_the_dead()
        self._restart_the_dead()

    def _while_frozen(self, target: str, action: Callable[[], None]) -> None:
        process = self._exchange.processes[self._find(target)]
        process.freeze()
        action()
        process.thaw()

    def _find(self, target: str) -> str:
        if target not in ("leader", "standby"):
            return target
        holder = ""
        with suppress(RedisError):
            holder = lease.holder(self._exchange.store.redis) or ""
        second_leads = holder.endswith(f":{self._exchange.processes['matcher.2'].pid}")
        return "matcher.2" if second_leads == (target == "leader") else "matcher"
