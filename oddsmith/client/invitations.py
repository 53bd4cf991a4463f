"""Inviting people, and joining by an invitation."""

from datetime import datetime

from oddsmith.client.base import BaseClient
from oddsmith.client.models import Invitation, NewInvitation
from oddsmith.client.modes import Pages, call, listing
from oddsmith.client.request import Repeat, Request


def split_link(link: str) -> tuple[str, str]:
    """The exchange's URL, and the token to give to `create_user` as its `invitation`."""
    url, _, token = link.strip(" \t\r\n<>").partition("/#/join/")
    if not token:
        raise ValueError("an invitation's link looks like https://host/#/join/inv_...")
    return url, token


class Invitations(BaseClient):
    @call
    async def invite(
        self,
        user_id: str | None = None,
        *,
        name: str | None = None,
        uses: int | None = None,
        expires_at: datetime | None = None,
    ) -> NewInvitation:
        """Its `token` and `url` are shown once. For a user who exists, it sets their password."""
        fields = {"user_id": user_id, "name": name, "uses": uses, "expires_at": expires_at}
        return await self._send(
            Request("POST /v1/invitations", NewInvitation, fields, Repeat.NEVER)
        )

    @listing
    def invitations(self) -> Pages[Invitation]:
        return self._list("/v1/invitations", Invitation)

    @call
    async def revoke_invitation(self, invitation_id: str) -> Invitation:
        route, fields = "DELETE /v1/invitations/{invitationId}", {"invitation_id": invitation_id}
        return await self._send(Request(route, Invitation, fields, Repeat.ONCE))

    @call
    async def look_up_invitation(self, token: str) -> Invitation:
        """Whom it is for. This needs no key, and raises `Forbidden` if it no longer works."""
        return await self._send(
            Request("POST /v1/invitations/look-up", Invitation, {"invitation": token})
        )
