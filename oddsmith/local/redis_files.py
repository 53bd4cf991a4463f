"""The private Redis's files: checking them before it starts, and saving what can be read."""

import errno
import itertools
import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from oddsmith.folder import DataFolder
from oddsmith.local import append_only
from oddsmith.local.append_only import MANIFEST, Part
from persistence.settings import SetupError

# There from the first change that a repair makes until its last. It holds the cause.
MARKER = "repair-unfinished"

# What Redis logs when it gives up on a file's content, as against a port, a permission or a disk.
_COMPLAINT = re.compile(
    r"(?:Bad file format|Unexpected end of file|Unknown command '.*?') reading the append only "
    r"file [\w.]*\w|Error reading the RDB (?:base file|preamble of the AOF file) [\w.]*\w"
    r"|Internal error in RDB reading|FATAL AOF MANIFEST FILE ERROR|the truncated file is not the"
    r" last file"
)
# The files are sound, but another version of Redis wrote them.
_OTHER_VERSION = re.compile(r"Can't handle RDB format version|Wrong signature")


class DamagedFiles(SetupError):
    def __init__(self, files: "RedisFiles", cause: str) -> None:
        self.files, self.cause = files, cause
        super().__init__(
            f"Redis's files in {files.path} are damaged: {cause}. Run `oddsmith repair --data-dir "
            f"{shlex.quote(str(files.path.parent))}` to go on from what can still be read."
        )


# Asks whether the damaged files may be salvaged, and raises if not.
Consent = Callable[[DamagedFiles], None]


