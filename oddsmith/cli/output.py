"""Printing for people and for scripts. Whatever users wrote is shown as text, and never obeyed."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import chain, islice
from typing import Any, TypeVar

import click
import msgspec
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from oddsmith.client.errors import OddsmithError
from oddsmith.sheets.export import write_csv

T = TypeVar("T")

TABLE_ROWS = 50
PIPE_WIDTH = 10_000
WIDEST = 32  # A longer cell may as well be folded.

# Control characters, and those that reorder or break a line.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

# Each column's heading, and the attribute that it shows or a function of the item.
Columns = Mapping[str, str | Callable[[Any], object]]


def harmless(text: str) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def spell(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}Z"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(spell, value))
    return "" if value is None else harmless(str(value))


def console() -> Console:
    """A pipe has no width, so its rows are never folded."""
    return Console(width=None if sys.stdout.isatty() else PIPE_WIDTH)


def table(headings: Iterable[str], rows: Sequence[Sequence[object]]) -> Table:
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        has_numbers = any(type(row[index]) in (int, Decimal) for row in rows)
        made.add_column(heading, justify="right" if has_numbers else "left", overflow="fold")
    for row in rows:
        made.add_row(*(Text(spell(value)) for value in row))
    return made


def print_json(value: object) -> None:
    click.echo(msgspec.json.encode(value))


def report(result: object, as_json: bool, sentence: str) -> None:
    if as_json:
        print_json(result)
    else:
        click.echo(harmless(sentence))


def notice(sentence: str) -> None:
    """On standard error, so that it never mixes with JSON or CSV."""
    click.echo(harmless(sentence), err=True)


def with_progress(items: Sequence[T], label: str) -> Iterator[T]:
    """Shows a bar, but only on a terminal."""
    is_hidden = not (items and sys.stderr.isatty())
    with click.progressbar(items, label=label, file=sys.stderr, hidden=is_hidden) as bar:
        yield from bar


def print_fields(fields: Iterable[tuple[str, object]]) -> None:
    """Each on a line of its own, but for the empty ones."""
    for label, value in fields:
        if text := spell(value):
            click.echo(f"{label.replace('_', ' ').capitalize():<19}{text}")


def print_table(items: Iterable[Any], columns: Columns, spare: Sequence[str] = ()) -> None:
    """A terminal that is too narrow loses the empty columns, and then the `spare` ones in order."""
    listed, screen = list(items), console()
    cells = {heading: [_cell(item, pick) for item in listed] for heading, pick in columns.items()}
    texts = {heading: list(map(spell, values)) for heading, values in cells.items()}
    widths = {heading: min(max(map(len, [heading, *texts[heading]])), WIDEST) for heading in texts}
    for heading in (*(name for name in texts if listed and not any(texts[name])), *spare):
        if sum(widths[shown] + 2 for shown in cells) > screen.width:
            cells.pop(heading, None)
    screen.print(table(cells, list(zip(*cells.values(), strict=True))))


def row_limit(limit: int | None, as_json: bool, as_csv: bool) -> int:
    """How many rows of a list to print; 0 is all."""
    if as_json and as_csv:
        raise click.UsageError("choose --json or --csv, not both")
    if limit is None:
        return 0 if as_json or as_csv else TABLE_ROWS
    return limit


def print_list(
    items: Iterable[Any],
    columns: Columns,
    as_json: bool,
    limit: int | None = None,
    as_csv: bool = False,
    spare: Sequence[str] = (),
) -> None:
    limit = row_limit(limit, as_json, as_csv)
    rest = iter(items)
    shown = list(islice(rest, limit or None))  # All first: a failure must not leave half an export.
    if as_json:
        print_json(shown)
    elif as_csv:
        _print_csv(shown, columns)
    else:
        print_table(shown, columns, spare)
        if next(rest, None) is not None:
            click.echo(f"These are the first {limit}; --limit 0 shows all.", err=True)


def stream_list(
    items: Iterable[Any],
    columns: Columns,
    as_json: bool,
    limit: int | None,
    as_csv: bool,
    spare: Sequence[str] = (),
) -> None:
    """As `print_list`, for more than memory may hold: CSV and JSON are printed as they arrive."""
    if not (as_json or as_csv):
        print_list(items, columns, as_json, limit, spare=spare)
        return
    rest = islice(items, row_limit(limit, as_json, as_csv) or None)
    shown = chain(list(islice(rest, 1)), rest)  # A refusal comes before anything is printed.
    try:
        if as_csv:
            _print_csv(shown, columns)
        else:
            _print_json_list(shown)
    except OddsmithError as error:
        error.message += "\nThe list was cut short, so do not use what was printed."
        raise


def _print_json_list(items: Iterable[Any]) -> None:
    out = sys.stdout.buffer
    out.write(b"[")
    for index, item in enumerate(items):
        out.write((b"," if index else b"") + msgspec.json.encode(item))
    out.write(b"]\n")
    out.flush()


def _print_csv(items: Iterable[Any], columns: Columns) -> None:
    rows = ([_cell(item, pick) for pick in columns.values()] for item in items)
    if sys.stdout.isatty():  # A file keeps the text as it is, but a terminal would obey it.
        rows = ([harmless(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    write_csv(sys.stdout, list(columns), rows)


def _cell(item: object, pick: str | Callable[[Any], object]) -> object:
    return pick(item) if callable(pick) else getattr(item, pick)
