"""A sheet of markets and events, of which every row is checked before anything is made."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from app.sheets.cells import Conventions
from app.sheets.table import BadLine, Ignored, Row, read_table
from engine.errors import Refusal
from oddsmith.sheets import columns, trial
from tasks.messages import names, questions
from tasks.messages.containers import MAX_OUTCOMES
from tasks.messages.parsing import load

# How the schema of an event names the outcome that it finds at fault.
_BLAMED_MARKET = re.compile(r"(\S+) (?:has none|has one|is below)")


class _Entry(NamedTuple):
    """A row whose cells have been read."""

    line: int
    cells: dict[str, str]
    values: dict[str, Any]
    is_whole: bool  # Whether every cell could be.


class MarketSheet:
    """`existing` has the exchange's markets, each with its event or None."""

    def __init__(
        self,
        text: str,
        conventions: Conventions,
        ignored: Ignored | None = None,
        existing: Mapping[str, str | None] | None = None,
        skip_existing: bool = False,
    ) -> None:
        self.creations: list[trial.Creation] = []
        self.skipped: list[str] = []
        self.unread_columns: list[str] = []
        self._problems: dict[int, list[str]] = {}
        self._conventions, self._skip_existing = conventions, skip_existing
        self._event_of = existing or {}
        self._existing = {
            "market": {market.lower(): market for market in self._event_of},
            "event": {event.lower(): event for event in self._event_of.values() if event},
        }
        self._market_lines: dict[str, int] = {}
        try:
            rows, self.unread_columns = read_table(text, columns.LAYOUT, ignored or Ignored())
        except BadLine as bad:
            self._blame(bad.line, bad.problem)
            return
        if not rows:
            self._blame(1, "there is no market under the header")
        self._has_cut_rows = any(row.problem for row in rows)
        for group in self._group(rows):
            if "event" in group[0].cells:
                self._take_event(group)
            else:
                self._take_market(group[0])

    @property
    def problems(self) -> dict[int, list[str]]:
        """By line, in order."""
        return dict(sorted(self._problems.items()))

    @property
    def markets(self) -> list[trial.NewMarket]:
        return [market for creation in self.creations for market in creation.markets]

    @property
    def events(self) -> list[trial.NewEvent]:
        return [creation.event for creation in self.creations if creation.event]

    def _group(self, rows: list[Row]) -> list[list[Row]]:
        """The rows of each event together, wherever they are, and each other row by itself."""
        groups: dict[str | int, list[Row]] = {}
        for row in rows:
            if row.problem:
                self._blame(row.line, row.problem)
            else:
                event = row.cells.get("event")
                key = names.event_id(event).lower() if event else row.line
                groups.setdefault(key, []).append(row)
        return list(groups.values())

    def _take_market(self, row: Row) -> None:
        market = row.cells.get("market", "")
        if self._skip_existing and market in self._event_of:
            self.skipped.append(market)
            return
        self._claim(market, row.line, "change the id, or pass --skip-existing")
        entry = self._read(row)
        for name in ("eventTitle", "outcome", "below"):
            if entry.values.pop(name, None) is not None:
                self._blame(row.line, f"{name} {row.cells[name]!r} needs an event in its row")
        try:
            trial.check_market(entry.values)
            if entry.is_whole:  # Or the rules would blame the default that took a cell's place.
                self.creations.append(trial.try_market(entry.values))
        except Refusal as refusal:
            self._explain(refusal, entry)

    def _take_event(self, rows: list[Row]) -> None:
        event = names.event_id(rows[0].cells["event"])
        rows = _with_ids(event, list(map(_with_own_title, rows)))
        if event.lower() in self._existing["event"]:
            self._pass_over(event, rows)
            return
        entries = list(map(self._read, rows))
        outcomes = self._outcomes(entries)
        sources = self._shared_cells(entries)
        if self._has_cut_rows or any(row.line in self._problems for row in rows):
            return  # What is then left of the event would be blamed for what it lacks.
        if not 2 <= len(rows) <= MAX_OUTCOMES:
            self._blame(rows[0].line, _wrong_size(rows))
            return
        terms = {name: entry.values[name] for name, entry in sources.items()}
        title = terms.pop("eventTitle", terms["event"])
        data = terms | {"event": event, "title": title, "outcomes": outcomes}
        try:
            self.creations.append(trial.try_event(data))
        except Refusal as refusal:
            self._explain_event(refusal, entries, sources)

    def _pass_over(self, event: str, rows: list[Row]) -> None:
        """An event that exists is skipped whole, or not at all."""
        markets = [row.cells.get("market", "") for row in rows]
        if not self._skip_existing or self._existing["event"][event.lower()] != event:
            self._refuse_existing(
                "event", event, rows[0].line, "rename it, or pass --skip-existing"
            )
            return
        for row, market in zip(rows, markets, strict=True):
            if self._event_of.get(market) != event:
                cause = f"event {event!r} exists without the outcome {market!r}"
                self._blame(row.line, f"{cause}, and none can be added")
        self.skipped += markets

    def _outcomes(self, entries: list[_Entry]) -> list[dict[str, Any]]:
        outcomes, title_lines = [], dict[str, int]()
        for entry in entries:
            line, values = entry.line, entry.values
            outcomes.append({name: values[name] for name in columns.OF_OUTCOME if name in values})
            title = values.get("title")
            if title and (first := title_lines.setdefault(title.casefold(), line)) != line:
                self._blame(line, f"the outcome {title!r} is repeated; it is on line {first} too")
                continue
            self._claim(values.get("market", ""), line, "an event's markets must be new")
            try:
                load(questions.Outcome, outcomes[-1])
            except Refusal as refusal:
                self._explain(refusal, entry)
        return outcomes

    def _shared_cells(self, entries: list[_Entry]) -> dict[str, _Entry]:
        """The first row that fills each column which the event's rows share. The rest agree."""
        sources: dict[str, _Entry] = {}
        for entry in entries:
            for name in (name for name in entry.values if name not in columns.OF_OUTCOME):
                first = sources.setdefault(name, entry)
                if _comparable(name, entry) != _comparable(name, first):
                    fix = "spell it the same" if name == "event" else "give it once, or the same"
                    self._blame(
                        entry.line,
                        f"{name} {entry.cells[name][:64]!r} differs from "
                        f"{first.cells[name][:64]!r} on line {first.line}; "
                        f"an event has one for all its rows, so {fix} on each",
                    )
        return sources

    def _read(self, row: Row) -> _Entry:
        values, problems = columns.read_row(row, self._conventions)
        for problem in problems:
            self._blame(row.line, problem)
        return _Entry(row.line, row.cells, values, not problems)

    def _claim(self, market: str, line: int, advice: str) -> None:
        if market.lower() in self._existing["market"]:
            self._refuse_existing("market", market, line, advice)
        elif market and (other := self._market_lines.setdefault(market.lower(), line)) != line:
            cause = f"market {market!r} is on line {other} too, in this or another letter case"
            self._blame(line, cause)

    def _refuse_existing(self, kind: str, name: str, line: int, advice: str) -> None:
        other = self._existing[kind][name.lower()]
        unlike = f"differs only by letter case from {other!r}, which exists"
        self._blame(line, f"{kind} {name!r} {f'exists; {advice}' if other == name else unlike}")

    def _explain(self, refusal: Refusal, entry: _Entry) -> None:
        for name, why in _causes(refusal):
            self._blame_cell(entry, name, why)

    def _explain_event(
        self, refusal: Refusal, entries: list[_Entry], sources: dict[str, _Entry]
    ) -> None:
        """Each cause goes to the row that it is about, or else to the event's first."""
        first = entries[0]
        for name, why in _causes(refusal):
            if name == "outcomes":
                named = _BLAMED_MARKET.search(why)
                blamed = (each for each in entries if named and each.values["market"] == named[1])
                lines = ", ".join(str(entry.line) for entry in entries)
                whole = f"the outcomes of event {first.values['event']!r} (lines {lines})"
                self._blame(next(blamed, first).line, f"{whole} {why}")
            else:
                if name == "title":
                    name = "eventTitle" if "eventTitle" in sources else "event"
                self._blame_cell(sources.get(name, first), name, why)

    def _blame_cell(self, entry: _Entry, name: str, why: str) -> None:
        cell = entry.cells.get(name, "")
        # Some causes start with the value already.
        shown = f" {cell[:64]!r}" if cell and not re.match(r"\d", why) else ""
        self._blame(entry.line, f"{name}{shown} {why}")

    def _blame(self, line: int, problem: str) -> None:
        self._problems.setdefault(line, []).append(problem)