class RedisFiles:
    """Damage is mended unasked only where no acknowledged write can be lost."""

    def __init__(self, folder: DataFolder, say: Callable[[str], None]) -> None:
        self.path = folder.path / "redis"
        self.log = folder.path / "redis.log"
        self._folder = folder
        self._say = say
        self._log_start: int | None = None

    def load(self, try_to_start: Callable[[], bool], consent: Consent | None) -> None:
        """Get Redis running on its files or, with consent, on what can be saved of them."""
        try:
            with suppress(FileNotFoundError):
                raise DamagedFiles(self, (self._folder.path / MARKER).read_text().strip())
            self._start(try_to_start)
        except DamagedFiles as damage:
            if consent is None:
                raise
            consent(damage)
            self._salvage(damage.cause)
            try:
                self._start(try_to_start)
            except DamagedFiles:
                self._discard()
                self._start(try_to_start)

    def check(self) -> None:
        """Cut off a tail that holds no data, and raise for any other damage.

        Reading everything here would slow each start. So this looks for what Redis would
        overlook, and for the rest goes by what Redis logged at its last try.
        """
        parts, complaint = self._listed_parts(), self._complaint()
        if parts and not parts[-1].is_base:
            last = self.path / parts[-1].name
            ends_in_zeros = append_only.length_without_zeros(last) < last.stat().st_size
            if (complaint or ends_in_zeros) and self._cut_tail(last):
                complaint = ""
        if complaint:
            raise DamagedFiles(self, f"Redis cannot load them ({complaint})")
        self._mark_log()

    def finish_repair(self) -> None:
        (self._folder.path / MARKER).unlink()

    def _start(self, try_to_start: Callable[[], bool]) -> None:
        # Each try begins with `check`, which reads why the last one failed, and mends it or raises.
        if any(try_to_start() for _ in range(2)):
            return
        # Redis begins every run with WARNING lines on tuning the kernel.
        reasons = [line for line in self._last_words() if " # WARNING" not in line]
        said = " ".join(line.partition(" # ")[2] for line in reasons[-2:])
        self.check()
        raise SetupError(f"Redis did not start; see {self.log}. {said}".strip())

    def _last_words(self) -> list[str]:
        """The lines that Redis has logged since the last check."""
        if self._log_start is None or not self.log.exists():
            return []
        with self.log.open("rb") as log:
            log.seek(self._log_start)
            return log.read().decode(errors="replace").splitlines()

    def _salvage(self, cause: str) -> None:
        """Keep a copy, and leave only what comes before the damage."""
        copy = self._keep_copy(self._names())
        self._say(f"a copy of Redis's damaged files is in {copy}")
        self._folder.write(MARKER, f"{cause}\n")
        kept = self._cut_to_readable()
        if not kept:
            self._discard()
            return
        self._folder.write(f"redis/{MANIFEST}", append_only.manifest_of(kept))
        for name in set(self._names()) - {MANIFEST, *(part.name for part in kept)}:
            (self.path / name).unlink()
        self._mark_log()

    def _discard(self) -> None:
        """Only after `_salvage`, which has kept a copy."""
        with suppress(FileNotFoundError):
            shutil.rmtree(self.path)
        self._mark_log()

    def _names(self) -> list[str]:
        try:
            return os.listdir(self.path)
        except FileNotFoundError:
            return []

    def _listed_parts(self) -> list[Part]:
        names = self._names()
        listed = append_only.read_manifest(self.path / MANIFEST) if MANIFEST in names else []
        if listed is None:
            raise DamagedFiles(self, f"{MANIFEST} cannot be read")
        for part in listed:
            if part.name not in names:
                raise DamagedFiles(self, f"{part.name} is missing")
            if part.name.endswith(".rdb") and not append_only.starts_as_snapshot(
                self.path / part.name
            ):
                raise DamagedFiles(self, f"{part.name} is not a snapshot")
        # Redis would start without a log that the manifest has lost, and say nothing.
        newest = max((part.number for part in listed if not part.is_base), default=0)
        for part in append_only.parts_among(names):
            if not part.is_base and part.number > newest and (self.path / part.name).stat().st_size:
                fault = f"leaves out {part.name}" if listed else "is missing"
                raise DamagedFiles(self, f"{MANIFEST} {fault}")
        return listed

    def _complaint(self) -> str:
        logged = " ".join(self._last_words())
        found = _COMPLAINT.search(logged)
        return found[0] if found and not _OTHER_VERSION.search(logged) else ""

    def _mark_log(self) -> None:
        self._log_start = self.log.stat().st_size if self.log.exists() else 0

    def _cut_tail(self, file: Path) -> bool:
        """A write that did not finish was never acknowledged, since Redis syncs before that."""
        prefix, size = append_only.readable_prefix(file), file.stat().st_size
        if not prefix.is_all_data:
            raise DamagedFiles(self, f"{file.name} cannot be read past byte {prefix.length}")
        if prefix.length == size:
            return False
        copy = self._keep_copy([file.name])
        os.truncate(file, prefix.length)
        self._say(
            f"cut {size - prefix.length} bytes that held no finished write from the end of {file}, "
            f"as a power cut can leave; a copy of the file is in {copy}"
        )
        return True

    def _cut_to_readable(self) -> list[Part]:
        names = self._names()
        present = append_only.parts_among(names)
        parts = append_only.read_manifest(self.path / MANIFEST) if MANIFEST in names else None
        if [part.is_base for part in present] == [True, False] and len(parts or ()) < 2:
            parts = present  # One base and one log fit together in only one way.
        kept = []
        for part in itertools.takewhile(present.__contains__, parts or ()):
            file = self.path / part.name
            kept.append(part)
            if not part.is_base:
                length = append_only.readable_prefix(file).length
                if length < file.stat().st_size:
                    os.truncate(file, length)
                    break
        return kept

    def _keep_copy(self, names: Iterable[str]) -> Path:
        files = [self.path / name for name in names]
        if sum(file.stat().st_size for file in files) > shutil.disk_usage(self._folder.path).free:
            raise OSError(errno.ENOSPC, "No space left for a copy of Redis's files")
        choices = (self._folder.path / f"redis-copy-{number}" for number in itertools.count(1))
        copy = next(choice for choice in choices if not choice.exists())
        copy.mkdir()
        try:
            for file in files:
                with open(shutil.copy(file, copy), "rb") as copied:
                    os.fsync(copied.fileno())
        except OSError:
            shutil.rmtree(copy)
            raise
        return copy
