"""Running the real `oddsmith` program from a test."""

import csv
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
from click.testing import CliRunner

from engine.public.replies import moment
from oddsmith.cli import main
from oddsmith.local import ports
from oddsmith.local.scratch import wait_for
from persistence.clock import wall_ms
from tests.harness import Caller

PROGRAM = (sys.executable, "-m", "oddsmith")
SCRIPT = (str(Path(sys.executable).with_name("oddsmith")),)


def environment(extra=None):
    """Without any setting that could point at a real exchange."""
    ours = ("ODDSMITH_", "REDIS_URL", "DATABASE_URL")
    clean = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return clean | {"XDG_DATA_HOME": "/nonexistent"} | (extra or {})


def oddsmith(*args, env=None, stdin="", timeout=120, cwd=None, program=PROGRAM):
    return subprocess.run(
        [*program, *map(str, args)],
        env=environment(env),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=timeout,
        cwd=cwd,
        check=False,
    )


def in_process(env=None):
    """Runs commands without starting a program for each, and checks their exit codes."""
    runner = CliRunner(env=dict.fromkeys(os.environ) | environment(env))

    def call(*args, code=0, stdin=""):
        os.umask(umask := os.umask(0o077))
        done = runner.invoke(main, list(map(str, args)), stdin, catch_exceptions=False)
        os.umask(umask)  # Commands that open a data folder change it.
        assert done.exit_code == code, done.output
        return done

    return call


def printed(done):
    """What a command printed with --json."""
    return json.loads(done.stdout)


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def rows(done):
    """What a command printed, as the words of each line."""
    return [line.split() for line in done.stdout.splitlines()]


def next_millisecond():
    """A time after all that has happened, and not after anything that follows."""
    wanted_ms = wall_ms() + 1
    wait_for(lambda: wall_ms() > wanted_ms, "the clock")
    return moment(wanted_ms).isoformat()


class Up:
    """`oddsmith up`, running for the length of a with block."""

    def __init__(self, data_dir, *args, port=None, env=None, cwd=None, log_folder=None):
        self.data_dir, self.port = data_dir, port or ports.free(3)
        self._cwd = cwd
        self._log = (log_folder or data_dir.parent) / f"up-{self.port}.log"
        self._args = ["up", "--data-dir", str(data_dir), "--port", str(self.port), *args]
        self._env = environment(env)

    def __enter__(self):
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*PROGRAM, *self._args], env=self._env, cwd=self._cwd, stdout=log, stderr=log
            )
        self.http = httpx.Client(
            base_url=f"http://127.0.0.1:{self.port}", trust_env=False, timeout=30
        )
        wait_for(
            lambda: "Oddsmith is running" in self.output or self.process.poll() is not None, "up"
        )
        assert self.process.poll() is None, self.output
        self.operator = Caller(self.http, self.secret("operator-key"))
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.send_signal(signal.SIGTERM)
        self.process.wait(60)

    @property
    def output(self):
        return self._log.read_text()

    def secret(self, name):
        return (self.data_dir / name).read_text().strip()

    def status(self):
        return json.loads(oddsmith("status", "--json", "--data-dir", self.data_dir).stdout)

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)


def wait_until_gone(processes):
    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    wait_for(lambda: not any(map(is_alive, processes)), "the processes to end", timeout_s=10)
