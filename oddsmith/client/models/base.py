"""What the other models are made of."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Generic, TypeVar

from msgspec import Struct

T = TypeVar("T")
Amount = Decimal | int | str
Number = Amount | float  # What is not money: a chance, or a bound of a range.
_EPOCH = datetime.fromtimestamp(0, UTC)


def time_of(timestamp_ms: int) -> datetime:
    return _EPOCH + timedelta(milliseconds=timestamp_ms)


class Model(Struct, rename="camel", frozen=True):
    pass


class Page(Model, Generic[T], frozen=True):
    items: list[T]
    next: str | None


class Timed(Model, frozen=True):
    timestamp: int

    @property
    def time(self) -> datetime:
        return time_of(self.timestamp)
