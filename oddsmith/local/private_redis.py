"""The Redis that `oddsmith up` runs for itself: durable, on loopback, behind a password."""

import shlex
import shutil
import sys
from pathlib import Path

from oddsmith.folder import DataFolder
from persistence.redis.redis_server import SAFE_CONFIG
from persistence.settings import SetupError


def find_program() -> str:
    # `make run` installs one beside the virtual environment's own programs if need be.
    for place in (str(Path(sys.executable).parent), None):
        for name in ("redis-server", "valkey-server"):
            if program := shutil.which(name, path=place):
                return program
    raise SetupError(
        "redis-server was not found. Install Redis 7 or later (apt install redis-server, "
        "brew install redis, or conda-forge's redis-server), or set REDIS_URL."
    )


def prepare(folder: DataFolder, port: int) -> tuple[str, str]:
    """Write the configuration. Returns the shell command, to be run in the folder, and the URL."""
    command = shlex.join([find_program(), "./redis.conf"])
    password = folder.secret("redis-password")
    settings = {
        **SAFE_CONFIG,
        "bind": "127.0.0.1",
        "port": port,
        "requirepass": password,
        "appenddirname": "redis",
        "save": '""',
        "loglevel": "warning",
        "logfile": "redis.log",
        # Blocking reads time out on this clock.
        "hz": 20,
    }
    folder.write("redis.conf", "".join(f"{name} {value}\n" for name, value in settings.items()))
    return command, f"redis://:{password}@127.0.0.1:{port}/0"