def _with_own_title(row: Row) -> Row:
    """Beside an `outcome`, a `title` is the event's."""
    cells = dict(row.cells)
    if "outcome" in cells:
        if "title" in cells:
            cells.setdefault("eventTitle", cells["title"])
        cells["title"] = cells.pop("outcome")
    return row._replace(cells=cells)


def _with_ids(event: str, rows: list[Row]) -> list[Row]:
    ids = names.outcome_ids(event, [row.cells.get("title", "") for row in rows])
    pairs = zip(rows, ids, strict=True)
    return [row._replace(cells={"market": market} | row.cells) for row, market in pairs]


def _comparable(name: str, entry: _Entry) -> object:
    value = entry.values[name]
    if name == "tags":
        return set(map(str.casefold, value))
    return value.casefold() if name in ("event", "eventTitle") else value


def _wrong_size(rows: list[Row]) -> str:
    event = f"event {rows[0].cells['event']!r}"
    if len(rows) > 1:
        return f"{event} has {len(rows)} rows, and may have at most {MAX_OUTCOMES} outcomes"
    advice = "name it on the row of each, or leave the cell empty for a yes/no market"
    return f"{event} is on this row only, and needs at least 2 outcomes; {advice}"


def _causes(refusal: Refusal) -> list[tuple[str, str]]:
    fields = refusal.fields or {"the row": [refusal.message]}
    return [(name, why) for name, (why, *_) in fields.items()]
