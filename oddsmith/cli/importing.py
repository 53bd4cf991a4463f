"""`oddsmith markets import`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import click

from oddsmith.cli import output
from oddsmith.cli.connection import connected
from oddsmith.client import Client, messages
from oddsmith.client.errors import Invalid, OddsmithError, OutcomeUnknown
from oddsmith.client.models import Market
from oddsmith.sheets.cells import Conventions
from oddsmith.sheets.table import BadLine, Ignored, decode

if TYPE_CHECKING:
    from oddsmith.sheets.markets import NewMarket

# With the longest texts, so many still fit in one request.
MARKETS_IN_A_BATCH = 25

_COLUMNS = {
    "Market": "market",
    "Payout": "payout",
    "Tick": "tick",
    "Fee rate": "fee_rate",
    "Opens": "opens_at",
    "Closes": "closes_at",
    "Title": "title",
}


def _read_zone(_: click.Context, __: click.Parameter, name: str | None) -> ZoneInfo | None:
    try:
        return None if name is None else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise click.BadParameter("name a zone such as UTC or Europe/Berlin") from None


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Check and show the markets, and create none.")
@click.option("--skip-existing", is_flag=True, help="Pass over rows whose market exists.")
@click.option("--ignore-column", multiple=True, metavar="NAME", help="May be repeated.")
@click.option("--ignore-unknown-columns", is_flag=True, help="Pass over all that are not known.")
@click.option("--timezone", "zone", callback=_read_zone, help="Of times that name no zone.")
@click.option("--time-of-day", type=click.DateTime(["%H:%M"]), help="For dates that have none.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 01/02/2030.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="How to read 1,000.")
@click.option("--encoding", default="utf-8", show_default=True)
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
    """Create markets from a CSV file, if every row is right.

    The columns are market and title, and optionally description, resolution source, payout,
    tick, fee rate, opens at and closes at.
    """
    from oddsmith.sheets.markets import MarketSheet  # It loads the server's rules, which is slow.

    conventions = Conventions(time_of_day=time_of_day.time() if time_of_day else None, **spelling)
    ignored = Ignored(ignore_column, ignore_unknown_columns)
    existing = (market.market for market in client.markets())
    sheet = MarketSheet(_read(file, encoding), conventions, ignored, existing, skip_existing)
    if sheet.problems:
        raise _refusal(file, sheet.problems)
    for heading in sheet.unread_columns:
        click.echo(f"The column {heading!r} is not read.", err=True)
    if not dry_run:
        _create(client, sheet.markets)
    if not as_json:
        output.print_table(sheet.markets, _COLUMNS)
    result = {"created": not dry_run, "markets": sheet.markets, "skipped": sheet.skipped}
    sentence = f"Markets {'that would be ' if dry_run else ''}created: {len(sheet.markets)}."
    skipped = f" Skipped, as they exist: {len(sheet.skipped)}." if sheet.skipped else ""
    output.report(result, as_json, sentence + skipped)


def _read(file: Path, encoding: str) -> str:
    try:
        return decode(file.read_bytes(), encoding)
    except BadLine as bad:
        raise _refusal(file, {bad.line: [bad.problem]}) from None
    except (LookupError, UnicodeError):  # The second is from codecs that are not for files.
        raise click.BadParameter(f"{encoding} is not known", param_hint="--encoding") from None


def _refusal(file: Path, problems: dict[int, list[str]]) -> Invalid:
    by_line = {f"line {line}": causes for line, causes in problems.items()}
    lines = [f"{line}: {cause}" for line, causes in by_line.items() for cause in causes]
    return Invalid("\n".join([f"no market was created from {file}", *lines]), by_line)


def _create(client: Client, markets: "list[NewMarket]") -> None:
    created = 0
    try:
        for start in range(0, len(markets), MARKETS_IN_A_BATCH):
            batch = markets[start : start + MARKETS_IN_A_BATCH]
            results = client.batch(messages.create_market(**row.terms()) for row in batch)
            created += sum(isinstance(result, Market) for result in results)
            for row, result in zip(batch, results, strict=True):
                if isinstance(result, OddsmithError):
                    result.message = f"market {row.market}: {result.message}"
                    raise result
    except OddsmithError as error:
        if created or isinstance(error, OutcomeUnknown):
            error.message += (
                f"\n{created} of {len(markets)} are known to be created; "
                "run it again with --skip-existing for the rest"
            )
        raise
