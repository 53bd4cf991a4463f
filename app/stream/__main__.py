import asyncio
import resource
import signal
from contextlib import suppress

import click
import uvloop

from app import logs
from app.access import Desk
from app.stream.gateway import MAX_CONNECTIONS, Gateway
from persistence.settings import Settings, SetupError
from persistence.store import Store


async def _serve(host: str, port: int) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await Gateway(Desk(Store(Settings.read()))).serve(host, port, stop)


@click.command()
@click.option("--host", default="127.0.0.1")
@click.option("--port", type=int, required=True)
def main(host: str, port: int) -> None:
    logs.configure()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (min(2 * MAX_CONNECTIONS, most_files), most_files)
        )
    try:
        uvloop.run(_serve(host, port))
    except SetupError as error:
        raise click.ClickException(str(error)) from None


main()
