"""The names under which commands and their delays are counted, and how to read them back."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from engine.public.replies import Reply
from tasks.transport.envelope import Admitted

LATENCY_BOUNDS_MS = (1, 2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 15_000, 60_000)
LATENCY_SUM = "latency_sum_ms"
TAKEOVERS = "takeovers"


def of_commands(commands: Sequence[Admitted], answers: list[Reply]) -> dict[str, int]:
    outcomes = Counter(
        (type(command), answer.payload.code if answer.type == "ERROR" else "OK")
        for (command, _), answer in zip(commands, answers, strict=True)
    )
    return {
        f"command {command.name()} {outcome}": count
        for (command, outcome), count in outcomes.items()
        if not command.is_chore
    }


def of_latency(latency_ms: int, commands: int) -> dict[str, int]:
    bucket = bisect_left(LATENCY_BOUNDS_MS, latency_ms)
    return {f"latency {bucket}": commands, LATENCY_SUM: max(latency_ms, 0) * commands}


def of_error(interface: str, code: str, count: int = 1) -> dict[str, int]:
    return {f"error {interface} {code}": count}


def labelled(counts: Mapping[str, int], kind: str) -> Iterator[tuple[list[str], int]]:
    """The counts of one kind ("command" or "error"), each with its labels."""
    for name, count in sorted(counts.items()):
        first, *labels = name.split()
        if first == kind:
            yield labels, count


def latency_buckets(counts: Mapping[str, int]) -> list[int]:
    """Commands up to each bound but past the one before, and last those past every bound."""
    return [counts.get(f"latency {bucket}", 0) for bucket in range(len(LATENCY_BOUNDS_MS) + 1)]
