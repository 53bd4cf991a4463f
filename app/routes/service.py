"""About the exchange itself: its limits and its health."""

import asyncio
from contextlib import suppress
from importlib.metadata import version

from flask import Request

from app.http import metrics
from app.http.connection import STREAM_PATH
from app.http.routing import Answer, Call, Routes, origin_of
from app.limits import MAX_BATCH
from engine import money
from engine.errors import Refusal
from engine.public.replies import Payload
from engine.rules.timers import Tick
from persistence.settings import Settings
from persistence.store import STORE_ERRORS
from persistence.webhooks import outbox
from tasks.messages import admission
from tasks.messages.fields import Token
from tasks.messages.parsing import MAX_BODY_BYTES, Schema
from tasks.messages.schemas import MAX_PAGE
from tasks.monitoring import roll, status

VERSION = version("oddsmith")
SQL_WAIT_S = 0.5  # The status matters most while the database is away.

routes = Routes("Service")


class Limits(Payload):
    commands_per_second: int
    public_requests_per_second: int
    batch_size: int
    page_size: int
    body_bytes: int
    open_orders: int
    quantity: int


class Exchange(Payload):
    version: str
    stream_url: str
    limits: Limits
    sign_up: bool
    members_only: bool
    starting_balance: str
    demo: bool
    leaderboard: bool  # Whether others than operators may read it.
    single_sign_on: bool


class Health(Payload):
    status: str = "ok"


def stream_url(settings: Settings, request: Request) -> str:
    scheme, host = origin_of(request)
    return settings.stream_url or f"{scheme.replace('http', 'ws')}://{host}{STREAM_PATH}"


@routes.add("GET /v1/exchange", "open", Exchange)
async def describe_exchange(call: Call) -> Exchange:
    """The version, the WebSocket address and the limits. A rate of 0 means no limit."""
    settings = call.desk.settings
    return Exchange(
        version=VERSION,
        stream_url=stream_url(settings, call.request),
        limits=Limits(
            commands_per_second=settings.rate_limit,
            public_requests_per_second=settings.public_rate_limit,
            batch_size=MAX_BATCH,
            page_size=MAX_PAGE,
            body_bytes=MAX_BODY_BYTES,
            open_orders=settings.max_open_orders,
            quantity=money.MAX_QUANTITY,
        ),
        sign_up=settings.sign_up,
        members_only=call.desk.lookout.kept.members_only,
        starting_balance=money.cash_text(settings.starting_balance),
        demo=call.desk.lookout.kept.demo,
        leaderboard=settings.leaderboard,
        single_sign_on=bool(settings.oidc_issuer),
    )


routes.message("GET /v1/exchange/status", "GET_EXCHANGE_STATUS", "Whether all trading is paused.")
routes.message("POST /v1/exchange/pause", "PAUSE_EXCHANGE", "Pause every market that is open.")
routes.message("POST /v1/exchange/resume", "RESUME_EXCHANGE", "Resume the markets that it paused.")


@routes.add("GET /healthz", "open", Health)
async def is_alive(call: Call) -> Health:
    """Answers whenever this web process is running."""
    return Health()


@routes.add("GET /readyz", "open", Health)
async def is_ready(call: Call) -> Health:
    """Answers 200 only when a command gets through the matcher."""
    await call.ask(Tick())
    return Health()


@routes.add("GET /v1/status", "operator", status.Status)
async def read_status(call: Call) -> status.Status:
    """What is down or has restarted, queue lengths, database lag, and the last 10 s of rates."""
    found = await call.desk.pools.status.run(status.read, call.desk.store, call.desk.sender)
    if all(process.kind != "webhooks" for process in found.processes):
        with suppress(TimeoutError, Refusal, *STORE_ERRORS):
            if await asyncio.wait_for(call.read(outbox.has_webhooks), SQL_WAIT_S):
                found.warnings.append(
                    "No webhooks process is running, so no webhook is sent; start the one in the "
                    "Procfile"
                )
    return found


class OneProcess(Schema):
    process_id = Token(required=True)


@routes.add("DELETE /v1/processes/{processId}", "operator", dict, OneProcess)
async def excuse_process(call: Call, process_id: str) -> dict[str, str]:
    """Say that a silent process was ended on purpose, so that it is no longer a problem."""
    admission.require_writer(call.caller)
    await call.desk.pools.redis.run(roll.excuse, call.desk.store.redis, process_id)
    return {}


@routes.add("GET /metrics", "operator", str)
async def read_metrics(call: Call) -> Answer:
    """Every process's counts and the exchange's gauges, for Prometheus."""
    text = await call.desk.pools.status.run(metrics.render, call.desk)
    return Answer(text, 200, metrics.MEDIA_TYPE)
