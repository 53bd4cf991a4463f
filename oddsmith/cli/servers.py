"""How an operator's command reaches Redis and the database directly."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import click
from redis import RedisError
from sqlalchemy.exc import DBAPIError

from oddsmith.folder import DataFolder
from oddsmith.local.redis_files import Consent
from oddsmith.local.settings_file import SERVERS
from oddsmith.local.supervisor import Supervisor
from persistence.settings import Settings, SetupError
from persistence.store import Store

REDIS_TIMEOUT_S = 30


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
    if data_dir or not all(os.environ.get(name) for name in SERVERS):
        return False
    folder = DataFolder.find(None)
    runs_on = folder.last_run()["environment"] if folder.is_running() else {}
    return any(runs_on.get(name) != os.environ[name] for name in SERVERS)


def used_folder(data_dir: Path | None) -> DataFolder:
    folder = DataFolder.find(data_dir)
    if not folder.is_set_up():
        raise click.ClickException(
            f"no exchange has run in {folder.path}. Start one with `oddsmith up`, name another "
            "folder with --data-dir, or set REDIS_URL and DATABASE_URL."
        )
    return folder


@contextmanager
def opened_store(
    data_dir: Path | None, may_be_new: bool = False, consent: Consent | None = None
) -> Iterator[Store]:
    """The exchange's servers. If it is stopped, its private Redis runs for the time being."""
    with plain_errors(), ExitStack() as exits:
        os.umask(0o077)
        environment: Mapping[str, str] = os.environ
        if not names_own_servers(data_dir):
            folder = DataFolder.named(data_dir) if may_be_new else used_folder(data_dir)
            run = folder.last_run()
            named = {name: url for name in SERVERS if (url := os.environ.get(name))}
            if folder.is_running():
                environment = run["environment"]
                if other := [
                    name
                    for name, url in named.items()
                    if url != run["given"].get(name, environment[name])
                ]:
                    raise SetupError(
                        f"{other[0]} is not what the exchange in {folder.path} is running on; "
                        "unset it, or stop that exchange"
                    )
            else:
                given = {**run.get("given", os.environ), **named}
                supervisor = Supervisor(folder, given, threading.Event())
                exits.enter_context(supervisor.holding_folder(consent))
                environment = supervisor.environment
        yield exits.enter_context(closing(Store(Settings.read(environment), REDIS_TIMEOUT_S)))
