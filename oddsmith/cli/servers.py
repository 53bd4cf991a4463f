"""How an operator's command reaches Redis and the database directly."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from redis import RedisError
from sqlalchemy.exc import DBAPIError

from oddsmith.folder import DataFolder
from persistence.settings import SetupError


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise click.ClickException(str(error)) from None
    except RedisError as error:
        raise click.ClickException(f"cannot use Redis: {error}") from None
    except DBAPIError as error:
        raise click.ClickException(f"cannot use the database: {error.orig}".strip()) from None


def names_own_servers(data_dir: Path | None) -> bool:
    """Whether the environment describes a deployment that has no data folder."""
    return data_dir is None and all(os.environ.get(name) for name in ("REDIS_URL", "DATABASE_URL"))


def used_folder(data_dir: Path | None) -> DataFolder:
    folder = DataFolder.find(data_dir)
    if not folder.last_run():
        raise click.ClickException(
            f"no exchange has run in {folder.path}. Start one with `oddsmith up`, name another "
            "folder with --data-dir, or set REDIS_URL and DATABASE_URL."
        )
    return folder
