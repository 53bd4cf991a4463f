"""One supervised process, which cannot outlive the program that started it."""

import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import IO, Any, cast

import psutil

# Each process group holds a small shell that waits on a pipe from us. When we die, even by
# kill -9, the pipe closes and the shell kills its group.
_TETHER = 'exec 3<&0 </dev/null; (trap "" TERM INT; read -r _ <&3; kill -9 0) & exec 3<&-; exec '
FREEZE_WAIT_S = 30
_STILL = (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)


def procfile() -> dict[str, str]:
    """The shell command for each process type, set to run in this Python."""
    lines = files("oddsmith.local").joinpath("Procfile").read_text().splitlines()
    return {
        name: command.replace("python", f"{shlex.quote(sys.executable)} -P", 1)
        for name, command in (line.split(": ", 1) for line in lines)
    }


class Process:
    def __init__(
        self,
        command: str,
        environment: Mapping[str, str],
        directory: Path,
        output: IO[Any] | int = subprocess.PIPE,
        inherited_files: Sequence[int] = (),
        user: str | None = None,
    ) -> None:
        self._popen = subprocess.Popen(
            ["/bin/sh", "-c", _TETHER + command],
            env=environment,
            cwd=directory,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            pass_fds=inherited_files,
            start_new_session=True,
            user=user,
        )
        self.pid = self._popen.pid
        self.output = self._popen.stdout
        self._tether = cast(IO[bytes], self._popen.stdin)

    def exit_code(self) -> int | None:
        return self._popen.poll()

    def ask_to_stop(self, number: int = signal.SIGTERM) -> None:
        self.thaw()
        self._popen.send_signal(number)

    def freeze(self) -> None:
        """Returns once every thread has stopped, which is some time after the signal is sent."""
        give_up_at = time.monotonic() + FREEZE_WAIT_S
        while self.exit_code() is None and not _freeze_tree(self.pid):
            if time.monotonic() > give_up_at:
                raise TimeoutError(f"waited {FREEZE_WAIT_S} s for process {self.pid} to freeze")
            time.sleep(0.001)

    def is_frozen(self) -> bool:
        with suppress(psutil.Error):
            return bool(psutil.Process(self.pid).status() == psutil.STATUS_STOPPED)
        return False

    def thaw(self) -> None:
        self._signal_family(signal.SIGCONT)

    def end(self, grace_s: float = 0) -> None:
        """Give the process so long to exit, then kill whatever is left of it."""
        if self._tether.closed:
            return
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(grace_s)
        self._signal_family(signal.SIGKILL)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        self._popen.wait()
        self._tether.close()

    def _signal_family(self, number: int) -> None:
        """Reaches children that left the group, as PostgreSQL's do, and spares the tether."""
        if self.exit_code() is not None:
            return
        with suppress(psutil.Error):
            parent = psutil.Process(self.pid)
            for process in (parent, *parent.children(recursive=True)):
                with suppress(psutil.Error):
                    if process.name() != "sh":
                        process.send_signal(number)


def _freeze_tree(pid: int) -> bool:
    """Whether all are stopped by now. A parent goes first, so that it can start no new child."""
    try:
        process = psutil.Process(pid)
        if process.name() == "sh":
            return False  # It has yet to start its command.
        process.suspend()
        # Only Linux shows the state of each thread.
        ids = [thread.id for thread in process.threads()] if psutil.LINUX else [pid]
        if any(psutil.Process(each).status() not in _STILL for each in ids):
            return False
        children = [child.pid for child in process.children() if child.name() != "sh"]
    except psutil.ZombieProcess:
        return True
    except psutil.NoSuchProcess:
        return False  # A thread or a child has just ended, so look again.
    return not [child for child in children if not _freeze_tree(child)]
