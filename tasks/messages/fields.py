"""Exact marshmallow fields. The stock ones turn 1.9 into 1 and round what is off the grid.

Each error is worded to follow the field's name: "quantity must be ...".
"""

import re
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from typing import Any, ClassVar, TypeVar

from marshmallow import ValidationError, fields, missing

from engine import money

T = TypeVar("T")

_DECIMAL_TEXT = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?([eE][+-]?[0-9]{1,3})?")
_NUMBER_AS_TEXT = {"type": "string", "pattern": f"^{_DECIMAL_TEXT.pattern}$"}
_MEASURE_DIGITS = 30
_LATEST_YEAR = 2200


class Field(fields.Field[T]):
    """`json_schema` describes the field in the OpenAPI document."""

    # Whether its checked values are remembered. They must never be secret.
    recurs: ClassVar[bool] = False
    default_error_messages: ClassVar = {"required": "is required", "null": "may not be null"}  # type: ignore[misc]

    def __init__(self, json_schema: dict[str, Any], about: str = "", **options: Any) -> None:
        if unsupported := options.keys() - {"required", "data_key", "allow_none"}:
            advice = "use `Schema.check`, and put a default on the command"
            raise TypeError(f"these fields would ignore {', '.join(sorted(unsupported))}; {advice}")
        super().__init__(**options)
        self.json_schema = json_schema | ({"description": about} if about else {})

    def deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        """Skips marshmallow's search for validators and hooks, which costs more than the check."""
        if value is missing or value is None:
            return super().deserialize(value, *args, **kwargs)
        return self._deserialize(value, None, None)


class Fixed(Field[int]):
    """A number of at most `places` decimals, read as a whole count of 10**-`scale`."""

    recurs = True

    def __init__(self, low: int, high: int, scale: int, places: int, **options: Any) -> None:
        self._unit: int = 10**scale
        self._low, self._high, self._step = low, high, Decimal(1).scaleb(-places)
        self._bounds = (Decimal(low) / self._unit, Decimal(high) / self._unit)
        span = "from {:f} to {:f}".format(*self._bounds)
        self._problem = (
            f"must be a number {span} with at most {places} decimal places"
            if places
            else f"must be a whole number {span}"
        )
        number = {
            "type": "number" if places else "integer",
            "minimum": low / self._unit if places else low,
            "maximum": high / self._unit if places else high,
        }
        super().__init__({"anyOf": [number, _NUMBER_AS_TEXT]}, **options)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> int:
        if type(value) is int and self._low <= value * self._unit <= self._high:
            return value * self._unit
        number, (low, high) = _decimal(value, self._problem), self._bounds
        if not (low <= number <= high and number.quantize(self._step) == number):
            raise ValidationError(self._problem)
        return int(number * self._unit)


class Chance(Field[int]):
    """A probability in millionths. It is not money, so a third may be rounded."""

    def __init__(self, least: str, **options: Any) -> None:
        self._low, self._high = Decimal(least), 1 - Decimal(least)
        bounds = {"minimum": float(self._low), "maximum": float(self._high)}
        super().__init__({"anyOf": [{"type": "number", **bounds}, _NUMBER_AS_TEXT]}, **options)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> int:
        problem = f"must be a probability from {self._low} to {self._high}"
        if not self._low <= (number := _decimal(value, problem)) <= self._high:
            raise ValidationError(problem)
        return round(number * money.RATE_UNIT)


class Measure(Field[str]):
    """A number that an event's ranges are about, kept as the decimal that was sent."""

    def __init__(self, **options: Any) -> None:
        super().__init__({"anyOf": [{"type": "number"}, _NUMBER_AS_TEXT]}, **options)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        problem = f"must be a number with at most {_MEASURE_DIGITS} digits each side of the point"
        number = _decimal(value, problem)
        if (
            number.adjusted() >= _MEASURE_DIGITS
            or int(number.as_tuple().exponent) < -_MEASURE_DIGITS
        ):
            raise ValidationError(problem)
        return f"{number:f}"


def _decimal(value: object, problem: str) -> Decimal:
    # Floats come only from Celery's JSON decoder; the shortest spelling is what was sent.
    if type(value) in (int, float) or (type(value) is str and _DECIMAL_TEXT.fullmatch(value)):
        value = Decimal(value if type(value) is int else str(value))
    elif type(value) is str and "," in value:
        raise ValidationError("has a comma; write decimals with a point, and no thousands mark")
    if type(value) is not Decimal or not value.is_finite():
        raise ValidationError(problem)
    return value


