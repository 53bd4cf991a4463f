"""Python runs this at start-up in each process that a `SteppableClock` puts on its clock."""

import mmap
import os
import time


def _follow(path: str) -> None:
    with open(path, "rb") as file:
        offset_ns = memoryview(mmap.mmap(file.fileno(), 8, access=mmap.ACCESS_READ)).cast("q")
    true_ns = time.time_ns

    class Clock:
        """Bound methods, like the built-ins they replace, gain no `self` as class attributes."""

        def time_ns(self) -> int:
            return true_ns() + offset_ns[0]

        def time(self) -> float:
            return (true_ns() + offset_ns[0]) / 1e9

    time.time_ns, time.time = Clock().time_ns, Clock().time


if _path := os.environ.get("STEPPABLE_CLOCK_FILE"):
    _follow(_path)
