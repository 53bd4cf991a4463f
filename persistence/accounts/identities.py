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
    """Only by a recorded address: anyone may choose an id that looks like one."""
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
    user_id, email = person.wanted_id, person.verified_email
    if user_id is None or edit.find_user(user_id) or invitations.is_reserved(edit, user_id):
        user_id = f"sso-{secrets.token_hex(6)}"
    joining = Joining(user_id, None, name=person.name)
    if email and not edit.owner_of(email):
        joining = joining._replace(email=email)
    return invitations.join(edit, joining, chose_id=False)
