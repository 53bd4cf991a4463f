"""The data folder of `oddsmith up`: its secrets, and what other commands need to find it."""

import fcntl
import json
import os
import secrets
import tempfile
from pathlib import Path
from typing import Any

from oddsmith import files

# With less free space than this, Redis would stop again at once.
MIN_ROOM_BYTES = 1 << 20


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()
        self.settings_file = self.path / "settings.env"
        self._running_lock: int | None = None

    @classmethod
    def default(cls, demo: bool = False) -> "DataFolder":
        home = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share")
        return cls(home / ("oddsmith-demo" if demo else "oddsmith"))

    @classmethod
    def named(cls, path: Path | None, demo: bool = False) -> "DataFolder":
        return cls(path) if path else cls.default(demo)

    @classmethod
    def find(cls, path: Path | None) -> "DataFolder":
        """The folder named, or else the usual one, or the demo's if it alone runs or exists."""
        if path:
            return cls(path)
        usual, demo = cls.default(), cls.default(demo=True)
        prefers_demo = demo.is_running() or (demo.is_used() and not usual.is_set_up())
        return demo if prefers_demo and not usual.is_running() else usual

    def secret(self, name: str) -> str:
        """A random secret that is made on first use and kept."""
        file = self.path / name
        if not file.exists():
            self.write(name, secrets.token_hex(24) + "\n")
        return file.read_text().strip()

    def write(self, name: str, text: str) -> None:
        files.write_private(self.path / name, text)

    def require_room(self) -> None:
        """Raise OSError if the disk is full. Only a real write shows quotas and reserved space."""
        with tempfile.TemporaryFile(dir=self.path) as file:
            file.write(os.urandom(MIN_ROOM_BYTES))  # Zeros could be compressed away.

    def last_run(self) -> dict[str, Any]:
        """What `up` last recorded: its `url` and `pid`, the `pids` of its processes,
        the settings that its environment had `given` it, and the whole `environment` that it made
        of those and the settings file.
        """
        try:
            run: dict[str, Any] = json.loads((self.path / "run.json").read_text())
        except (FileNotFoundError, NotADirectoryError):
            return {}
        return run

    def record_run(self, **run: object) -> None:
        """From now until this process ends, the folder counts as running."""
        self.write("run.json", json.dumps(run | {"pid": os.getpid()}))
        if self._running_lock is None:
            self._running_lock = os.open(self.path / "running", os.O_CREAT | os.O_RDWR, 0o600)
            fcntl.flock(self._running_lock, fcntl.LOCK_EX)

    def is_used(self) -> bool:
        return bool(self.last_run()) or (self.path / "exchange.db").exists()

    def is_set_up(self) -> bool:
        """Its settings may name the servers of an exchange before `up` has ever run in it."""
        return self.is_used() or self.settings_file.exists()

    def is_running(self) -> bool:
        """A lock ends with its process, whatever the clock does and whoever gets the pid next."""
        try:
            with open(self.path / "running", "rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return bool(self.last_run())
        except FileNotFoundError:
            pass
        return False
