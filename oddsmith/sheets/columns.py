"""The columns of a sheet of markets, and how the cells of one row are read."""

from collections.abc import Callable
from typing import Any

from app.sheets import cells
from app.sheets.cells import Conventions
from app.sheets.table import Layout, Row, fold
from tasks.messages import questions
from tasks.messages.parsing import Schema, full_schema


def _names(schema: type[Schema]) -> list[str]:
    return [str(field.data_key) for field in full_schema(schema).fields.values()]


# Each row of an event has its own cells in these columns. The rows share the rest.
OF_OUTCOME = _names(questions.Outcome)

_COLUMNS = [*_names(questions.CreateMarket), "event", "eventTitle", "outcome", *OF_OUTCOME]
_OTHER_HEADINGS = {
    "id": "market",
    "marketid": "market",
    "question": "title",
    "ticksize": "tick",
    "opens": "opensAt",
    "closes": "closesAt",
    "eventid": "event",
    "eventquestion": "eventTitle",
    "probability": "chance",
    "tag": "tags",
    "maximumexposure": "maxExposure",
    "exposurelimit": "maxExposure",
    "upperbound": "below",
}
_ONE_LINE = ("title", "event", "eventTitle", "outcome")

LAYOUT = Layout(
    columns={fold(name): name for name in _COLUMNS} | _OTHER_HEADINGS,
    required=("market", "title"),
    free_text=(*_ONE_LINE, "description", "resolutionSource", "tags"),
    instead=(("event", "title"), ("event", "outcome")),
    percentages=("chance",),
)
_READERS: dict[str, Callable[[str, Conventions], object]] = {
    **dict.fromkeys(_ONE_LINE, lambda text, _: " ".join(text.split())),  # It may be wrapped.
    "payout": cells.read_amount,
    "tick": cells.read_amount,
    "maxExposure": cells.read_amount,
    "feeRate": cells.read_rate,
    "opensAt": cells.read_time,
    "closesAt": cells.read_time,
    "subsidy": lambda text, conventions: cells.read_amount(text, conventions) or None,
    "chance": lambda text, _: cells.read_chance(text),
    "tags": lambda text, _: cells.read_tags(text),
    "below": cells.read_amount,
}


def read_row(row: Row, conventions: Conventions) -> tuple[dict[str, Any], list[str]]:
    """The values by column, and what is wrong with the cells that gave none."""
    values, problems = {}, []
    for name, cell in row.cells.items():
        try:
            value = _READERS[name](cell, conventions) if name in _READERS else cell
        except ValueError as error:
            problems.append(f"{name} {cell!r} {error}")
        else:
            if value is not None:
                values[name] = value
    return values, problems
