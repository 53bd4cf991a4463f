"""Reading the formats of Redis's append-only folder.

Its manifest lists one base file, which is a snapshot, and then the logs of the commands since.
"""

import mmap
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

MANIFEST = "appendonly.aof.manifest"
BLOCK_BYTES = 65_536

_FILE_NAME = re.compile(r"appendonly\.aof\.(\d+)\.(base|incr)\.(?:rdb|aof)")
_MANIFEST_LINE = re.compile(r"file (\S+) seq \d+ type ([bih])(?: \w+ \w+)*\n")
_SNAPSHOT_START = re.compile(rb"REDIS\d{4}|VALKEY\d{3}")
# A command is its number of words, and then each word after its length. The first is its name.
_COMMAND = re.compile(rb"\*([1-9]\d{0,9})\r\n(?=\$\d\d?\r\n([A-Za-z_-]+)\r\n)")
_WORD = re.compile(rb"\$(\d{1,10})\r\n")
_CUT_COMMAND = re.compile(rb"\*\d*(\r(\n(\$\d*(\r(\n[A-Za-z_-]*\r?)?)?)?)?)?")
_CUT_WORD = re.compile(rb"(\$\d*\r?)?")


class Part(NamedTuple):
    number: int
    is_base: bool
    name: str


class Prefix(NamedTuple):
    """The start of a log, up to the end of its last whole command or transaction."""

    length: int
    is_all_data: bool  # After it comes at most one unfinished write, and zeros.


def parts_among(names: Iterable[str]) -> list[Part]:
    """In the order in which Redis loads them."""
    matches = filter(None, map(_FILE_NAME.fullmatch, names))
    parts = [Part(int(found[1]), found[2] == "base", found[0]) for found in matches]
    return sorted(parts, key=lambda part: (not part.is_base, part.number))


def read_manifest(file: Path) -> list[Part] | None:
    """None unless it is well formed and names one base."""
    lines = file.read_text(errors="replace").splitlines(keepends=True)
    matches = [found for line in lines if (found := _MANIFEST_LINE.fullmatch(line))]
    names = [found[1] for found in matches if found[2] != "h"]  # "h" is due to be deleted.
    parts = parts_among(names)
    is_whole = len(matches) == len(lines) and len(parts) == len(names)
    return parts if is_whole and sum(part.is_base for part in parts) == 1 else None


def manifest_of(parts: list[Part]) -> str:
    return "".join(
        f"file {part.name} seq {part.number} type {'b' if part.is_base else 'i'}\n"
        for part in parts
    )


def starts_as_snapshot(file: Path) -> bool:
    with file.open("rb") as opened:
        return bool(_SNAPSHOT_START.match(opened.read(9)))


def length_without_zeros(file: Path) -> int:
    """A command ends in a newline, so zeros at the end of a log are never part of a whole one."""
    with file.open("rb") as opened:
        end = opened.seek(0, os.SEEK_END)
        while end:
            start = opened.seek(max(end - BLOCK_BYTES, 0))
            if kept := opened.read(end - start).rstrip(b"\0"):
                return start + len(kept)
            end = start
    return 0


def readable_prefix(file: Path) -> Prefix:
    size = length_without_zeros(file)
    if not size:
        return Prefix(0, True)
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), size, prot=mmap.PROT_READ) as log:
        return _scan(log)


def _scan(log: mmap.mmap) -> Prefix:
    whole = at = 0
    is_in_transaction = False
    while at < len(log):
        if not (command := _COMMAND.match(log, at)):
            return Prefix(whole, bool(_CUT_COMMAND.fullmatch(log, at)))
        at = command.end()
        for _ in range(int(command[1])):
            if not (word := _WORD.match(log, at)):
                return Prefix(whole, bool(_CUT_WORD.fullmatch(log, at)))
            end = word.end() + int(word[1]) + 2
            if end > len(log):
                # If commands follow, the length is wrong and the write was not cut short.
                return Prefix(whole, not _COMMAND.search(log, at))
            if log[end - 2 : end] != b"\r\n":
                return Prefix(whole, False)
            at = end
        name = command[2].upper()
        is_in_transaction = name == b"MULTI" or (is_in_transaction and name != b"EXEC")
        if not is_in_transaction:
            whole = at
    return Prefix(whole, True)
