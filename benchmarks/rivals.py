"""The rivals' own environment. matching-engine needs Python 3.12, so all of them get it."""

import os
import subprocess
from functools import cache
from pathlib import Path

import click

PACKAGES = (
    "matching-engine[gateway]==0.1.1",
    "lightmatchingengine==2019.1.4",
    "nanobook==0.19.2",
    "pyclob==0.1.2",
    "pyorderbook==0.4.9",
    # For our own engine, which runs in the same interpreter as theirs.
    "msgspec",
    "sortedcontainers",
)
HOME = Path(__file__).parent.parent / ".venv" / "rivals"


@cache
def python() -> Path:
    program, done = HOME / "bin" / "python", HOME / "installed"
    if not done.exists():
        maker = os.environ.get("RIVALS_PYTHON", "python3.12")
        if subprocess.run(["env", maker, "-m", "venv", HOME], check=False).returncode:
            raise click.ClickException("the rivals need Python 3.12; name it with RIVALS_PYTHON")
        subprocess.run([program, "-m", "pip", "install", "--quiet", *PACKAGES], check=True)
        done.touch()
    return program
