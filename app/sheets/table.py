"""Finding the table in a saved sheet: its separator, its header and its rows."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice, pairwise, zip_longest
from typing import NamedTuple

from app.sheets.cuts import Cell, splits_number, splits_sentence

SEPARATORS = ",;\t|"
MAX_ROWS_ABOVE_HEADER = 50

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx, .ods and .numbers; .xls
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{"])')


class BadLine(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line, self.problem = line, problem


class Layout(NamedTuple):
    """The columns of one kind of sheet."""

    columns: Mapping[str, str]  # The column that each folded heading stands for.
    required: Collection[str]
    free_text: Collection[str]  # Those whose cells may hold a comma, unlike an id.
    instead: Collection[Collection[str]] = ()  # Sets of columns that do in place of `required`.
    percentages: Collection[str] = ()  # Those whose heading may hold the % for all their cells.
    signs: Mapping[str, str] = {}  # Text by which a column's cells show under any heading.


class Ignored(NamedTuple):
    """The columns that the user has said to pass over."""

    headings: Collection[str] = ()
    all_unknown: bool = False


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # By column, without the empty ones.
    problem: str | None  # Why the cells may be under the wrong headings.


class Table(NamedTuple):
    rows: list[Row]
    unread: list[str]  # The headings of the columns that were passed over.


class _Record(NamedTuple):
    line: int  # On which it starts.
    cells: list[str]
    source: str  # As in the file, with its quotes.
    separator: str

    def joint(self, left: str, right: str) -> str | None:
        """What stands between two neighbouring cells, or None if either is empty or quoted."""
        source = re.sub(r" ?([,;]) +", r"\1 ", self.source)
        for joint in (self.separator, f"{self.separator} "):
            if left and right and f"{left}{joint}{right}" in source:
                return joint
        return None


def fold(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def decode(content: bytes, encoding: str) -> str:
    if content.startswith(_WORKBOOK_STARTS):
        raise BadLine(1, "this is a spreadsheet's own file; save it as CSV UTF-8, and import that")
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        raise BadLine(
            len(re.split(r"\r\n?|\n", before)),
            f"the byte 0x{error.object[error.start]:02X} is not {encoding} text; save the file as "
            "CSV UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16",
        ) from None


def read_table(text: str, layout: Layout, ignored: Ignored) -> Table:
    text = text.removeprefix("\ufeff")
    if _JSON_START.match(text):
        raise BadLine(1, f"this is JSON; save it as CSV with {_the_columns(layout.required)}")
    header = _find_header(text, layout)
    records = [
        record
        for record in _records(text, header.separator)
        if record.line > header.line and any(record.cells) and record.cells != header.cells
    ]
    names = _name_columns(header, records, layout, ignored)
    in_percent = {name for name, cell in zip(names, header.cells, strict=True) if "%" in cell}
    rows = []
    for record in records:
        named = {
            name: f"{cell.removesuffix('%')}%" if name in in_percent else cell
            for name, cell in zip(names, record.cells, strict=False)
            if name and cell
        }
        problem = _surplus(record, header, names, layout) or _cut(record, header, names, layout)
        rows.append(Row(record.line, named, problem))
    unread = [cell for cell, name in zip(header.cells, names, strict=True) if cell and not name]
    return Table(rows, unread)


def _name_columns(
    header: _Record, records: list[_Record], layout: Layout, ignored: Ignored
) -> list[str | None]:
    """The column that each heading stands for, or None if it is passed over."""
    skipped = set(map(fold, ignored.headings))
    names = [None if key in skipped else layout.columns.get(key) for key in map(fold, header.cells)]
    missing = {key: name for key, name in layout.columns.items() if name not in names}
    unknown = []
    for index, (heading, name) in enumerate(zip(header.cells, names, strict=True)):
        if name and names.count(name) > 1:
            raise BadLine(header.line, f"more than one column stands for {name}; keep one")
        if name and "%" in heading and name not in layout.percentages:
            advice = "take the % out of the heading and put one after each value"
            raise BadLine(header.line, f"the column {heading!r} could be misread; {advice}")
        if heading and not name and fold(heading) not in skipped:
            values = [cell for record in records for cell in record.cells[index : index + 1]]
            signs = (sign for column, sign in layout.signs.items() if column not in names)
            has_sign = any(sign in value for sign in signs for value in values)
            if has_sign or _may_be_meant(fold(heading), values, missing):
                unknown.append(heading)
    if unknown and not ignored.all_unknown:
        raise BadLine(
            header.line,
            f"{_the_columns(list(map(repr, unknown)))} {'are' if unknown[1:] else 'is'} not known; "
            f"rename to one of {', '.join(dict.fromkeys(missing.values()))}, or pass over one "
            f"with --ignore-column {unknown[0]!r} or all with --ignore-unknown-columns",
        )
    return names


def _may_be_meant(heading: str, values: list[str], missing: Collection[str]) -> bool:
    """Notes can be passed over, but not what could be a missing column under another name."""
    is_alike = any(heading in key for key in missing) or get_close_matches(heading, missing, 1, 0.7)
    has_figures = any(re.search(r"\d", value) for value in values)
    return bool(missing and (is_alike or has_figures))


def _surplus(row: _Record, header: _Record, names: list[str | None], layout: Layout) -> str | None:
    advice = f"put quotes around a cell that holds {row.separator!r}"
    filled = [placed for placed in zip_longest(row.cells, header.cells, names) if placed[0]]
    for cell, heading, _ in filled:
        if not heading:
            return f"{cell!r} is under no heading; {advice}"
    # A cut makes one more filled cell, so a row that fills only the required columns has none.
    could_have_shifted = any(name not in layout.required for *_, name in filled)
    if len(row.cells) > len(header.cells) and could_have_shifted:
        counts = f"the row has {len(row.cells)} cells and the header {len(header.cells)}"
        return f"{counts}; {advice}, or remove the extra {row.separator!r}"
    return None


def _cut(row: _Record, header: _Record, names: list[str | None], layout: Layout) -> str | None:
    cells = [
        Cell(value, "text" if name in layout.free_text else "value" if name else "unread")
        for value, name in zip(row.cells, names, strict=False)
    ]
    for left, right in pairwise(cells):
        joint = row.joint(left.value, right.value)
        if joint == ",":
            is_cut = splits_number(left, right, len(row.cells) < len(header.cells))
        else:
            # A space after the separator is a sign only where the header has no such spaces.
            is_odd = joint in (", ", "; ") and joint not in header.source
            is_cut = is_odd and splits_sentence(left, right)
        if is_cut:
            shown = f"{left.value[-40:]}{joint}{right.value[:40]}"
            return (
                f"{shown!r} looks like one cell cut in two at {row.separator!r}; "
                "put quotes around it, or around each part if they are two cells"
            )
    return None


def _find_header(text: str, layout: Layout) -> _Record:
    nearest, known = None, set[str]()
    for separator in SEPARATORS:
        with suppress(BadLine):
            for record in islice(_records(text, separator), MAX_ROWS_ABOVE_HEADER):
                # With the wrong separator, "email;;" would pass for a header of one column.
                whole = (cell for cell in record.cells if set(cell).isdisjoint(SEPARATORS))
                keys = filter(layout.columns.__contains__, map(fold, whole))
                found = {layout.columns[key] for key in keys}
                if any(map(found.issuperset, (layout.required, *layout.instead))):
                    return record
                if len(found) > len(known):
                    nearest, known = record, found
    if nearest is None:
        raise BadLine(1, f"there is no header row with {_the_columns(layout.required)}")
    lacking = _the_columns([name for name in layout.required if name not in known])
    headings = ", ".join(repr(cell) for cell in nearest.cells if cell)
    raise BadLine(nearest.line, f"the header lacks {lacking}; add to it, or rename in {headings}")


def _the_columns(names: Collection[str]) -> str:
    *others, last = names
    return f"the columns {', '.join(others)} and {last}" if others else f"the column {last}"


def _records(text: str, separator: str) -> Iterator[_Record]:
    lines = io.StringIO(text, newline=None).readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            source = "".join(lines[line - 1 : reader.line_num])
            yield _Record(line, [cell.strip() for cell in cells], source, separator)
            line = reader.line_num + 1
    except csv.Error as error:
        advice = 'close each quote, and write a quote inside quotes as ""'
        raise BadLine(line, f"this is not valid CSV ({error}); {advice}") from None
