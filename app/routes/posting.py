"""Who may add or remove a comment or a proposal, and how often."""

from collections.abc import Callable
from typing import Any, TypeVar

from sqlalchemy import Table

from app.http.routing import Call
from app.limits import Throttle
from engine.errors import Refusal
from persistence.accounts import posts, users
from tasks.messages import admission
from tasks.messages.fields import Token
from tasks.messages.schemas import ForUser

T = TypeVar("T")

# How many of each a user may add in the throttle's window.
MOST_IN_WINDOW = {"comments": 30, "proposals": 10}


class Post(ForUser):
    client_id = Token(about="Makes a retry safe: the same id and content are posted once.")


async def add(
    call: Call,
    table: Table,
    values: dict[str, Any],
    finish: Callable[[users.Edit, Any, bool], T],
    user_id: str | None = None,
    client_id: str | None = None,
) -> T:
    """The operator's key posts under its own name, unless it names a user.

    `finish` takes the row and whether it is new, in the same transaction, and may refuse it.
    """
    caller = call.caller
    admission.require_writer(caller)
    author = await call.acting_for(user_id) if user_id else caller.name

    def write(edit: users.Edit) -> T:
        row, is_new = posts.add(edit, table, values | {"user_id": author}, client_id)
        if is_new and (user := edit.find_user(author)) and user.suspended:
            raise Refusal("FORBIDDEN", f"user {author} is suspended, and can only read")
        reply = finish(edit, row, is_new)
        if is_new and call.desk.settings.rate_limit and not caller.is_operator:
            limits = {f"posts:{table.name} {author}": MOST_IN_WINDOW[table.name]}
            Throttle(call.desk.store, table.name, limits).count()
        return reply

    return await call.edit(None if author == caller.name else call.operator, write)


async def remove(call: Call, table: Table, post_id: str) -> dict[str, str]:
    admission.require_writer(call.caller)
    author = None if call.operator else call.caller.user_id
    await call.edit(call.operator, lambda edit: posts.remove(edit, table, post_id, author))
    return {}
