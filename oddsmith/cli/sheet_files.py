"""What the commands that import a CSV file share: options, reading, and refusing."""

from collections.abc import Iterable
from pathlib import Path

import click

from app.sheets.table import BadLine, decode
from oddsmith.cli import output
from oddsmith.cli.options import together
from oddsmith.client.errors import Invalid

sheet_options = together(
    click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path)),
    click.option("--dry-run", is_flag=True, help="Check and show the rows, and change nothing."),
    click.option("--ignore-column", multiple=True, metavar="NAME", help="May be repeated."),
    click.option(
        "--ignore-unknown-columns", is_flag=True, help="Pass over all that are not known."
    ),
    click.option("--decimal", type=click.Choice(["point", "comma"]), help="How to read 1,000."),
    click.option("--encoding", default="utf-8", show_default=True),
)


def read(file: Path, encoding: str, noun: str) -> str:
    try:
        return decode(file.read_bytes(), encoding)
    except BadLine as bad:
        raise refusal(file, {bad.line: [bad.problem]}, noun) from None
    except (LookupError, UnicodeError):  # The second is from codecs that are not for files.
        raise click.BadParameter(f"{encoding} is not known", param_hint="--encoding") from None


def refusal(file: Path, problems: dict[int, list[str]], noun: str) -> Invalid:
    by_line = {f"line {line}": causes for line, causes in problems.items()}
    lines = [f"{line}: {cause}" for line, causes in by_line.items() for cause in causes]
    return Invalid("\n".join([f"no {noun} was created from {file}", *lines]), by_line)


def note_unread(headings: Iterable[str]) -> None:
    for heading in headings:
        output.notice(f"The column {heading!r} is not read.")
