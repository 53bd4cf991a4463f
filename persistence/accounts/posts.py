"""What comments and proposals share: an author, a safe retry, and removal."""

from typing import Any

from sqlalchemy import Table, insert, select, update

from engine.errors import Refusal
from persistence.accounts.cache import digest_of
from persistence.accounts.users import Edit
from persistence.sql.tables import new_id

_CONTENT = {"comments": "text", "proposals": "question"}


def add(
    edit: Edit, table: Table, values: dict[str, Any], client_id: str | None
) -> tuple[Any, bool]:
    """The row, and whether it is new. An earlier try with this `client_id` may have made it."""
    post_id = digest_of(f"{values['user_id']} {client_id}")[:24] if client_id else new_id()
    if first := edit.connection.execute(select(table).filter_by(id=post_id)).first():
        if any(getattr(first, name) != value for name, value in values.items()):
            raise Refusal(
                "ID_REUSED", "this clientId was used for other or removed content; pick a new one"
            )
        return first, False
    edit.record(f"ADD_{_noun(table).upper()}", id=post_id, user_id=values["user_id"])
    row = values | {"id": post_id, "created_ms": edit.now_ms}
    return edit.connection.execute(insert(table).returning(table), row).one(), True


def remove(edit: Edit, table: Table, post_id: str, author: str | None) -> None:
    """With no `author`, anyone's."""
    noun, content = _noun(table), table.c[_CONTENT[table.name]]
    row = edit.connection.execute(
        select(table).where(table.c.id == post_id, content.is_not(None))
    ).first()
    if row is None:
        raise Refusal("NOT_FOUND", f"there is no {noun} with this id")
    if author not in (None, row.user_id):
        raise Refusal("FORBIDDEN", f"only its author or an operator may remove a {noun}")
    edit.connection.execute(update(table).filter_by(id=post_id).values({content: None}))
    edit.record(f"REMOVE_{noun.upper()}", id=post_id, user_id=row.user_id)


def _noun(table: Table) -> str:
    return table.name.removesuffix("s")
