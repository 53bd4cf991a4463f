"""Turning what a caller sent into checked values, or into a refusal that names the cause."""

import json
import re
from decimal import Context, Decimal, DecimalException
from functools import cache, lru_cache
from typing import Any, ClassVar

import marshmallow

from engine.errors import Refusal

MAX_BODY_BYTES = 1_000_000
MAX_FIELDS = 50

# Numbers stay exact. NaN and Infinity get as far as their field, which refuses them by name.
_parse = json.JSONDecoder(parse_float=Decimal, parse_constant=Decimal).decode
# Slower, for a text with a number too long for Python to hold. It reads that one as NaN.
_parse_outsized = json.JSONDecoder(
    parse_float=lambda text: Decimal(text, Context(traps=[])),
    parse_int=lambda text: int(text) if len(text) < 100 else Decimal("NaN"),
    parse_constant=Decimal,
).decode


class Schema(marshmallow.Schema):
    """Fields are snake_case in Python and camelCase outside, unless they set a `data_key`."""

    error_messages: ClassVar = {"unknown": "is not a known field"}  # type: ignore[misc]

    def on_bind_field(self, field_name: str, field_obj: marshmallow.fields.Field[Any]) -> None:
        field_obj.data_key = field_obj.data_key or camel(field_name)

    def check(self, fields: dict[str, Any]) -> None:
        """Refuse fields that are each valid but do not go together. It may also rewrite them."""


def camel(name: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), name)


def parse_json(text: bytes | str) -> Any:
    try:
        return _parse_any(text if isinstance(text, str) else text.decode("utf-8-sig"))
    except RecursionError:
        raise Refusal("MALFORMED", "the JSON is nested too deeply") from None
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise Refusal("MALFORMED", f"this is not valid JSON: {error}") from None


def _parse_any(text: str) -> Any:
    try:
        return _parse(text)
    except json.JSONDecodeError:
        raise
    except (ValueError, DecimalException):
        return _parse_outsized(text)


def load(schema: type[Schema], data: object) -> dict[str, Any]:
    """The checked fields. A null counts as left out, unless its field gives it a meaning."""
    if type(data) is not dict:
        raise Refusal("INVALID", "the data must be a JSON object")
    if len(data) > MAX_FIELDS:
        raise Refusal("TOO_LARGE", f"an object may have at most {MAX_FIELDS} fields")
    if None in data.values():
        non_nullable = {f.data_key for f in full_schema(schema).fields.values() if not f.allow_none}
        data = {
            key: value
            for key, value in data.items()
            if value is not None or key not in non_nullable
        }
    loader = _loader(schema, _keys(schema).intersection(data))
    try:
        fields: dict[str, Any] = loader.load(data)
    except marshmallow.ValidationError as error:
        problems = {printable(name): why for name, why in error.normalized_messages().items()}
        message = "; ".join(f"{name} {why[0]}" for name, why in sorted(problems.items()))
        raise Refusal("INVALID", message, problems) from None
    loader.check(fields)
    return fields


def printable(value: object) -> str:
    """A caller's text, made short and safe to quote in a reply or a log."""
    return ascii(value[:64])[1:-1] if isinstance(value, str) else f"({type(value).__name__})"


@cache
def full_schema(schema: type[Schema]) -> Schema:
    return schema()


@cache
def _keys(schema: type[Schema]) -> frozenset[str | None]:
    return frozenset(field.data_key for field in full_schema(schema).fields.values())


@lru_cache(maxsize=1024)
def _loader(schema: type[Schema], present: frozenset[str | None]) -> Schema:
    """The schema without its absent optional fields, for each of which marshmallow would charge."""
    fields = full_schema(schema).fields
    return schema(only=[name for name, f in fields.items() if f.required or f.data_key in present])
