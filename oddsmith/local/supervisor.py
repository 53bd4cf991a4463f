"""Runs the Procfile's processes on one data folder, and replaces any that dies or hangs."""

import errno
import fcntl
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO
from urllib.parse import quote

import httpx
from redis import RedisError

from oddsmith.folder import DataFolder
from oddsmith.local import ports, private_redis, settings_file
from oddsmith.local.probes import PROBES, Address, Probe
from oddsmith.local.process import Process, procfile
from oddsmith.local.redis_files import Consent, RedisFiles
from oddsmith.local.watchdog import ROUND_S, Watchdog
from persistence.redis import redis_server
from persistence.settings import Settings, SetupError

# Callers go first and Redis last, so that each process can finish what it has begun.
STOP_ORDER = (("bots", "web", "flower"), ("matcher", "persistence", "webhooks"), ("redis",))
PORT_OFFSETS = {"web": 0, "flower": 2}
GRACE_S = 8
MAX_WEB_PROCESSES = 4  # About as many as one matcher can keep up with.
MIN_RESTART_INTERVAL_S = 1.0
LOCK_WAIT_S = 2.0
# Celery imports from its current folder, so the processes get an empty one.
WORKING_FOLDER = "empty"


class Supervisor:
    def __init__(
        self, folder: DataFolder, environ: Mapping[str, str], stop: threading.Event
    ) -> None:
        self.folder = folder
        self.url = ""
        self._given = {
            name: value
            for name, value in environ.items()
            if value.strip() and (name.startswith("ODDSMITH_") or name in settings_file.SERVERS)
        }
        with self._explaining_file_errors():
            self.environment = settings_file.in_force(folder, self._given)
        self._stop = stop
        self._commands = procfile()
        self._ports: dict[str, int] = {}
        self._running: dict[str, Process] = {}
        self._started_at: dict[str, float] = {}
        self._lock_file = -1
        self._watchdog = Watchdog()
        self._redis_files = RedisFiles(folder, partial(_say, "redis"))
        self._next_round_at = 0.0
        self._is_recorded = True
        self._obstacles: dict[str, str] = {}

    @contextmanager
    def holding_folder(self, consent: Consent | None = None) -> Iterator[None]:
        """Own the data folder, with Redis running. Every process has ended when this is left."""
        Settings.read(self.environment)
        with self._explaining_file_errors():
            self._lock_folder()
        try:
            with self._explaining_file_errors():
                self.folder.require_room()
                self._choose_database()
                if "REDIS_URL" not in self.environment:
                    self._start_private_redis(consent)
            yield
        finally:
            self._watchdog.close()
            for names in STOP_ORDER:
                stopping = [
                    self._running.pop(name) for name in list(self._running) if _kind(name) in names
                ]
                for process in stopping:
                    process.ask_to_stop()
                for process in stopping:
                    process.end(GRACE_S)
            os.close(self._lock_file)

    def start_exchange(self, host: str, port: int, web_processes: int = 1) -> None:
        """Start every process, and return once a command gets through."""
        with self._explaining_file_errors():
            self._configure(host, port)
            release = self._spawn("release", self._commands.pop("release"))
            self._wait("the release step", lambda: release.exit_code() is not None)
            release.end()
            if release.exit_code():
                raise SetupError("the exchange was not started, for the reason above")
            if web_processes > 1:
                shared = self._commands["web"] = f"{self._commands['web']} --share-port"
                self._commands |= {f"web.{n}": shared for n in range(2, web_processes + 1)}
            for name in self._commands:
                if name != "redis":
                    self.start(name)
            self._record_run()
        with httpx.Client(trust_env=False, timeout=6) as http:
            self._wait("the matcher", lambda: _answers(http, f"{self.url}/readyz"))
        self._wait("Flower", lambda: ports.is_listening("127.0.0.1", self._ports["flower"]))

    def start(self, name: str, command: str | None = None) -> None:
        self._commands[name] = command or self._commands[name]
        self._started_at[name] = time.monotonic()
        if name == "redis":
            # On a full disk Redis would take requests, and then die before it answered them.
            self.folder.require_room()
            self._redis_files.check()
        address = Address(self._ports.get(name, 0), self.environment["REDIS_URL"])
        probe = PROBES[_kind(name)](address)
        try:
            self._running[name] = self._spawn(name, self._commands[name], probe)
        except OSError:
            probe.close()
            raise
        self._watchdog.watch(name, self._running[name], probe)
        self._is_recorded = False

    def supervise(self) -> None:
        """Until told to stop, or until Redis's files turn out to be damaged."""
        while not self._stop.wait(0.2):
            self._replace_the_hung()
            for name, process in list(self._running.items()):
                if process.exit_code() is not None:
                    process.end()
                    self._restart(name, process)
            if not self._is_recorded:
                with self._outlasting_file_errors("write run.json"):
                    self._record_run()

    def _replace_the_hung(self) -> None:
        if time.monotonic() < self._next_round_at:
            return
        for name in self._watchdog.next_round():
            _say("up", f"{name} has stopped answering; killing it")
            self._running[name].end()
            self._restart(name, self._running[name])
        self._watchdog.report(self.environment["REDIS_URL"])
        self._next_round_at = time.monotonic() + ROUND_S

    def _restart(self, name: str, ended: Process) -> None:
        if time.monotonic() - self._started_at[name] >= MIN_RESTART_INTERVAL_S:
            with self._outlasting_file_errors(f"restart {name}"):
                self.start(name)
                _say("up", f"{name} ended with code {ended.exit_code()}; restarting it")

    def _record_run(self) -> None:
        pids = {name: process.pid for name, process in self._running.items()}
        self.folder.record_run(
            url=self.url, given=self._given, environment=self.environment, pids=pids
        )
        self._is_recorded = True

    @contextmanager
    def _explaining_file_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise SetupError(self._explain(error)) from None

    @contextmanager
    def _outlasting_file_errors(self, job: str) -> Iterator[None]:
        """For a job that is tried again and again. It says once what is in the way."""
        try:
            yield
        except OSError as error:
            if self._obstacles.get(job) != (obstacle := self._explain(error)):
                self._obstacles[job] = obstacle
                _say("up", f"waiting to {job}: {obstacle}")
        else:
            self._obstacles.pop(job, None)

    def _explain(self, error: OSError) -> str:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return f"the disk that holds {self.folder.path} is full; free some space on it"
        return f"cannot use {error.filename or self.folder.path} for data: {error.strerror}"

    def _configure(self, host: str, port: int) -> None:
        self._ports = {name: port + offset for name, offset in PORT_OFFSETS.items()}
        for name, number in self._ports.items():
            if problem := ports.problem("127.0.0.1" if name == "flower" else host, number):
                raise SetupError(
                    f"port {number}, for {name}, cannot be used: {problem}. "
                    "Choose another with --port; Flower takes that number plus 2."
                )
        local_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://{f'[{local_host}]' if ':' in host else local_host}:{port}"
        defaults = {
            "ODDSMITH_FLOWER_URL": f"http://127.0.0.1:{self._ports['flower']}/",
            "ODDSMITH_FLOWER_PASSWORD": self.folder.secret("flower-password"),
        }
        if "ODDSMITH_OPERATOR_KEY" not in self.environment:
            defaults["ODDSMITH_OPERATOR_KEY"] = self.folder.secret("operator-key")
        fixed = {"ODDSMITH_HOST": host}
        self.environment = defaults | self.environment | fixed

    def _lock_folder(self) -> None:
        self.folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock_file = os.open(self.folder.path / "lock", os.O_CREAT | os.O_RDWR, 0o600)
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
        usual = settings_file.SQLITE + quote(str(self.folder.path / "exchange.db"))
        url = self.environment.get("DATABASE_URL")
        self.environment["DATABASE_URL"] = settings_file.anchored(url, Path.cwd()) if url else usual

    def _start_private_redis(self, consent: Consent | None) -> None:
        # The port stays the same if it can, for operators' own Celery apps.
        config = self.folder.path / "redis.conf"
        known = re.search(r"^port (\d+)", config.read_text(), re.M) if config.exists() else None
        port = int(known[1]) if known else ports.free()
        command, url = private_redis.prepare(
            self.folder, ports.free() if ports.problem("127.0.0.1", port) else port
        )
        self.environment["REDIS_URL"] = url
        # Left to itself, Redis would drop all that follows a damaged length, and keep no copy.
        self._commands["redis"] = f"{command} --aof-load-truncated no"
        self._redis_files.load(self._try_to_start_redis, consent)

    def _try_to_start_redis(self) -> bool:
        self.start("redis")
        with redis_server.connect(self.environment["REDIS_URL"]) as client:
            while not _pings(client):
                if self._running["redis"].exit_code() is not None:
                    self._running.pop("redis").end()
                    return False
                if self._stop.wait(0.05):
                    raise KeyboardInterrupt
        return True

    def _spawn(self, name: str, command: str, probe: Probe | None = None) -> Process:
        own = {
            "PORT": str(self._ports.get(_kind(name), "")),
            "PYTHONUNBUFFERED": "1",
            # Flower keeps its recent tasks over a clean restart.
            "FLOWER_PERSISTENT": "true",
            "FLOWER_DB": str(self.folder.path / "flower-tasks"),
            **(probe.environment if probe else {}),
        }
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("ODDSMITH_")}
        environment = {**inherited, **self.environment, **own}
        directory = self.folder.path if name == "redis" else self.folder.path / WORKING_FOLDER
        lent = probe.files if probe else ()
        try:
            directory.mkdir(exist_ok=True)
            process = Process(
                command, environment, directory, inherited_files=[self._lock_file, *lent]
            )
        finally:
            for file in lent:
                os.close(file)
        threading.Thread(target=_relay, args=(name, process.output), daemon=True).start()
        return process

    def _wait(self, what: str, is_done: Callable[[], bool]) -> None:
        while not is_done():
            self._replace_the_hung()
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


def usual_web_processes() -> int:
    """One for every two cores, since the matcher, persistence and Redis need the others."""
    if sys.platform != "linux":  # No other system deals out the connections of a shared port.
        return 1
    return min(max(len(os.sched_getaffinity(0)) // 2, 1), MAX_WEB_PROCESSES)


def _kind(name: str) -> str:
    """Further processes of a kind have a suffix, as in "web.2"."""
    return name.partition(".")[0]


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
