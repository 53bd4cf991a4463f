"""What every command has. The commands themselves are in `engine.rules`."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, get_type_hints

import msgspec
from msgspec import Struct

from engine.money import RATE_UNIT, Money, Rate, fields_of_type, short_text

if TYPE_CHECKING:
    from engine.state import State


class Command(Struct, tag_field="command", omit_defaults=True, gc=False):
    """Its tag is its name. Its values have been checked for type and range."""

    reply_type: ClassVar[str]
    writes: ClassVar[bool] = True
    is_cancel: ClassVar[bool] = False  # Cancels get through when other commands must wait.
    adds_orders: ClassVar[bool] = False  # These wait when SQL is too far behind.
    is_chore: ClassVar[bool] = False  # The exchange's own, and left out of Flower and the metrics.
    is_correction: ClassVar[bool] = False  # These need settled positions, which SQL keeps.
    # Fields that may differ between two tries of one command.
    incidental: ClassVar[tuple[str, ...]] = ()

    def run(self, state: "State") -> object:
        """The rule. It returns the reply's payload, or raises `Refusal` before any change."""
        raise NotImplementedError

    def receipt_key(self) -> str | None:
        """Where its first reply is kept, if it has an id that makes it run once."""
        return None

    @classmethod
    def name(cls) -> str:
        return str(cls.__struct_config__.tag)

    @classmethod
    def reply_shape(cls) -> Any:
        return get_type_hints(cls.run)["return"]

    def content(self) -> dict[str, Any]:
        """The fields that say what it asks: those that are not incidental, nor at their default."""
        return {
            name: value
            for name, default in _content_fields(type(self))
            if (value := getattr(self, name)) != default
        }

    def describe(self) -> dict[str, Any]:
        """Its fields for people to read, with money in whole units."""
        fields = _described(self)
        del fields["command"]
        return fields


class Query(Command):
    writes = False


class Listing(Query, kw_only=True):
    """A query whose answer can be long, so that its effort is charged to whoever asks."""

    incidental = ("reader",)

    reader: str = ""


def _described(struct: Struct) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(struct)
    spellings: tuple[tuple[object, Callable[[int], object]], ...] = (
        (Money, short_text),
        (Rate, lambda rate: rate / RATE_UNIT),
    )
    for kind, spell in spellings:
        for name in fields_of_type(type(struct), kind) & fields.keys():
            if (value := fields[name]) is None:
                continue
            is_many = isinstance(value, dict)
            fields[name] = {key: spell(value[key]) for key in value} if is_many else spell(value)
    for name, value in msgspec.structs.asdict(struct).items():
        if isinstance(value, list) and value and isinstance(value[0], Struct):
            fields[name] = list(map(_described, value))
    return fields


@cache
def _content_fields(command: type[Command]) -> list[tuple[str, object]]:
    fields = msgspec.structs.fields(command)
    return [(field.name, field.default) for field in fields if field.name not in command.incidental]
