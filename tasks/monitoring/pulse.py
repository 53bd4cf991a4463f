"""How a process that has no port shows `oddsmith up` that it is still running."""

import os
import threading
import time
from contextlib import suppress

# Holds the number of an inherited pipe. Unlike a file, a pipe works while the disk is full.
VARIABLE = "SUPERVISOR_PULSE_FD"
INTERVAL_S = 1.0


def start() -> None:
    """Beat from a thread of its own, so that long work or a frozen server does not stop it."""
    if pipe := os.environ.pop(VARIABLE, None):
        threading.Thread(target=_beat, args=(int(pipe),), name="pulse", daemon=True).start()


def _beat(pipe: int) -> None:
    with suppress(BrokenPipeError):  # `up` is stopping.
        while True:
            os.write(pipe, b".")
            time.sleep(INTERVAL_S)
