"""Flower with a password and bounded memory: `python -m tasks.monitoring.flower_server`."""

import os
import sys

from redis.connection import parse_url

from persistence.settings import Settings
from tasks.transport.broker import app_on

USER = "operator"


def main() -> None:
    settings = Settings.read()
    password = settings.flower_password
    if not password or "," in password:  # Flower reads a comma as the start of another login.
        raise SystemExit("Flower cannot start: set ODDSMITH_FLOWER_PASSWORD, with no comma in it")
    # In the environment, because anyone on the machine can read a command line.
    os.environ["FLOWER_BASIC_AUTH"] = f"{USER}:{password}"
    app = app_on(settings.redis_url)
    app.set_current()
    if settings.redis_url.startswith("rediss://"):
        # Flower's broker page takes TLS options from this setting alone, not from the URL.
        options = parse_url(settings.redis_url).items()
        app.conf.broker_use_ssl = {name: value for name, value in options if name[:4] == "ssl_"}
    bounds = ["--max_tasks=5000", "--max_workers=100", "--purge_offline_workers=60"]
    app.start(
        ["-q", "flower", "--logging=warning", "--enable_events=false", *bounds, *sys.argv[1:]]
    )


if __name__ == "__main__":
    main()
