"""Moments and periods of the past, as people type them."""

from collections.abc import Callable
from datetime import UTC, datetime, time, timedelta, timezone
from functools import wraps
from typing import Any

import click

from app.sheets import cells
from oddsmith.cli.options import Decorator, together
from oddsmith.cli.output import spell
from oddsmith.client import Client, errors

# Marks a time that named no zone. The real offset depends on the date.
_LOCAL = timezone(timedelta(0), "local")
_SPELLING = "write it like 2030-01-31, '2030-01-31 18:00' or 2030-01-31T18:00:00Z"


def moment_option(name: str, about: str, *parameter: str) -> Decorator:
    return click.option(name, *parameter, metavar="TIME", callback=_read_moment, help=about)


def period_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --from and --to, as `start` and `end`."""

    @wraps(command)
    def run(**options: Any) -> None:
        start, end = options["start"], options["end"]
        if start and end and start >= end:
            raise click.UsageError(
                "--from must be before --to, which is not included; "
                "for one whole day, give the next day as --to"
            )
        command(**options)

    local = "A time with no zone is local, and a bare date is the start of that day."
    return together(
        moment_option("--from", f"At or after this. {local}", "start"),
        moment_option("--to", "Before this: it is not included.", "end"),
    )(run)


def fixed_end(client: Client, start: datetime | None, end: datetime | None) -> datetime:
    """An end that has passed, so that trading cannot add to the period while it is being read."""
    now = datetime.now(UTC)
    if end and end <= now:
        return end
    if start and start >= now:
        raise click.UsageError(f"--from is in the future; it is now {spell(now)}")
    # The matcher answers this only after the commands that it had already stamped with a time.
    try:
        client.exchange_status()
    except errors.Unavailable as error:
        advice = "A time that has passed, given with --to or --at, needs no matcher"
        raise errors.Unavailable(f"{error.message}. {advice}") from None
    return now.replace(microsecond=now.microsecond // 1000 * 1000)


def _read_moment(_: click.Context, __: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        moment = _as_typed(text.strip())
        if moment.tzinfo is None and moment.astimezone() != moment.replace(fold=1).astimezone():
            if moment.time() != time():
                raise ValueError("is skipped or repeated by a clock change; add its offset")
            # Where clocks change at midnight, the day starts at the first moment that is in it.
            readings = sorted(moment.replace(fold=fold).astimezone() for fold in (0, 1))
            moment = next(each for each in readings if each.date() == moment.date())
        return moment.astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise click.BadParameter(f"{text!r} {error}") from None


def _as_typed(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    try:
        moment = cells.read_time(text, cells.Conventions(zone=_LOCAL, time_of_day=time()))
    except ValueError as error:  # Its advice names options that only an import has.
        cause = str(error).partition(";")[0]
        if cause.startswith("could be"):
            cause = "could have the day or the month first"
        raise ValueError(f"{cause}; {_SPELLING}") from None
    return moment.replace(tzinfo=None) if moment.tzinfo is _LOCAL else moment
