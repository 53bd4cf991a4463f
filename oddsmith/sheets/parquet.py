"""Writing Parquet, with exact decimals. It needs the optional pyarrow."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import pyarrow
from pyarrow.parquet import ParquetWriter

from oddsmith.sheets.history import Columns, Row

ROWS_IN_A_GROUP = 50_000  # The most that are in memory at once.

_TYPES = {
    "time": pyarrow.timestamp("ms", "UTC"),
    "text": pyarrow.string(),
    "whole": pyarrow.int64(),
    "price": pyarrow.decimal128(18, 4),
    "chance": pyarrow.decimal128(7, 6),
    "flag": pyarrow.bool_(),
}


def write_parquet(path: Path, columns: Columns, rows: Iterable[Row]) -> None:
    schema = pyarrow.schema([(name, _TYPES[kind]) for name, kind in columns.items()])
    rest = iter(rows)
    with path.open("wb") as file, ParquetWriter(file, schema) as writer:
        while group := list(islice(rest, ROWS_IN_A_GROUP)):
            writer.write_table(pyarrow.table(list(zip(*group, strict=True)), schema=schema))
