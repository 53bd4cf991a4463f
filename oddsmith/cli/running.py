"""Starting an exchange, and seeing how it is."""

import json
import os
import shlex
import shutil
import signal
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import click
import msgspec

from oddsmith import demo
from oddsmith.cli.connection import is_typed
from oddsmith.cli.options import data_dir_option, json_option
from oddsmith.cli.servers import names_own_servers, opened_store, plain_errors, used_folder
from oddsmith.client import Client
from oddsmith.client.errors import OddsmithError
from oddsmith.folder import DataFolder
from oddsmith.local.settings_file import SERVERS
from oddsmith.local.supervisor import Supervisor, usual_web_processes
from persistence.redis import redis_server
from persistence.settings import Settings, refuse_near_misses
from persistence.store import Store


@click.command()
@data_dir_option
@click.option("--port", type=click.IntRange(1, 65533), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--demo", "is_demo", is_flag=True, help="Play money and bots, in a folder of its own."
)
@click.option(
    "--web-processes",
    type=click.IntRange(1, 64),
    default=usual_web_processes,
    help="One for every two cores, and at most 4, unless given.",
)
def up(data_dir: Path | None, port: int, host: str, is_demo: bool, web_processes: int) -> None:
    """The API and its streams are on PORT, and Flower on PORT+2. Without
    REDIS_URL and DATABASE_URL it keeps a private Redis and SQLite in the data folder.
    Settings come from the environment, and else from settings.env in that folder.
    """
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: stop.set())
    os.umask(0o077)
    folder = DataFolder.named(data_dir, is_demo)
    with plain_errors():
        refuse_near_misses(os.environ)
        given = {**os.environ, "ODDSMITH_DEMO": "on" if is_demo else ""}
        if is_demo:  # It does not use them, so it must not be on record as running on them.
            given |= dict.fromkeys(SERVERS, "")
        supervisor = Supervisor(folder, given, stop)
    with plain_errors(), suppress(KeyboardInterrupt), supervisor.holding_folder():
        demo.keep_apart(folder, is_demo)
        supervisor.start_exchange(host, port, web_processes)
        if is_demo:
            bots = [sys.executable, "-P", "-m", "oddsmith.demo.bots", supervisor.url]
            supervisor.start("bots", shlex.join(bots))
        option = f" --data-dir {shlex.quote(str(folder.path))}" if data_dir else ""
        click.echo(
            "Oddsmith is running. Ctrl-C stops it.\n"
            f"  Web app   {supervisor.url}{'  (sign up for play money)' if is_demo else ''}\n"
            f"  API       {supervisor.url}/docs\n"
            f"  Streams   ws{supervisor.url.removeprefix('http')}/stream\n"
            f"  Flower    {supervisor.environment['ODDSMITH_FLOWER_URL']}\n"
            f"  Access    {_describe_access(supervisor.url)}\n"
            f"  Data      {folder.path}\n"
            f"  Keys      {_own_command()} keys{option}"
        )
        supervisor.supervise()


@click.command()
@data_dir_option
@json_option
def status(data_dir: Path | None, as_json: bool) -> None:
    """Exits with 1 unless the exchange is healthy. With --json, look at `healthy` instead."""
    from tasks.monitoring import status as exchange_status
    from tasks.transport.sender import Sender

    run: dict[str, Any] = {"environment": os.environ, "pids": {}}
    try:
        if not names_own_servers(data_dir):
            folder = used_folder(data_dir)
            if not folder.is_running():
                raise click.ClickException(f"the exchange in {folder.path} is not running")
            run = folder.last_run()
            try:
                folder.require_room()
            except OSError as error:
                raise click.ClickException(
                    f"cannot write in {folder.path}: {error.strerror}"
                ) from None
        with plain_errors():
            store = Store(Settings.read(run["environment"]))
            found = exchange_status.read(store, Sender(store))
    except click.ClickException as error:
        if as_json:
            click.echo(
                json.dumps({"healthy": False, "problems": [error.message], "pids": run["pids"]})
            )
        raise
    if as_json:
        click.echo(json.dumps(msgspec.to_builtins(found) | {"pids": run["pids"]}, indent=2))
    else:
        latency = f"median <= {found.latency_median_ms} ms, p99 <= {found.latency_p99_ms} ms"
        lines = [
            ("Health", "healthy" if found.healthy else "NOT HEALTHY"),
            *(("Problem", problem) for problem in found.problems),
            *(("Warning", warning) for warning in found.warnings),
            ("Leader", f"{found.leader or 'none'} ({found.failovers} failovers)"),
            ("Rate", f"{found.orders_per_second} orders/s, {found.commands_per_second} commands/s"),
            ("Latency", latency if found.latency_median_ms else "no recent commands"),
            ("Queues", ", ".join(f"{name} {length}" for name, length in found.queues.items())),
            ("SQL lag", f"{found.persistence_lag} entries, {found.unsaved_rows} rows"),
            ("Processes", ", ".join(f"{name} {pid}" for name, pid in run["pids"].items())),
        ]
        click.echo("\n".join(f"{label:<10}{text}" for label, text in lines if text))
        raise SystemExit(0 if found.healthy else 1)


@click.command()
@data_dir_option
def keys(data_dir: Path | None) -> None:
    """The lines suit a shell: eval "$(oddsmith keys)". Flower's user name is operator."""
    environment = used_folder(data_dir).last_run().get("environment")
    if not environment:
        raise click.ClickException("there are no keys until `oddsmith up` has run in this folder")
    for name in ("ODDSMITH_OPERATOR_KEY", "ODDSMITH_FLOWER_PASSWORD", "REDIS_URL", "DATABASE_URL"):
        note = "  # user: operator" if "FLOWER" in name else ""
        click.echo(f"{name}={shlex.quote(environment.get(name, ''))}{note}")


@click.command()
@data_dir_option
def migrate(data_dir: Path | None) -> None:
    """This is the Procfile's release step, which reads REDIS_URL and DATABASE_URL. Without them
    it works on a data folder.
    """
    from persistence.sql import schema

    names_servers = not is_typed("data_dir") and all(map(os.environ.get, SERVERS))
    with plain_errors(), ExitStack() as exits:
        store = (
            Store(Settings.read()) if names_servers else exits.enter_context(opened_store(data_dir))
        )
        if not store.settings.allow_unsafe_redis:
            redis_server.require_durable(store.redis)
        schema.migrate(store.database)


def _describe_access(url: str) -> str:
    try:
        with Client(url, retry_for_s=10) as client:
            exchange = client.exchange()
    except OddsmithError:  # It has failed since it was ready, and is about to be restarted.
        return f"see {url}/v1/exchange"
    readers = "Only members" if exchange.members_only else "Anyone"
    joining = "anyone may sign up" if exchange.sign_up else "only an operator adds users"
    return f"{readers} may read the markets, and {joining}"


def _own_command() -> str:
    """How to run this program again from the same shell."""
    beside_python = Path(sys.executable).with_name("oddsmith")
    return "oddsmith" if shutil.which("oddsmith") else shlex.quote(str(beside_python))
