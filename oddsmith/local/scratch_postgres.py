"""A throw-away PostgreSQL cluster, for drills, tests and benchmarks."""

import os
import secrets
import shlex
import shutil
import subprocess
import sys
from glob import glob
from pathlib import Path

from persistence.settings import SetupError

# PostgreSQL refuses to run as root.
USER = "nobody" if os.geteuid() == 0 else None


def prepare(directory: Path, port: int) -> tuple[str, str]:
    """Create the cluster in an empty directory. Returns the server's shell command and URL."""
    places = [str(Path(sys.executable).parent), os.environ.get("PATH", "")]
    initdb = shutil.which("initdb", path=":".join(places + glob("/usr/lib/postgresql/*/bin")))
    if not initdb:
        raise SetupError("PostgreSQL's initdb was not found; install the PostgreSQL server")
    programs, password = Path(initdb).resolve().parent, secrets.token_hex(16)
    (directory / "password").write_text(password)
    if USER:
        shutil.chown(directory, USER)
        shutil.chown(directory / "password", USER)
    options = "-D data -U oddsmith -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
    made = subprocess.run(
        [programs / "initdb", *options.split()],
        cwd=directory,
        user=USER,
        capture_output=True,
        text=True,
        check=False,
    )
    if made.returncode:
        raise SetupError(f"initdb failed: {made.stderr.strip()}")
    command = shlex.join(
        [str(programs / "postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
    )
    return command, f"postgresql://oddsmith:{password}@127.0.0.1:{port}/postgres"
