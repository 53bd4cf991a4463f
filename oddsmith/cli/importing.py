"""`oddsmith markets import`."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import click

from app.sheets.cells import Conventions
from app.sheets.table import Ignored
from oddsmith.cli import describing, output, sheet_files
from oddsmith.cli.connection import connected
from oddsmith.client import Client
from oddsmith.client.errors import OddsmithError, OutcomeUnknown

if TYPE_CHECKING:
    from oddsmith.sheets.markets import MarketSheet
    from oddsmith.sheets.trial import Creation

# With the longest texts, so many still fit in one request, as does the largest event.
MARKETS_IN_A_BATCH = 25

_MARKETS: output.Columns = {
    "Market": "market",
    "Event": "event",
    "Subsidy": lambda market: None if market.event else market.subsidy,
    "Chance": lambda market: describing.percent(market.chance),
    "Below": "below",
    "Payout": "payout",
    "Tick": "tick",
    "Fee rate": "fee_rate",
    "Max exposure": lambda market: None if market.event else market.max_exposure,
    "Opens": "opens_at",
    "Closes": "closes_at",
    "Tags": "tags",
    "Title": "title",
}
_EVENTS: output.Columns = {
    "Event": "event",
    "Outcomes": lambda event: len(event.markets),
    "Subsidy": "subsidy",
    "Max exposure": "max_exposure",
    "Title": "title",
}


def _read_zone(_: click.Context, __: click.Parameter, name: str | None) -> ZoneInfo | None:
    try:
        return None if name is None else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise click.BadParameter("name a zone such as UTC or Europe/Berlin") from None


@click.command("import")
@sheet_files.sheet_options
@click.option("--skip-existing", is_flag=True, help="Pass over markets and events that exist.")
@click.option("--timezone", "zone", callback=_read_zone, help="Of times that name no zone.")
@click.option("--time-of-day", type=click.DateTime(["%H:%M"]), help="For dates that have none.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 01/02/2030.")
@connected()
def import_markets(
    client: Client,
    file: Path,
    dry_run: bool,
    skip_existing: bool,
    ignore_column: tuple[str, ...],
    ignore_unknown_columns: bool,
    time_of_day: datetime | None,
    encoding: str,
    as_json: bool,
    **spelling: Any,
) -> None:
    """Create markets and events from a CSV file, if every row is right.

    The columns are market and title, and optionally subsidy, chance (35% or 0.35), tags,
    description, resolution source, payout, tick, fee rate, max exposure, opens at and closes at.

    Rows with the same event, which is its question or its id, are its outcomes. They share one
    subsidy and max exposure, and may have an event title and, for ranges, an upper bound in below.
    """
    from oddsmith.sheets.markets import MarketSheet  # It loads the server's rules, which is slow.

    conventions = Conventions(time_of_day=time_of_day.time() if time_of_day else None, **spelling)
    ignored = Ignored(ignore_column, ignore_unknown_columns)
    existing = {market.market: market.event for market in client.markets()}
    text = sheet_files.read(file, encoding, "market")
    sheet = MarketSheet(text, conventions, ignored, existing, skip_existing)
    if sheet.problems:
        raise sheet_files.refusal(file, sheet.problems, "market")
    sheet_files.note_unread(sheet.unread_columns)
    for notice in _notices(sheet):
        output.notice(notice)
    if not dry_run:
        _create(client, sheet.creations)
    if as_json:
        made = {"markets": sheet.markets, "events": sheet.events}
        output.print_json({"created": not dry_run, **made, "skipped": sheet.skipped})
    else:
        _show(sheet, dry_run)


def _notices(sheet: "MarketSheet") -> Iterator[str]:
    for creation in sheet.creations:
        if creation.markets[0].chance and not creation.subsidy:
            yield f"The {creation.name} has no subsidy, so no house will quote its chance."
        if creation.event and creation.event.title == creation.event.event:
            yield f"The {creation.name} has its id for a title; a column 'event title' gives one."


def _show(sheet: "MarketSheet", dry_run: bool) -> None:
    if sheet.markets:
        output.print_table(sheet.markets, _MARKETS, spare=("Tags", "Event"))
    if sheet.events:
        click.echo()
        output.print_table(sheet.events, _EVENTS)
    counts = {
        "Events among them": len(sheet.events),
        "Subsidies in all": sum(creation.subsidy for creation in sheet.creations),
        "Skipped, as they exist": len(sheet.skipped),
    }
    click.echo(
        f"Markets {'that would be ' if dry_run else ''}created: {len(sheet.markets)}."
        + "".join(f" {label}: {output.spell(count)}." for label, count in counts.items() if count)
    )


def _create(client: Client, creations: "list[Creation]") -> None:
    created, total = 0, sum(len(creation.markets) for creation in creations)
    try:
        for batch in _batches(creations):
            results = client.batch(creation.request for creation in batch)
            failures = []
            for creation, result in zip(batch, results, strict=True):
                if isinstance(result, OddsmithError):
                    result.message = f"{creation.name}: {result.message}"
                    failures.append(result)
                else:
                    created += len(creation.markets)
            if failures:
                raise failures[0]
    except OddsmithError as error:
        if created or isinstance(error, OutcomeUnknown):
            error.message += (
                f"\n{created} of {total} markets are known to be created; "
                "run it again with --skip-existing for the rest"
            )
        raise


def _batches(creations: "list[Creation]") -> "Iterator[list[Creation]]":
    batch: list[Creation] = []
    for creation in creations:
        if batch and sum(len(each.markets) for each in (*batch, creation)) > MARKETS_IN_A_BATCH:
            yield batch
            batch = []
        batch.append(creation)
    yield batch
