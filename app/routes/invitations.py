"""Inviting people, who then join through `POST /v1/users`."""

from datetime import datetime
from operator import attrgetter
from typing import Any

from msgspec.structs import asdict
from sqlalchemy import select

from app.http.routing import Call, Paged, Routes
from app.routes.users import name_field
from engine.errors import invalid
from engine.public.replies import Payload, moment
from persistence.accounts import invitations
from persistence.reads.paging import Page, Window
from persistence.sql import tables
from tasks.messages import admission
from tasks.messages.fields import Moment, Token, UserId, Whole
from tasks.messages.parsing import Schema

MAX_USES = 100_000

routes = Routes("Invitations")


class Invitation(Payload):
    invitation_id: str
    user_id: str | None
    name: str
    status: invitations.Status
    uses: int
    uses_left: int
    created_at: datetime
    expires_at: datetime


class NewInvitation(Invitation):
    token: str
    url: str


def join_link(public_url: str, token: str) -> str:
    return f"{public_url}/#/join/{token}"


class Invite(Schema):
    user_id = UserId(about="Only this user may use it. If they exist, it sets their password.")
    name = name_field()
    uses = Whole(1, MAX_USES, about="How many may join by it; 1 unless given.")
    expires_ms = Moment(data_key="expiresAt", about="In 14 days unless given.")

    def check(self, fields: dict[str, Any]) -> None:
        if "user_id" in fields and fields.get("uses", 1) > 1:
            raise invalid("uses", "must be 1 on an invitation that names a user")


@routes.add("POST /v1/invitations", "operator", NewInvitation, Invite, status=201)
async def invite(
    call: Call,
    user_id: str | None = None,
    name: str = "",
    uses: int = 1,
    expires_ms: int | None = None,
) -> NewInvitation:
    """Make an invitation. Its token and its link are shown once."""
    admission.require_writer(call.caller)
    token, row = await call.edit(
        call.operator, lambda edit: invitations.create(edit, user_id, name, uses, expires_ms)
    )
    link = join_link(call.public_url, token)
    return NewInvitation(**asdict(_show(call, row)), token=token, url=link)


@routes.add("GET /v1/invitations", "operator", Page[Invitation], Paged)
async def list_invitations(call: Call, window: Window) -> Page[Invitation]:
    """Invitations, newest first."""
    query = window.of(select(tables.invitations), tables.invitations.c.number)
    rows = await call.read(lambda sql: sql.execute(query).all())
    return window.page(rows, attrgetter("number"), lambda row: _show(call, row))


class OneInvitation(Schema):
    invitation_id = Token(required=True)


@routes.add("DELETE /v1/invitations/{invitationId}", "operator", Invitation, OneInvitation)
async def revoke_invitation(call: Call, invitation_id: str) -> Invitation:
    """Revoke an invitation. Those who have joined by it stay."""
    admission.require_writer(call.caller)
    row = await call.edit(call.operator, lambda edit: invitations.revoke(edit, invitation_id))
    return _show(call, row)


class LookUp(Schema):
    invitation = Token(required=True, about="The token. It goes in the body, which no log holds.")


@routes.add("POST /v1/invitations/look-up", "open", Invitation, LookUp)
async def look_up_invitation(call: Call, invitation: str) -> Invitation:
    """Whom an invitation is for, or why it no longer works. This does not use it up."""
    now_ms = call.desk.store.clock.now_ms()
    return _show(call, await call.read(lambda sql: invitations.find_open(sql, invitation, now_ms)))


def _show(call: Call, row: Any) -> Invitation:
    status = invitations.status_of(row, call.desk.store.clock.now_ms())
    times = moment(row.created_ms), moment(row.expires_ms)
    return Invitation(row.id, row.user_id, row.name, status, row.uses, row.uses_left, *times)
