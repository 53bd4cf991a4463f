"""Invitations: links that let someone join, or set a password. Only their digests are kept."""

import secrets
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, insert, select, update

from engine.errors import Refusal, invalid
from persistence.accounts.cache import UserRole, digest_of
from persistence.accounts.users import Edit
from persistence.sql.tables import invitations, new_id

USUAL_LIFE_MS = 14 * 86_400_000

Status = Literal["open", "used", "expired", "revoked"]

_ADVICE = {
    "used": "has been used; if that was you, sign in with the password that you chose",
    "expired": "has expired; ask for a new one",
    "revoked": "has been withdrawn; ask for a new one",
}


class Joining(NamedTuple):
    user_id: str
    password_hash: str | None
    role: UserRole = "trader"
    name: str = ""
    email: str | None = None


def create(
    edit: Edit, user_id: str | None, name: str, uses: int, expires_ms: int | None
) -> tuple[str, Any]:
    """The token, which is not kept, and its row."""
    if expires_ms is not None and expires_ms <= edit.now_ms:
        raise invalid("expiresAt", "must be in the future")
    if user_id and (user := edit.find_user(user_id)):
        user_id, name = user.id, name or user.name
    token = "inv_" + secrets.token_urlsafe(24)
    values = {
        "id": new_id(),
        "created_ms": edit.now_ms,
        "digest": digest_of(token),
        "user_id": user_id,
        "folded_id": user_id and user_id.lower(),
        "name": name,
        "made_by": edit.operator,
        "uses": uses,
        "uses_left": uses,
        "expires_ms": expires_ms or edit.now_ms + USUAL_LIFE_MS,
        "revoked": False,
    }
    row = edit.connection.execute(insert(invitations).returning(invitations), values).one()
    edit.record("CREATE_INVITATION", invitation_id=row.id, user_id=user_id, uses=uses)
    return token, row


def status_of(row: Any, now_ms: int) -> Status:
    if not row.uses_left:
        return "used"
    return "revoked" if row.revoked else "expired" if row.expires_ms <= now_ms else "open"


def find_open(connection: Connection, token: str, now_ms: int, user_id: str | None = None) -> Any:
    row = connection.execute(select(invitations).filter_by(digest=digest_of(token))).first()
    if row is None:
        raise Refusal("FORBIDDEN", "this invitation is not known; check that the link is whole")
    if (status := status_of(row, now_ms)) != "open":
        raise Refusal("FORBIDDEN", f"this invitation {_ADVICE[status]}")
    if user_id and row.folded_id not in (None, user_id.lower()):
        raise Refusal("FORBIDDEN", f"this invitation is for the user {row.user_id}")
    return row


def accept(edit: Edit, token: str, joining: Joining) -> str:
    """Use it once, to make a user or to set the password of the one it names. Returns their id."""
    row = find_open(edit.connection, token, edit.now_ms, joining.user_id)
    edit.connection.execute(
        update(invitations).filter_by(id=row.id).values(uses_left=row.uses_left - 1)
    )
    name = joining.name or (row.name if row.uses == 1 else "")  # On a shared one it is a label.
    joining = joining._replace(user_id=row.user_id or joining.user_id, name=name)
    user = edit.find_user(row.user_id) if row.user_id else None
    if user is None or joining.password_hash is None:
        return join(edit, joining, chose_id=not row.user_id)
    edit.change_user(user.id, name=joining.name or user.name)
    edit.set_password(user.id, joining.password_hash, keep_key_id=None)
    return user.id


def join(edit: Edit, joining: Joining, chose_id: bool) -> str:
    """Someone who chooses their own id may not choose one that stands for another person."""
    if chose_id and is_reserved(edit, joining.user_id):
        raise Refusal("ALREADY_EXISTS", f"user {joining.user_id} is kept for someone else")
    edit.create_user(*joining, chose_id)
    edit.give_starting_balance(joining.user_id)
    if joining.password_hash:
        edit.revoke_invitations(joining.user_id)
    return joining.user_id


def is_reserved(edit: Edit, user_id: str) -> bool:
    """It is a user's address, or an invitation names it, whose holder would get the account."""
    if edit.owner_of(user_id):
        return True
    rows = edit.connection.execute(select(invitations).filter_by(folded_id=user_id.lower()))
    return any(status_of(row, edit.now_ms) == "open" for row in rows.all())


def revoke(edit: Edit, invitation_id: str) -> Any:
    revoking = update(invitations).filter_by(id=invitation_id).values(revoked=True)
    row = edit.connection.execute(revoking.returning(invitations)).first()
    if row is None:
        raise Refusal("NOT_FOUND", "there is no invitation with this id")
    edit.record("REVOKE_INVITATION", invitation_id=row.id, user_id=row.user_id)
    return row


def revoke_all(connection: Connection, now_ms: int) -> int:
    """Returns how many were open."""
    is_open = ~invitations.c.revoked, invitations.c.uses_left > 0, invitations.c.expires_ms > now_ms
    return connection.execute(update(invitations).where(*is_open).values(revoked=True)).rowcount
