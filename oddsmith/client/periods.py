"""Choosing a stretch of time, and an order, for a list of history."""

from datetime import datetime
from typing import Any, TypedDict


class Period(TypedDict, total=False):
    start: datetime | None  # Included.
    end: datetime | None  # Not included.
    oldest_first: bool


def as_filters(period: Period) -> dict[str, Any]:
    if unknown := period.keys() - Period.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    order = "oldest" if period.get("oldest_first") else None
    return {"from": period.get("start"), "to": period.get("end"), "order": order}
