"""How a process shows `oddsmith up` that it is still running."""

import asyncio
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


async def beat_on_this_loop() -> None:
    """For a process that is of no use unless its event loop turns."""
    if pipe := os.environ.pop(VARIABLE, None):
        os.set_blocking(int(pipe), False)
        while True:
            with suppress(OSError):  # `up` is stopping, or is itself not reading.
                os.write(int(pipe), b".")
            await asyncio.sleep(INTERVAL_S)
