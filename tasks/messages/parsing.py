"""Turning what a caller sent into checked values, or into a refusal that names the cause."""

import json
import re
from collections.abc import Callable
from decimal import Context, Decimal, DecimalException
from functools import cache, lru_cache
from typing import Any, ClassVar

import marshmallow
import msgspec

from engine.errors import Refusal

MAX_BODY_BYTES = 1_000_000
MAX_FIELDS = 50
REMEMBERED_VALUES = 2048  # For each field whose values recur.
MAX_REMEMBERED_LENGTH = 100

# Numbers stay exact.
_parse = msgspec.json.Decoder(float_hook=Decimal).decode
# Slower, for what that refuses. It lets NaN, Infinity and outsized numbers get as far as their
# field, which refuses them by name.
_parse_leniently = json.JSONDecoder(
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
        try:
            return _parse(text)
        except (msgspec.DecodeError, ValueError, DecimalException):
            return _parse_leniently(text if isinstance(text, str) else text.decode("utf-8-sig"))
    except RecursionError:
        raise Refusal("MALFORMED", "the JSON is nested too deeply") from None
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise Refusal("MALFORMED", f"this is not valid JSON: {error}") from None


def load(schema: type[Schema], data: object) -> dict[str, Any]:
    """The checked fields. A null counts as left out, unless its field gives it a meaning."""
    if type(data) is not dict:
        raise Refusal("INVALID", "the data must be a JSON object")
    whole, readers, required = _parts(schema)
    try:
        # Nearly all data is valid, and for that the schema's fields can be asked directly.
        fields = {(reader := readers[key])[0]: reader[1](value) for key, value in data.items()}
    except (KeyError, TypeError, marshmallow.ValidationError):
        fields = _load_in_full(schema, data)
    if not fields.keys() >= required:
        fields = _load_in_full(schema, data)
    whole.check(fields)
    return fields


def _load_in_full(schema: type[Schema], data: dict[str, Any]) -> dict[str, Any]:
    """Names all that is wrong."""
    if len(data) > MAX_FIELDS:
        raise Refusal("TOO_LARGE", f"an object may have at most {MAX_FIELDS} fields")
    if None in data.values():
        non_nullable = {f.data_key for f in full_schema(schema).fields.values() if not f.allow_none}
        data = {
            key: value
            for key, value in data.items()
            if value is not None or key not in non_nullable
        }
    try:
        fields: dict[str, Any] = full_schema(schema).load(data)
    except marshmallow.ValidationError as error:
        problems = {printable(name): why for name, why in error.normalized_messages().items()}
        message = "; ".join(f"{name} {why[0]}" for name, why in sorted(problems.items()))
        raise Refusal("INVALID", message, problems) from None
    return fields


def printable(value: object) -> str:
    """A caller's text, made short and safe to quote in a reply or a log."""
    return ascii(value[:64])[1:-1] if isinstance(value, str) else f"({type(value).__name__})"


@cache
def full_schema(schema: type[Schema]) -> Schema:
    return schema()


@cache
def _parts(schema: type[Schema]) -> tuple[Schema, dict[Any, tuple[str, Any]], frozenset[str]]:
    """The schema; the name and the reader of each key; and the names that are required."""
    whole, readers = full_schema(schema), {}
    if any(whole._hooks.values()):
        raise TypeError(f"{schema.__name__}'s hooks would not run; use `check`")
    for name, field in whole.fields.items():
        read = _remembering(field) if getattr(field, "recurs", False) else field.deserialize
        readers[field.data_key] = name, read
    return whole, readers, frozenset(name for name, f in whole.fields.items() if f.required)


def _remembering(field: marshmallow.fields.Field[Any]) -> Callable[[Any], Any]:
    @lru_cache(REMEMBERED_VALUES, typed=True)  # `typed` keeps 1, 1.0 and true apart.
    def read(value: Any) -> Any:
        if type(value) in (str, Decimal) and len(str(value)) > MAX_REMEMBERED_LENGTH:
            raise TypeError("too long to remember")  # `load` then checks it the slow way.
        return field.deserialize(value)

    return read
