"""A sheet of markets, tried out on the server's own schema and on an engine in memory."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from decimal import Decimal
from typing import Any

import msgspec

from engine.errors import Refusal
from engine.exchange import Exchange
from engine.rules.creation import CreateMarket
from oddsmith.sheets import cells
from oddsmith.sheets.cells import Conventions
from oddsmith.sheets.table import BadLine, Ignored, Layout, Row, fold, read_table
from persistence.clock import wall_ms
from tasks.messages import questions
from tasks.messages.parsing import full_schema, load

_FIELDS = [str(field.data_key) for field in full_schema(questions.CreateMarket).fields.values()]
_COLUMNS = {fold(name): name for name in _FIELDS} | {
    "id": "market",
    "marketid": "market",
    "question": "title",
    "ticksize": "tick",
    "opens": "opensAt",
    "closes": "closesAt",
}
_LAYOUT = Layout(_COLUMNS, ("market", "title"), ("title", "description", "resolutionSource"))
_READERS: dict[str, Callable[[str, Conventions], object]] = {
    "title": lambda text, _: " ".join(text.split()),  # A cell may be wrapped by hand.
    "payout": cells.read_amount,
    "tick": cells.read_amount,
    "feeRate": cells.read_rate,
    "opensAt": cells.read_time,
    "closesAt": cells.read_time,
}


class NewMarket(msgspec.Struct, rename="camel"):
    """A row as the exchange will hold it, with the defaults filled in."""

    market: str
    title: str
    description: str
    resolution_source: str
    payout: Decimal
    tick: Decimal
    fee_rate: Decimal
    opens_at: datetime | None
    closes_at: datetime | None

    def terms(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self)


class MarketSheet:
    def __init__(
        self,
        text: str,
        conventions: Conventions,
        ignored: Ignored | None = None,
        existing: Iterable[str] = (),
        skip_existing: bool = False,
    ) -> None:
        self.markets: list[NewMarket] = []
        self.skipped: list[str] = []
        self.unread_columns: list[str] = []
        self.problems: dict[int, list[str]] = {}  # By line.
        self._conventions, self._skip_existing = conventions, skip_existing
        self._existing = {market.lower(): market for market in existing}
        self._lines: dict[str, int] = {}
        try:
            rows, self.unread_columns = read_table(text, _LAYOUT, ignored or Ignored())
        except BadLine as bad:
            self.problems[bad.line] = [bad.problem]
            return
        for row in rows:
            if problems := self._take(row):
                self.problems[row.line] = problems
        if not rows:
            self.problems[1] = ["there is no market under the header"]

    def _take(self, row: Row) -> list[str]:
        """Keep the row's market. Returns all that is wrong with it."""
        if row.problem:
            return [row.problem]
        market = row.cells.get("market", "")
        if self._skip_existing and self._existing.get(market.lower()) == market:
            self.skipped.append(market)
            return []
        problems = self._clashes(market, row.line) if market else []
        data: dict[str, object] = dict(row.cells)
        for name in filter(data.__contains__, _READERS):
            try:
                data[name] = _READERS[name](row.cells[name], self._conventions)
            except ValueError as error:
                problems.append(f"{name} {data.pop(name)!r} {error}")
        try:
            command = CreateMarket(**load(questions.CreateMarket, data))
            # With a cell unread, the rules would blame the default that took its place.
            if len(data) == len(row.cells):
                self.markets.append(_try_out(command))
        except Refusal as refusal:
            problems += _explain(refusal, row)
        return problems

    def _clashes(self, market: str, line: int) -> list[str]:
        if other := self._existing.get(market.lower()):
            if other == market:
                return [f"market {market!r} exists; change the id, or pass --skip-existing"]
            return [f"market {market!r} differs only by letter case from {other!r}, which exists"]
        if (first := self._lines.setdefault(market.lower(), line)) != line:
            return [f"market {market!r} is on line {first} too, in this or another letter case"]
        return []


def _try_out(command: CreateMarket) -> NewMarket:
    exchange = Exchange()
    exchange.begin(wall_ms())
    created = command.run(exchange.state)
    return msgspec.json.decode(msgspec.json.encode(created), type=NewMarket)


def _explain(refusal: Refusal, row: Row) -> list[str]:
    problems = []
    for name, (why, *_) in (refusal.fields or {"the row": [refusal.message]}).items():
        cell = row.cells.get(name, "")
        # Some causes start with the value already.
        shown = f" {cell[:64]!r}" if cell and not re.match(r"\d", why) else ""
        problems.append(f"{name}{shown} {why}")
    return problems