class Whole(Fixed):
    def __init__(self, low: int, high: int, **options: Any) -> None:
        super().__init__(low, high, scale=0, places=0, **options)


class Money(Fixed):
    def __init__(self, high: int, low: int = 1, places: int = money.PLACES, **options: Any) -> None:
        super().__init__(low, high, money.PLACES, places, **options)


class Pattern(Field[str]):
    def __init__(self, pattern: str, expected: str, **options: Any) -> None:
        super().__init__({"type": "string", "pattern": f"^{pattern}$"}, **options)
        self._matches = re.compile(pattern).fullmatch
        self._problem = f"must be {expected}"

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        if type(value) is not str or not self._matches(value):
            raise ValidationError(self._problem)
        return value


# An id of dots alone could not be written in a URL.
class MarketId(Pattern):
    recurs = True

    def __init__(self, **options: Any) -> None:
        expected = "1 to 64 letters, digits or ._- (not only dots)"
        super().__init__(r"(?!\.+$)[A-Za-z0-9._-]{1,64}", expected, **options)


class UserId(Pattern):
    recurs = True

    def __init__(self, **options: Any) -> None:
        expected = "a string of 1 to 64 letters, digits or ._-@+' (not only dots)"
        super().__init__(r"(?!\.+$)[A-Za-z0-9._@+'-]{1,64}", expected, **options)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        return super()._deserialize(value.strip() if type(value) is str else value)


class Token(Pattern):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            r"[ -~]{1,128}", "a string of 1 to 128 printable ASCII characters", **options
        )


class Text(Field[str]):
    def __init__(
        self, longest: int, shortest: int = 0, lines: bool = False, **options: Any
    ) -> None:
        super().__init__({"type": "string", "minLength": shortest, "maxLength": longest}, **options)
        self._lengths = range(shortest, longest + 1)
        controls = r"\x00-\x08\x0b\x0c\x0e-\x1f" if lines else r"\x00-\x1f"
        self._forbidden = re.compile(rf"[{controls}\x7f-\x9f\ud800-\udfff]")

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        if type(value) is not str or len(value) not in self._lengths:
            raise ValidationError(
                f"must be a string of {self._lengths[0]} to {self._lengths[-1]} characters"
            )
        if found := self._forbidden.search(value):
            raise ValidationError(f"may not contain the character U+{ord(found[0]):04X}")
        if self._lengths[0] and value.isspace():
            raise ValidationError("may not be blank")
        return value


class Name(Text):
    """Without the marks that would turn the text around it backwards."""

    _OVERRIDES = re.compile("[\u202a-\u202e\u2066-\u2069]")

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        return " ".join(self._OVERRIDES.sub("", super()._deserialize(value)).split())


class Email(Pattern):
    def __init__(self, **options: Any) -> None:
        super().__init__(r" *[!-?A-~]{1,64}@[A-Za-z0-9.-]{1,189} *", "an email address", **options)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        return super()._deserialize(value).strip().lower()


class Choice(Field[str]):
    recurs = True

    def __init__(self, choices: Iterable[str], **options: Any) -> None:
        self._choices = {choice.lower(): choice for choice in choices}
        super().__init__({"type": "string", "enum": list(self._choices.values())}, **options)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        choice = self._choices.get(value.lower()) if type(value) is str else None
        if choice is None:
            raise ValidationError(f"must be one of: {', '.join(self._choices.values())}")
        return choice


class Flag(Field[bool]):
    def __init__(self, **options: Any) -> None:
        super().__init__({"type": "boolean"}, **options)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> bool:
        if type(value) is not bool:
            raise ValidationError("must be true or false")
        return value


class Moment(Field[int]):
    """An ISO 8601 time with a zone, read as milliseconds since the epoch."""

    def __init__(self, **options: Any) -> None:
        super().__init__({"type": "string", "format": "date-time"}, **options)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> int:
        try:
            moment = value if isinstance(value, datetime) else datetime.fromisoformat(value)
        except (TypeError, ValueError):
            moment = None
        if moment is None or moment.tzinfo is None:
            raise ValidationError("must be an ISO 8601 time with a zone, like 2030-01-31T18:00:00Z")
        if not 1970 < moment.year <= _LATEST_YEAR:
            raise ValidationError(f"must be in a year from 1971 to {_LATEST_YEAR}")
        return int(moment.replace(microsecond=0).timestamp()) * 1000 + moment.microsecond // 1000
