"""Fields that hold several values. An error names the item at fault."""

from contextlib import suppress
from typing import Any, TypeVar

from marshmallow import ValidationError

from engine.errors import Refusal
from tasks.messages.fields import Field, MarketId, Text
from tasks.messages.parsing import Schema, full_schema, load, parse_json, printable

T = TypeVar("T")

MAX_OUTCOMES = 100
MAX_TAGS = 10


class Many(Field[list[T]]):
    def __init__(self, item: Field[T], fewest: int, most: int, **options: Any) -> None:
        shape = {"type": "array", "items": item.json_schema, "minItems": fewest, "maxItems": most}
        super().__init__(shape, **options)
        self._item, self._lengths = item, range(fewest, most + 1)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> list[T]:
        if type(value) is not list or len(value) not in self._lengths:
            raise ValidationError(f"must be a list of {self._lengths[0]} to {self._lengths[-1]}")
        return [_read(self._item, each, f"item {n}") for n, each in enumerate(value, 1)]


class Nested(Field[dict[str, Any]]):
    def __init__(self, schema: type[Schema]) -> None:
        fields: dict[Any, Any] = {f.data_key: f for f in full_schema(schema).fields.values()}
        super().__init__(
            {
                "type": "object",
                "properties": {name: field.json_schema for name, field in fields.items()},
                "required": [name for name, field in fields.items() if field.required],
                "additionalProperties": False,
            }
        )
        self._schema = schema

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> dict[str, Any]:
        if type(value) is not dict:
            raise ValidationError("must be an object")
        try:
            return load(self._schema, value)
        except Refusal as refusal:
            raise ValidationError(f"is wrong: {refusal.message}") from None


class ByMarket(Field[dict[str, T]]):
    """An object with a value for some of an event's markets. A query gives it as JSON text."""

    _market = MarketId()

    def __init__(self, item: Field[T], **options: Any) -> None:
        shape = {"type": "object", "additionalProperties": item.json_schema}
        super().__init__({"anyOf": [shape, {"type": "string"}]}, **options)
        self._item = item

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> dict[str, T]:
        with suppress(Refusal):
            value = parse_json(value) if type(value) is str else value
        if type(value) is not dict or len(value) > MAX_OUTCOMES:
            raise ValidationError(f"must be an object with at most {MAX_OUTCOMES} markets as keys")
        values = {
            _read(self._market, key, f"key {printable(key)}"): _read(self._item, each, f"for {key}")
            for key, each in value.items()
        }
        return dict(sorted(values.items()))  # So that a retry in another order is the same.


class Tags(Field[str]):
    """Read as one text, with commas between the tags."""

    def __init__(self, **options: Any) -> None:
        self._list = Many(Text(40, shortest=1), 0, MAX_TAGS)
        super().__init__(self._list.json_schema, **options)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        tags: dict[str, str] = {}
        for tag in map(str.strip, self._list.deserialize(value)):
            if "," in tag:
                raise ValidationError(f"may not hold a comma, as {printable(tag)} does")
            tags.setdefault(tag.casefold(), tag)
        return ",".join(tags.values())


def _read(field: Field[T], value: object, which: str) -> T:
    try:
        read: T = field.deserialize(value)
    except ValidationError as error:
        raise ValidationError(f"{which} {''.join(error.messages)}") from None
    return read
