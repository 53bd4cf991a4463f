"""How a process shows that it is still running: to `oddsmith up`, and a worker on the roll too."""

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
    _join_the_roll()


def _join_the_roll() -> None:
    """Once for each queue that this process works on, so not at all unless it is a worker."""
    # These are slow to load, and `up` needs only this module's constants.
    from celery import current_app, signals

    from persistence.redis import redis_server
    from tasks.monitoring import roll
    from tasks.transport import broker

    if current_app.main != "oddsmith":  # Celery's stand-in, as in the demo's bots.
        return
    kinds: dict[str, roll.Kind] = {
        broker.MATCHING_QUEUE: "matcher",
        broker.PERSISTENCE_QUEUE: "persistence",
        broker.WEBHOOKS_QUEUE: "webhooks",
    }
    for queue, kind in kinds.items():
        if broker.consumes(current_app, queue):
            attendance = roll.Attendance(redis_server.connect(current_app.conf.broker_url), kind)
            attendance.answer_from_a_thread()
            signals.worker_shutting_down.connect(attendance.sign_off, weak=False)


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
