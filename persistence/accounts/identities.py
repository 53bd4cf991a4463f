"""Which account belongs to someone whom a single sign-on provider vouches for."""

import secrets
from typing import NamedTuple

from sqlalchemy import exists, insert, select

from persistence.accounts import invitations
from persistence.accounts.invitations import Joining
from persistence.accounts.users import Edit
from persistence.sql.tables import identities, users


class Person(NamedTuple):
    issuer: str
    subject: str
    name: str
    verified_email: str | None  # In ASCII and lower case.
    wanted_id: str | None  # That address, if a user's id can be spelled so.


def account_for(edit: Edit, person: Person) -> str:
    """The id of their account. At their first sign-on, one is linked or made."""
    identity = {"issuer": person.issuer, "subject": person.subject}
    known: str | None = edit.connection.scalar(select(identities.c.user_id).filter_by(**identity))
    if known:
        return known
    user_id = _link(edit, person) or _create(edit, person)
    edit.connection.execute(insert(identities), identity | {"user_id": user_id})
    return user_id


def _link(edit: Edit, person: Person) -> str | None:
    """Only by an address that an operator recorded: anyone may choose an id that looks like one."""
    if person.verified_email is None:
        return None
    # A provider may give a leaver's address to a newcomer, who must not get their account too.
    is_linked = exists().where(
        identities.c.user_id == users.c.id, identities.c.issuer == person.issuer
    )
    user_id: str | None = edit.connection.scalar(
        select(users.c.id).where(users.c.email == person.verified_email, ~is_linked)
    )
    if user_id:
        edit.revoke_invitations(user_id)
    return user_id


def _create(edit: Edit, person: Person) -> str:
    user_id = person.wanted_id
    if user_id is None or not _is_free(edit, user_id):
        user_id = f"sso-{secrets.token_hex(6)}"
    return invitations.join(edit, Joining(user_id, None, name=person.name), may_take_reserved=False)


def _is_free(edit: Edit, address: str) -> bool:
    """An address that is recorded for another user would pass for them, so it is not free."""
    return not (
        edit.find_user(address)
        or invitations.is_reserved(edit, address)
        or edit.connection.scalar(select(users.c.id).filter_by(email=address))
    )
