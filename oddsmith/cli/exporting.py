"""`oddsmith markets export`."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from oddsmith import files
from oddsmith.cli import output
from oddsmith.cli.connection import connected
from oddsmith.cli.market_data import candle_option
from oddsmith.cli.periods import fixed_end, period_options
from oddsmith.client import Client
from oddsmith.sheets import history
from oddsmith.sheets.export import write_csv
from oddsmith.sheets.history import Columns, Row

BAR_STEPS = 1000
ROWS_PER_REDRAW = 1000

Writer = Callable[[Path, Columns, Iterable[Row]], None]


@click.command()
@click.argument("markets", nargs=-1, metavar="[MARKET]...")
@click.option("--event", "events", multiple=True, help="All of this event's markets.")
@period_options
@click.option(
    "--out",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    help="The folder to write in, made if need be.  [default: this one]",
)
@click.option(
    "--format",
    "suffix",
    type=click.Choice(["csv", "parquet"], case_sensitive=False),
    default="csv",
    show_default=True,
)
@click.option(
    "--only",
    type=click.Choice(list(history.TABLES), case_sensitive=False),
    multiple=True,
    help="Write just this file. Repeat it for several.",
)
@candle_option
@click.option("--overwrite", is_flag=True, help="Replace files that exist.")
@connected()
def export(
    client: Client,
    markets: Sequence[str],
    events: Sequence[str],
    start: datetime | None,
    end: datetime | None,
    folder: Path,
    suffix: str,
    only: Sequence[str],
    interval: str,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Write trades, candles, chances and the book's changes to a file each, oldest first.

    \b
    oddsmith markets export rain --from 2030-01-01 --to 2030-02-01 --out january
    """
    write = _parquet_writer() if suffix == "parquet" else _write_csv
    names = _find_markets(client, markets, events)
    scope = history.Scope(start, fixed_end(client, start, end), interval)
    paths = {table: folder / f"{table}.{suffix}" for table in only or history.TABLES}
    counts = dict.fromkeys(paths, 0)
    try:
        _require_room(paths.values(), overwrite)
        folder.mkdir(parents=True, exist_ok=True)
        # The files take their names only once all of them are whole.
        with TemporaryDirectory(dir=folder, prefix=".export-") as drafts:
            for table, path in paths.items():
                rows = _counted(history.read(client, table, names, scope), table, scope.end, counts)
                write(Path(drafts, path.name), history.TABLES[table].columns, rows)
                files.sync(Path(drafts, path.name))
            _require_room(paths.values(), overwrite)
            for path in paths.values():
                Path(drafts, path.name).replace(path)
    except OSError as error:
        raise click.ClickException(f"cannot write in {folder}: {error.strerror}") from None
    for name in names if "book" in paths else ():
        _warn_of_missing_books(client, name, scope)
    written = [{"file": str(path), "rows": counts[table]} for table, path in paths.items()]
    if as_json:
        output.print_json({"markets": names, "from": start, "to": scope.end, "files": written})
    else:
        output.console().print(output.table(("File", "Rows"), [[*f.values()] for f in written]))
        click.echo(f"Up to {scope.end.isoformat(timespec='milliseconds')}, which is not included.")


def _find_markets(client: Client, markets: Sequence[str], events: Sequence[str]) -> list[str]:
    if not (markets or events):
        raise click.UsageError("name one or more markets, or give --event")
    found = [client.market(market) for market in markets]
    found += [market for event in events for market in client.event(event).markets]
    return list(dict.fromkeys(market.market for market in found))


def _warn_of_missing_books(client: Client, name: str, scope: history.Scope) -> None:
    market = client.market(name)
    start = max(market.created_at, scope.start or market.created_at)
    if start >= scope.end:
        return
    first = next(client.depth_changes(name, start=start, end=scope.end), None)
    if first is None or (first.time or start) > start:
        when = f"before {first.time.isoformat()}" if first and first.time else "in this period"
        cause = "it has been deleted as old, or version 0.1 did not keep it"
        click.echo(f"Warning: {name} has no book on record {when}: {cause}.", err=True)


def _require_room(paths: Iterable[Path], overwrite: bool) -> None:
    for path in paths:
        if path.is_dir():
            raise click.ClickException(f"{path} is a folder; name another place with --out")
        if path.exists() and not overwrite:
            raise click.ClickException(f"{path} exists; pass --overwrite, or another --out")


def _write_csv(path: Path, columns: Columns, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, list(columns), rows)


def _parquet_writer() -> Writer:
    try:
        from oddsmith.sheets.parquet import write_parquet
    except ImportError as error:
        raise click.ClickException(
            f"Parquet needs pyarrow ({error}). In Oddsmith's source folder, run "
            'pip install ".[parquet]", or else export as CSV'
        ) from None
    return write_parquet


def _counted(
    rows: Iterator[Row], table: str, end: datetime, counts: dict[str, int]
) -> Iterator[Row]:
    """Shows a bar on a terminal. It goes by the rows' times, since their number is not known."""
    with click.progressbar(
        range(BAR_STEPS),
        label=f"{table:<8}",
        file=sys.stderr,
        hidden=not sys.stderr.isatty(),
        show_eta=False,
        item_show_func=lambda _: f"{counts[table]:,} rows",
    ) as bar:
        first = None
        for row in rows:
            first = first or row[0]
            counts[table] += 1
            if counts[table] % ROWS_PER_REDRAW == 0:
                bar.update(max(int(BAR_STEPS * (row[0] - first) / (end - first)) - bar.pos, 0))
                bar.render_progress()
            yield row
        bar.update(BAR_STEPS - bar.pos)
