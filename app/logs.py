"""The log of the web and stream processes."""

import logging
import time

REPEAT_INTERVAL_S = 1.0

_logged_at: dict[object, float] = {}


def configure() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("app").setLevel(logging.INFO)


def is_news(kind: object) -> bool:
    """Whether to log an event of a kind that an outage would repeat for every request."""
    now = time.monotonic()
    if now - _logged_at.get(kind, -REPEAT_INTERVAL_S) < REPEAT_INTERVAL_S:
        return False
    _logged_at[kind] = now
    return True
