"""The data folder of `oddsmith up`: its secrets, and what other commands need to find it."""

import json
import os
import secrets
from pathlib import Path
from typing import Any

import psutil


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()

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
        prefers_demo = demo.is_running() or (demo.is_used() and not usual.is_used())
        return demo if prefers_demo and not usual.is_running() else usual

    def secret(self, name: str) -> str:
        """A random secret that is made on first use and kept."""
        file = self.path / name
        if not file.exists():
            self.write(name, secrets.token_hex(24) + "\n")
        return file.read_text().strip()

    def write(self, name: str, text: str) -> None:
        """Replace a file in one step, readable by its owner alone."""
        draft = self.path / f"{name}.new"
        with open(draft, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.path / name)

    def last_run(self) -> dict[str, Any]:
        """What `up` last recorded: its `url`, `pid` and `started`, the `pids` of its processes,
        the settings that it was `given` and the whole `environment` that it made of them.
        """
        try:
            run: dict[str, Any] = json.loads((self.path / "run.json").read_text())
        except FileNotFoundError:
            return {}
        return run

    def record_run(self, **run: object) -> None:
        own = psutil.Process()
        self.write("run.json", json.dumps(run | {"pid": own.pid, "started": own.create_time()}))

    def is_used(self) -> bool:
        return bool(self.last_run()) or (self.path / "exchange.db").exists()

    def is_running(self) -> bool:
        run = self.last_run()
        try:
            process = psutil.Process(run["pid"])
            is_same = abs(process.create_time() - run["started"]) < 2
            return bool(is_same and process.status() != psutil.STATUS_ZOMBIE)
        except (KeyError, psutil.Error):
            return False
