"""A folder of backups that are named by their time."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

_NAME = "oddsmith-%Y-%m-%dT%H%M%S.%fZ.db"


def new_path(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder / datetime.now(UTC).strftime(_NAME)


def surplus(newest: Path, keep: int) -> list[Path]:
    """The backups beside `newest` that are not among the last `keep`.

    It is kept itself even if the clock has been set back, and others seem to be newer.
    """
    others = (path for path in newest.parent.iterdir() if path != newest and _is_backup(path))
    return sorted(others, reverse=True)[keep - 1 :]


def _is_backup(path: Path) -> bool:
    with suppress(ValueError):
        has_our_name = datetime.strptime(path.name, _NAME).strftime(_NAME) == path.name
        return has_our_name and path.is_file() and not path.is_symlink()
    return False
