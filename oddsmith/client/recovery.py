"""Finding out whether a try whose answer was lost took effect, when the next one is refused.

Each recovery gives the reply that the lost try earned, or None if it had no effect. If there is no
telling, it raises `OutcomeUnknown`.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, TypeVar

from oddsmith.client.errors import NotFound, OutcomeUnknown
from oddsmith.client.models import Event, Market, Model
from oddsmith.client.request import NULL, Recover, Request, Send

Q = TypeVar("Q", bound=Market | Event)


def of_creation(read: Request[Q], asked: Mapping[str, Any]) -> Recover[Q]:
    return _judging(read, lambda found: has(found, asked))


def of_edit(read: Request[Q], asked: Mapping[str, Any], revision: int) -> Recover[Q]:
    def took_effect(found: Q) -> bool:
        if found.revision > revision and has(found, asked):
            return True
        if found.revision > revision + 1:
            raise OutcomeUnknown(f"there have been several edits since revision {revision}")
        return False

    return _judging(read, took_effect)


def of_ruling(read: Request[Q], note: str | None) -> Recover[Q]:
    """A result that stands is never refused, so this one was replaced, is pending or never ran."""

    def took_effect(found: Market | Event) -> bool:
        market = found.markets[0] if isinstance(found, Event) else found
        traces = [market.pending, *(correction.previous for correction in market.corrections)]
        if any(trace and trace.note == (note or "") for trace in traces):
            raise OutcomeUnknown("a result with the same note is pending, or has been corrected")
        return False

    return _judging(read, took_effect)


def has(found: Model, asked: Mapping[str, Any]) -> bool:
    """Whether it is as asked. A None asks for nothing."""
    return all(value is None or _has_field(found, name, value) for name, value in asked.items())


def _judging(read: Request[Q], took_effect: Callable[[Q], bool]) -> Recover[Q]:
    async def recover(send: Send) -> Q | None:
        with suppress(NotFound):
            found = await send(read)
            return found if took_effect(found) else None
        return None

    return recover


def _has_field(found: Any, name: str, asked: Any) -> bool:
    if name == "chance":  # It is only where a house opens, and moves with the first trade.
        return True
    if name == "outcomes":
        return len(found.markets) == len(asked) and all(map(has, found.markets, asked))
    # After one of these errors, it is no value that the exchange took.
    with suppress(ArithmeticError, AttributeError, TypeError, ValueError):
        held = getattr(found, name)
        if asked is NULL:
            return held is None
        if name == "tags":
            return set(map(str.casefold, held)) == {tag.strip().casefold() for tag in asked}
        if name == "below":  # The exchange shows it as a float.
            return float(held) == float(asked)
        if isinstance(held, Decimal):
            return held == Decimal(str(asked))
        if isinstance(held, datetime):
            return bool(abs(held - asked) < timedelta(milliseconds=1))
        return bool(held == asked)
    return False
