"""A disk in memory that drills and tests can fill, without filling the machine's own."""

import errno
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

BLOCK_BYTES = 1 << 20
# Memory is taken only as files grow.
SIZE = "50%"
SPARE_BYTES = 16 * BLOCK_BYTES
# Waits on a pipe from us, so that it unmounts the disk even if we are killed.
_CLEANER = 'trap "" TERM INT HUP; read -r _; umount -l "$1"; rmdir "$1"'


class SmallDisk:
    """A tmpfs on a temporary folder. Get one from `mounted`."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def full(self) -> Iterator[None]:
        # Shrunk first, so that little ballast is needed. Others may be writing meanwhile.
        used = shutil.disk_usage(self.path).used
        self._resize(str(used + SPARE_BYTES))
        try:
            with tempfile.TemporaryFile(dir=self.path, buffering=0) as ballast:
                try:
                    while True:
                        ballast.write(bytes(BLOCK_BYTES))
                except OSError as error:
                    if error.errno != errno.ENOSPC:
                        raise
                yield
        finally:
            self._resize(SIZE)

    def _resize(self, size: str) -> None:
        subprocess.run(["mount", "-o", f"remount,size={size}", self.path], check=True)


@contextmanager
def mounted() -> Iterator[SmallDisk | None]:
    """None where mounting is not permitted."""
    path = tempfile.mkdtemp(prefix="oddsmith-disk-")
    # Others may pass through it, since a scratch PostgreSQL does not run as root.
    mount = ["mount", "-t", "tmpfs", "-o", f"size={SIZE},mode=0711", "oddsmith", path]
    with subprocess.Popen(
        ["/bin/sh", "-c", _CLEANER, "sh", path],
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ):
        is_mounted = (
            shutil.which("mount")
            and not subprocess.run(mount, capture_output=True, check=False).returncode
        )
        yield SmallDisk(Path(path)) if is_mounted else None
