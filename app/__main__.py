"""Wires up a web process: `python -m app --port N`. The API and the streams share its loop."""

import asyncio
import gc
import logging
import os
import socket

import click
import uvloop

from app import logs
from app.access import Desk
from app.http.server import Server
from app.stream.gateway import Gateway
from app.web import create_app
from persistence.settings import Settings, SetupError
from persistence.store import Store
from tasks.monitoring import pulse, roll


async def serve(settings: Settings, listener: socket.socket) -> None:
    desk = Desk(Store(settings))
    gateway = Gateway(desk)
    server = Server(create_app(desk), gateway, desk)
    attendance = roll.Attendance(desk.store.redis, "web")
    gc.freeze()  # What is loaded by now stays, so the collector need not look at it again.
    gc.set_threshold(20_000)  # Nearly all that a request makes is freed without it.
    async with asyncio.TaskGroup() as group:
        signs_of_life = (pulse.beat_on_this_loop(), attendance.answer_on_this_loop())
        jobs = (desk.arrivals.keep_time(), gateway.run(), *signs_of_life)
        running = list(map(group.create_task, jobs))
        await server.run(listener)
        attendance.sign_off()  # Not reached after a failure, which must show as one.
        for job in running:
            job.cancel()
    desk.store.counters.flush()


@click.command()
@click.option("--host", default="127.0.0.1")
@click.option("--port", type=int, required=True)
@click.option("--share-port", is_flag=True, help="Let the system deal connections among several.")
def main(host: str, port: int, share_port: bool) -> None:
    logs.configure()
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    is_dual = host == "::" and socket.has_dualstack_ipv6()
    exit_code = 1
    try:
        settings = Settings.read()
        listener = socket.create_server(
            (host, port), family=family, reuse_port=share_port, dualstack_ipv6=is_dual
        )
        uvloop.run(serve(settings, listener))
        exit_code = 0
    except (SetupError, OSError) as error:
        click.echo(f"The web process cannot start: {error}", err=True)
    except Exception:
        logging.getLogger("app").exception("The web process failed")
    os._exit(exit_code)  # A usual exit would wait for threads that a frozen database is holding.


if __name__ == "__main__":
    main()
