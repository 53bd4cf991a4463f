"""The log of a web process."""

import logging
import random
import time

from flask import Request

from tasks.messages.parsing import printable

REPEAT_INTERVAL_S = 1.0


def configure() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("app").setLevel(logging.INFO)


def new_request_id() -> str:
    return f"{random.getrandbits(48):012x}"


def describe(request_id: str, request: Request, status: int) -> str:
    """A request for the log, without its query, headers or body, which may hold secrets."""
    return f"request={request_id} {request.method} {printable(request.path)} {status}"


class Repeats:
    """Thins out log lines of a kind that an outage would repeat for every request."""

    def __init__(self) -> None:
        self._logged_at: dict[object, float] = {}

    def is_news(self, kind: object) -> bool:
        now = time.monotonic()
        if now - self._logged_at.get(kind, -REPEAT_INTERVAL_S) < REPEAT_INTERVAL_S:
            return False
        self._logged_at[kind] = now
        return True
