"""A wall clock that drills and tests can step, without touching the machine's own."""

import mmap
import os
from pathlib import Path

HOOK = Path(__file__).with_name("clock_hook")


class SteppableClock:
    """Moves `time.time` and `time.time_ns` in each Python process started with `environment`.

    They all map one file that holds the offset, so a step reaches them at the same instant.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        file.write_bytes(bytes(8))
        search_path = filter(None, (str(HOOK), os.environ.get("PYTHONPATH")))
        self.environment = {
            "STEPPABLE_CLOCK_FILE": str(file),
            "PYTHONPATH": os.pathsep.join(search_path),
        }

    def step(self, seconds: float) -> None:
        """Set the clock so far from true time. 0 puts it right."""
        with (
            self._file.open("r+b") as file,
            mmap.mmap(file.fileno(), 8) as shared,
            memoryview(shared).cast("q") as offset_ns,
        ):
            offset_ns[0] = round(seconds * 1e9)
