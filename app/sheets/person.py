"""The columns of a sheet of people, and how one row's names and addresses are read."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import Any, Protocol, TypeVar
from urllib.parse import unquote

import msgspec
from marshmallow import ValidationError

from app.sheets import cells
from app.sheets.cells import Conventions
from app.sheets.table import Layout, Row, fold
from engine.money import MAX_CASH
from tasks.messages import fields

T = TypeVar("T")

_HEADINGS = {
    "id": "id, user, user id, user name, login",
    "email": "email, email address, mail, mail address, work email, primary email",
    "name": "name, full name, display name",
    "first name": "first name, first, given name, forename",
    "last name": "last name, last, surname, family name",
    "balance": "balance, starting balance, cash",
}
_NAME_COLUMNS = ("first name", "name", "last name")
LAYOUT = Layout(
    columns={fold(each): name for name, all_ in _HEADINGS.items() for each in all_.split(",")},
    required=("email",),
    free_text=(),  # A name is no sentence: "Ann, ann@example.com" is two cells.
    instead=(("id",),),
    signs={"email": "@"},
)

# What word processors put for an apostrophe, and what comes along unseen from a web page.
_PLAIN = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc\u2032\u00b4", "'")
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u202a\u202c\u2060\ufeff", "")
)
_NAMED = re.compile(r"(?P<name>[^<>\[\]]*)[<\[(](?P<address>[^<>]*@[^<>]*)[>\])]")
_ADDRESS = re.compile(r'[^\s<>()\[\],;:"\\@]+@[^\s,;@.]+(\.[^\s,;@.]+)+')
_LONGEST_ADDRESS_CELL = 400
_SHORTENED_NUMBER = re.compile(r"\d\.\d+E\+\d+", re.IGNORECASE)


class Member(Protocol):
    """A user of the exchange, as the server or its client holds them."""

    @property
    def user_id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def email(self) -> str | None: ...
    @property
    def role(self) -> str: ...
    @property
    def joined(self) -> bool: ...
    @property
    def chose_id(self) -> bool: ...


class Person(msgspec.Struct, rename="camel"):
    """One row's person, and what an import must do for them."""

    user_id: str
    name: str
    email: str | None
    balance: Decimal | None
    user: Member | None = None  # Who they are on the exchange already.

    @property
    def lacking(self) -> dict[str, Any]:
        """A user who exists gets only what they lack, since they may have changed their name."""
        given = {"name": self.name, "email": self.email}
        return {name: new for name, new in given.items() if new and not getattr(self.user, name)}

    @property
    def txn_id(self) -> str:
        """That of their balance. It is the same in every import, so they get only one."""
        return f"import:{self.user_id}"

    @property
    def needs_link(self) -> bool:
        return not (self.user and (self.user.joined or self.user.role == "operator"))


class BadRow(Exception):
    """Its arguments are the causes."""


def read_person(row: Row, conventions: Conventions) -> Person:
    """With no id, their address is their id."""
    problems = []

    def read(column: str, reader: Callable[[str], T]) -> T | None:
        cell = row.cells.get(column)
        try:
            return None if cell is None else reader(cell)
        except ValueError as error:
            problems.append(f"{column} {row.cells[column][:80]!r} {error}")
            return None

    user_id, name_by_id, id_as_address = read("id", _read_id) or (None, "", None)
    name_by_address, email = read("email", _read_address) or ("", id_as_address)
    first, whole, last = (read(column, _read_name) or "" for column in _NAME_COLUMNS)
    balance = read("balance", lambda cell: read_balance(cell, conventions))
    if problems:
        raise BadRow(*problems)
    if not (user_id := user_id or email):
        raise BadRow("the row has neither an email address nor an id")
    try:
        name = _read_name(_joined(first, whole, last) or name_by_address or name_by_id)
    except ValueError as error:
        raise BadRow(f"the name {error}") from None
    return Person(user_id, name, email, balance)


def read_balance(text: str, conventions: Conventions) -> Decimal:
    amount = cells.read_amount(text, conventions)
    _checked(fields.Money(MAX_CASH, low=0), amount)
    return amount


def check_id(user_id: str) -> None:
    _checked(fields.UserId(), user_id)


def _read_id(cell: str) -> tuple[str, str, str | None]:
    """The id; and if it is an address, the name that came with it and the address."""
    if "@" in cell:
        name, address = _read_address(cell)
        return address, name, address
    if _SHORTENED_NUMBER.fullmatch(cell):
        raise ValueError("is a number that a spreadsheet has cut short; format the column as text")
    check_id(user_id := cell.translate(_PLAIN).strip())
    return user_id, "", None


def _read_address(cell: str) -> tuple[str, str]:
    """The name, if it is written as `Name <address>`, and the address in lower case."""
    if len(cell) > _LONGEST_ADDRESS_CELL:  # The patterns are slow on a long text.
        raise ValueError("is too long for one address; give each person a row of their own")
    name, address = "", cell.rstrip(";, ")
    if named := _NAMED.fullmatch(address):
        name, address = _unquoted(named["name"].strip()), named["address"]
    address = _unquoted(address.translate(_PLAIN).strip())
    if address.lower().startswith("mailto:"):
        address = unquote(address[len("mailto:") :].partition("?")[0]).strip()
    if address.count("@") > 1:
        raise ValueError("has several addresses; give each person one, on a row of their own")
    if not address.isascii():
        raise ValueError("has an accent or another character that an address cannot have here")
    if not _ADDRESS.fullmatch(address):
        raise ValueError("is not an address such as ann@example.com or Ann <ann@example.com>")
    return "" if "@" in name else name, _checked(fields.Email(), address)


def _read_name(text: str) -> str:
    name: str = _checked(fields.Name(100), unicodedata.normalize("NFC", " ".join(text.split())))
    if name.isdecimal():
        raise ValueError("is a number; check that the row's cells are under the right headings")
    return name


def _joined(first: str, whole: str, last: str) -> str:
    """Beside only a first or only a last name, a column called name may hold just the other."""
    if whole and ((first and last) or f" {first or last} " in f" {whole.replace(',', '')} "):
        return whole
    return " ".join(filter(None, (first, whole, last)))


def _unquoted(text: str) -> str:
    return re.sub(r"""^(['"])(.*)\1$""", r"\2", text)


def _checked(field: fields.Field[Any], value: object) -> Any:
    """By the exchange's own rule for that field."""
    try:
        return field.deserialize(value)
    except ValidationError as error:
        raise ValueError(error.messages[0]) from None
