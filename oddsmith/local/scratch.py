"""A throw-away exchange whose processes can each be started, stopped, killed and frozen."""

import os
import secrets
import signal
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Literal, Self, TypeVar

import httpx
from redis import RedisError
from sqlalchemy.exc import OperationalError

from oddsmith.folder import DataFolder
from oddsmith.local import ports, private_redis, scratch_postgres
from oddsmith.local.process import Process, procfile
from oddsmith.local.steppable_clock import SteppableClock
from persistence.settings import Settings
from persistence.sql import schema
from persistence.store import Store

T = TypeVar("T")
DatabaseKind = Literal["sqlite", "postgresql"]


def wait_for(condition: Callable[[], T], what: str, timeout_s: float = 60) -> T:
    """The condition's first true value. A server that does not answer yet counts as false."""
    give_up_at = time.monotonic() + timeout_s
    while time.monotonic() < give_up_at:
        with suppress(RedisError, OperationalError, httpx.TransportError):
            if value := condition():
                return value
        time.sleep(0.03)
    raise TimeoutError(f"waited {timeout_s} s for {what}")


class ScratchExchange:
    """Entering it starts Redis and the database; `start` adds the Procfile's processes.

    A process is named by its type, with a suffix for further ones: "matcher", "matcher.2".
    """

    def __init__(
        self,
        database: DatabaseKind = "sqlite",
        settings: Mapping[str, str] | None = None,
        *,
        steppable_clock: bool = False,
        parent_folder: Path | None = None,
    ) -> None:
        self.database = database
        self._parent_folder = parent_folder
        self._wants_clock = steppable_clock
        self._clock: SteppableClock | None = None
        self.operator_key = secrets.token_hex(16)
        self.commands = procfile()
        self.processes: dict[str, Process] = {}
        self._ports: dict[str, int] = {}
        self._exits = ExitStack()
        self.environment = {
            "ODDSMITH_OPERATOR_KEY": self.operator_key,
            "ODDSMITH_FLOWER_PASSWORD": secrets.token_hex(16),
            "ODDSMITH_RATE_LIMIT": "0",
            **(settings or {}),
        }

    def __enter__(self) -> Self:
        with self._exits:
            self._start_servers()
            self._exits = self._exits.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def port(self, name: str) -> int:
        while name not in self._ports:
            if (port := ports.free()) not in self._ports.values():
                self._ports[name] = port
        return self._ports[name]

    def url(self, name: str = "web") -> str:
        return f"http://127.0.0.1:{self.port(name)}"

    def stream_url(self, name: str = "web") -> str:
        return f"ws://127.0.0.1:{self.port(name)}/stream"

    def log(self, name: str) -> str:
        return (self.path / f"{name}.log").read_text(errors="replace")

    def start(self, *names: str) -> None:
        # Never the caller's own settings: they could name a real exchange.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("ODDSMITH_")}
        for name in names:
            self.kill(name)
            is_postgres = name == "postgres"
            with (self.path / f"{name}.log").open("ab") as log:
                self.processes[name] = Process(
                    self.commands[name.partition(".")[0]],
                    {**inherited, **self.environment, "PORT": str(self.port(name))},
                    self._postgres_path if is_postgres else self.path,
                    log,
                    user=scratch_postgres.USER if is_postgres else None,
                )

    def stop(self, name: str) -> None:
        if process := self.processes.pop(name, None):
            process.ask_to_stop(signal.SIGINT if name == "postgres" else signal.SIGTERM)
            process.end(grace_s=15)

    def kill(self, *names: str) -> None:
        for name in names:
            if process := self.processes.pop(name, None):
                process.end()

    def step_clock(self, seconds: float) -> None:
        """Set the wall clock of its Python processes so far from true time. 0 puts it right.

        Redis, PostgreSQL and the calling process stay on true time.
        """
        if self._clock is None:
            raise RuntimeError("make the exchange with steppable_clock=True, and enter it")
        self._clock.step(seconds)

    def wait_until_ready(self, web: str = "web") -> None:
        with httpx.Client(trust_env=False, timeout=10) as http:
            wait_for(lambda: http.get(f"{self.url(web)}/readyz").is_success, "the exchange")
        for name in self.processes:
            if name.startswith("flower"):
                wait_for(partial(ports.is_listening, "127.0.0.1", self.port(name)), name)

    def wait_until_saved(self, timeout_s: float = 60) -> None:
        wait_for(lambda: not self.store.journal.progress().lag, "SQL to catch up", timeout_s)

    def _start_servers(self) -> None:
        self.path = self._new_directory()
        if self._wants_clock:
            self._clock = SteppableClock(self.path / "clock-offset")
            self.environment |= self._clock.environment
        self.commands["redis"], self.environment["REDIS_URL"] = private_redis.prepare(
            DataFolder(self.path), self.port("redis")
        )
        self.environment["DATABASE_URL"] = f"sqlite:///{self.path}/exchange.db"
        if self.database == "postgresql":
            self._postgres_path = self._new_directory()
            self.commands["postgres"], self.environment["DATABASE_URL"] = scratch_postgres.prepare(
                self._postgres_path, self.port("postgres")
            )
        self._exits.callback(self._end_all)
        self.start(*(name for name in ("redis", "postgres") if name in self.commands))
        self.store = Store(Settings.read(self.environment))
        self._exits.callback(self.store.close)
        wait_for(self.store.redis.ping, "Redis")
        wait_for(self.store.database.engine.connect, "the database").close()
        schema.migrate(self.store.database)

    def _new_directory(self) -> Path:
        directory = tempfile.TemporaryDirectory(prefix="oddsmith-", dir=self._parent_folder)
        return Path(self._exits.enter_context(directory))

    def _end_all(self) -> None:
        self.kill(*(name for name in list(self.processes) if name != "postgres"))
        self.stop("postgres")  # Killed, it would leave its shared memory behind.
