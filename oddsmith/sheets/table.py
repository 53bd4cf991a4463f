"""Finding the table in a saved sheet: its separator, its header and its rows."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice, zip_longest
from typing import NamedTuple

SEPARATORS = ",;\t|"
MAX_ROWS_ABOVE_HEADER = 50


class BadLine(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line, self.problem = line, problem


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # By column, without the empty ones.
    strays: list[str]  # Cells under no heading.


class Table(NamedTuple):
    rows: list[Row]
    unread: list[str]  # The headings of the columns that were passed over.


def fold(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def read_table(
    text: str, columns: Mapping[str, str], required: Collection[str], ignored: Collection[str]
) -> Table:
    """`columns` gives the column that each folded heading stands for."""
    text = text.removeprefix("\ufeff")
    separator, header_line, headings = _find_header(text, columns, required)
    records = [
        (line, cells)
        for line, cells in _records(text, separator)
        if line > header_line and any(cells) and cells != headings
    ]
    skipped = set(map(fold, ignored))
    names = [None if key in skipped else columns.get(key) for key in map(fold, headings)]
    missing = {key: name for key, name in columns.items() if name not in names}
    table = Table([], [])
    for index, (heading, name) in enumerate(zip(headings, names, strict=True)):
        if name and names.count(name) > 1:
            raise BadLine(header_line, f"more than one column stands for {name}; keep one")
        if name and "%" in heading:
            advice = "take the % out of the heading and put one after each value"
            raise BadLine(header_line, f"the column {heading!r} could be misread; {advice}")
        if heading and not name:
            values = [cell for _, cells in records for cell in cells[index : index + 1] if cell]
            if fold(heading) not in skipped and _may_be_meant(fold(heading), values, missing):
                choices = ", ".join(dict.fromkeys(missing.values()))
                advice = f"rename it to one of {choices}, or pass --ignore-column {heading!r}"
                raise BadLine(header_line, f"the column {heading!r} is not known; {advice}")
            table.unread.append(heading)
    for line, cells in records:
        placed = list(zip_longest(cells, names, headings))
        named = {name: cell for cell, name, _ in placed if cell and name}
        strays = [cell for cell, _, heading in placed if cell and not heading]
        table.rows.append(Row(line, named, strays))
    return table


def _may_be_meant(heading: str, values: list[str], missing: Collection[str]) -> bool:
    """Notes can be passed over, but not what could be a missing column under another name."""
    is_alike = any(heading in key for key in missing) or get_close_matches(heading, missing, 1, 0.7)
    has_figures = any(re.search(r"\d", value) for value in values)
    return bool(missing and (is_alike or has_figures))


def _find_header(
    text: str, columns: Mapping[str, str], required: Collection[str]
) -> tuple[str, int, list[str]]:
    for separator in SEPARATORS:
        with suppress(BadLine):
            for line, cells in islice(_records(text, separator), MAX_ROWS_ABOVE_HEADER):
                if {columns.get(fold(cell)) for cell in cells}.issuperset(required):
                    return separator, line, cells
    raise BadLine(1, f"there is no header row with the columns {' and '.join(required)}")


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record, with the line on which it starts."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        advice = 'close each quote, and write a quote inside quotes as ""'
        raise BadLine(line, f"this is not valid CSV ({error}); {advice}") from None
