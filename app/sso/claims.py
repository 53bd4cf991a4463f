"""What the exchange takes from a provider's claims about someone, and whom it lets in."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from marshmallow import ValidationError

from app.routes.users import name_field
from engine.errors import Refusal
from persistence.accounts.identities import Person
from tasks.messages.fields import Email, Field, Text, UserId

MAX_QUOTED = 300

_SUBJECT, _EMAIL, _USER_ID, _NAME = Text(255, shortest=1), Email(), UserId(), name_field()
_NAME_LENGTH = int(_NAME.json_schema["maxLength"])
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Attempt(NamedTuple):
    """The secrets of one sign-on, which the provider's answer must match."""

    nonce: str
    code_verifier: str


def quoted(*parts: object) -> str:
    """The provider's own words, on one line and of a bounded length."""
    text = ": ".join(str(part) for part in parts if part)[:MAX_QUOTED]
    return "“" + "".join(letter if letter.isprintable() else " " for letter in text) + "”"


def person_of(claims: Mapping[str, Any], domains: tuple[str, ...]) -> Person:
    subject = _valid(_SUBJECT, claims["sub"])
    if subject is None:
        raise Refusal("FORBIDDEN", "the provider's ID token has no usable subject")
    email = _verified_email(claims)
    if domains and email is None:
        raise Refusal("FORBIDDEN", "the provider gave no verified email address for you")
    if domains and email and email.partition("@")[2] not in domains:
        raise Refusal("FORBIDDEN", f"{email} is not in a domain that may use this exchange")
    return Person(claims["iss"], subject, _name(claims), email, _valid(_USER_ID, email))


def _verified_email(claims: Mapping[str, Any]) -> str | None:
    """`Email` takes only ASCII. In lower case, the Kelvin sign would become someone else's k."""
    given = claims.get("email")
    email = _valid(_EMAIL, given)
    is_exact = email and email == str(given).lower()  # `Email` forgives spaces around it.
    return email if is_exact and claims.get("email_verified") is True else None


def _name(claims: Mapping[str, Any]) -> str:
    """Mended where a form would refuse it, since the person cannot type it again."""
    name = claims.get("name")
    if not isinstance(name, str):
        return ""
    return _NAME.deserialize(_UNPRINTABLE.sub(" ", name).strip()[:_NAME_LENGTH]) or ""


def _valid(field: Field[str], value: object) -> str | None:
    try:
        checked: str = field.deserialize(value)
    except ValidationError:
        return None
    return checked
