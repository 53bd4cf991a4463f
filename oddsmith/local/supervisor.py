"""Runs the Procfile's processes on one data folder, and restarts any that dies."""

import fcntl
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote, unquote

import httpx
from redis import RedisError

from oddsmith.folder import DataFolder
from oddsmith.local import ports, private_redis
from oddsmith.local.process import Process, procfile
from persistence import redis_server
from persistence.settings import Settings, SetupError

# Callers go first and Redis last, so that each process can finish what it has begun.
STOP_ORDER = (("bots", "web", "stream", "flower"), ("matcher", "persistence"), ("redis",))
PORT_OFFSETS = {"web": 0, "stream": 1, "flower": 2}
SQLITE = "sqlite:///"
GRACE_S = 8
MIN_RESTART_INTERVAL_S = 1.0
LOCK_WAIT_S = 2.0


class Supervisor:
    def __init__(
        self, folder: DataFolder, environ: Mapping[str, str], stop: threading.Event
    ) -> None:
        self.folder = folder
        self.url = ""
        self.environment = {
            name: value
            for name, value in environ.items()
            if value and (name.startswith("ODDSMITH_") or name in ("REDIS_URL", "DATABASE_URL"))
        }
        self._given = dict(self.environment)
        self._stop = stop
        self._commands = procfile()
        self._ports: dict[str, int] = {}
        self._running: dict[str, Process] = {}
        self._started_at: dict[str, float] = {}
        self._lock_file = -1

    @contextmanager
    def holding_folder(self) -> Iterator[None]:
        """Own the data folder, with Redis running. Every process has ended when this is left."""
        Settings.read(self.environment)
        self._lock_folder()
        try:
            self._choose_database()
            if "REDIS_URL" not in self.environment:
                self._start_private_redis()
            yield
        finally:
            for names in STOP_ORDER:
                stopping = [self._running.pop(name) for name in names if name in self._running]
                for process in stopping:
                    process.ask_to_stop()
                for process in stopping:
                    process.end(GRACE_S)
            os.close(self._lock_file)

    def start_exchange(self, host: str, port: int) -> None:
        """Start every process, and return once a command gets through."""
        self._ports = {name: port + offset for name, offset in PORT_OFFSETS.items()}
        for name, number in self._ports.items():
            if problem := ports.problem("127.0.0.1" if name == "flower" else host, number):
                raise SetupError(
                    f"port {number}, for {name}, cannot be used: {problem}. "
                    "Choose another with --port; the two after it are needed too."
                )
        local_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://{f'[{local_host}]' if ':' in host else local_host}:{port}"
        defaults = {
            "ODDSMITH_FLOWER_URL": f"http://127.0.0.1:{self._ports['flower']}/",
            "ODDSMITH_FLOWER_PASSWORD": self.folder.secret("flower-password"),
        }
        if "ODDSMITH_OPERATOR_KEY" not in self.environment:
            defaults["ODDSMITH_OPERATOR_KEY"] = self.folder.secret("operator-key")
        fixed = {"ODDSMITH_HOST": host, "ODDSMITH_STREAM_PORT": str(self._ports["stream"])}
        self.environment = defaults | self.environment | fixed

        release = self._spawn("release", self._commands.pop("release"))
        self._wait("the release step", lambda: release.exit_code() is not None)
        release.end()
        if release.exit_code():
            raise SetupError("the exchange was not started, for the reason above")
        for name in self._commands:
            if name != "redis":
                self.start(name)
        with httpx.Client(trust_env=False, timeout=6) as http:
            self._wait("the matcher", lambda: _answers(http, f"{self.url}/readyz"))
        self._wait("the gateway", lambda: ports.is_listening(local_host, self._ports["stream"]))
        self._wait("Flower", lambda: ports.is_listening("127.0.0.1", self._ports["flower"]))

    def start(self, name: str, command: str | None = None) -> None:
        self._commands[name] = command or self._commands[name]
        self._running[name] = self._spawn(name, self._commands[name])
        self._started_at[name] = time.monotonic()
        if self.url:
            pids = {name: process.pid for name, process in self._running.items()}
            self.folder.record_run(
                url=self.url, given=self._given, environment=self.environment, pids=pids
            )

    def supervise(self) -> None:
        while not self._stop.wait(0.2):
            for name, process in list(self._running.items()):
                may_restart = time.monotonic() - self._started_at[name] >= MIN_RESTART_INTERVAL_S
                if process.exit_code() is not None:
                    process.end()
                    if may_restart:
                        _say("up", f"{name} ended with code {process.exit_code()}; restarting it")
                        self.start(name)

    def _lock_folder(self) -> None:
        try:
            self.folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock_file = os.open(self.folder.path / "lock", os.O_CREAT | os.O_RDWR, 0o600)
        except OSError as error:
            raise SetupError(f"cannot use {self.folder.path} for data: {error.strerror}") from None
        # Our processes share the lock. If we were killed, they need a moment to follow.
        give_up_at = time.monotonic() + LOCK_WAIT_S
        while time.monotonic() < give_up_at:
            with suppress(BlockingIOError):
                fcntl.flock(self._lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                os.pwrite(self._lock_file, b"%-10d" % os.getpid(), 0)
                return
            time.sleep(0.05)
        holder = os.pread(self._lock_file, 10, 0).decode().strip()
        raise SetupError(
            f"the data folder {self.folder.path} is in use by process "
            f"{holder}. Stop it, or choose another with --data-dir."
        )

    def _choose_database(self) -> None:
        """A SQLite path is made absolute, since our processes run in the data folder."""
        url = self.environment.get("DATABASE_URL", "")
        file = self.folder.path / "exchange.db"
        if url.startswith(SQLITE):
            file = Path(unquote(url.removeprefix(SQLITE))).absolute()
        if not url or url.startswith(SQLITE):
            self.environment["DATABASE_URL"] = SQLITE + quote(str(file))

    def _start_private_redis(self) -> None:
        # The port stays the same if it can, for operators' own Celery apps.
        config = self.folder.path / "redis.conf"
        known = re.search(r"^port (\d+)", config.read_text(), re.M) if config.exists() else None
        port = int(known[1]) if known else ports.free()
        command, url = private_redis.prepare(
            self.folder, ports.free() if ports.problem("127.0.0.1", port) else port
        )
        self.environment["REDIS_URL"] = url
        self.start("redis", command)
        with redis_server.connect(url) as client:
            self._wait("Redis", lambda: _pings(client))

    def _spawn(self, name: str, command: str) -> Process:
        own = {
            "PORT": str(self._ports.get(name, "")),
            "PYTHONUNBUFFERED": "1",
            # Flower keeps its recent tasks over a clean restart.
            "FLOWER_PERSISTENT": "true",
            "FLOWER_DB": "flower-tasks",
        }
        environment = {**os.environ, **self.environment, **own}
        process = Process(command, environment, self.folder.path, inherited_files=[self._lock_file])
        threading.Thread(target=_relay, args=(name, process.output), daemon=True).start()
        return process

    def _wait(self, what: str, is_done: Callable[[], bool]) -> None:
        while not is_done():
            for name, process in self._running.items():
                if process.exit_code() is not None:
                    log = self.folder.path / "redis.log"
                    where = f"see {log}" if name == "redis" else "its output is above"
                    raise SetupError(f"{name} ended while we waited for {what}; {where}")
            if self._stop.wait(0.05):
                raise KeyboardInterrupt


def _pings(client: redis_server.Redis) -> bool:
    try:
        return bool(client.ping())
    except RedisError:
        return False


def _answers(http: httpx.Client, url: str) -> bool:
    try:
        return http.get(url).is_success
    except httpx.TransportError:
        return False


def _relay(name: str, output: IO[bytes]) -> None:
    with output:
        for line in output:
            _say(name, line.decode(errors="replace").rstrip())


def _say(name: str, text: str) -> None:
    with suppress(OSError):  # A closed terminal must not stall the process that is writing.
        sys.stderr.write(f"{name:>11} | {text}\n")
