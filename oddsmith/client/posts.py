"""What users write: comments, and proposals of questions."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import TypeVar, Unpack

from oddsmith.client import messages
from oddsmith.client.base import BaseClient
from oddsmith.client.models import Comment, Proposal, ProposalStatus
from oddsmith.client.modes import Pages, call, listing
from oddsmith.client.request import Repeat, Request, given_or_new

T = TypeVar("T")

_ON_MARKET = "/v1/markets/{market}/comments"
_ON_EVENT = "/v1/events/{event}/comments"
_PROPOSAL = "/v1/proposals/{proposalId}"


class Posts(BaseClient):
    @call
    async def comment(self, market: str, text: str, client_id: str | None = None) -> Comment:
        return await self._post(_ON_MARKET, Comment, {"market": market, "text": text}, client_id)

    @call
    async def comment_on_event(
        self, event: str, text: str, client_id: str | None = None
    ) -> Comment:
        return await self._post(_ON_EVENT, Comment, {"event": event, "text": text}, client_id)

    @listing
    def comments(self, market: str) -> Pages[Comment]:
        return self._list(_ON_MARKET, Comment, market=market)

    @listing
    def event_comments(self, event: str) -> Pages[Comment]:
        return self._list(_ON_EVENT, Comment, event=event)

    @call
    async def remove_comment(self, comment_id: str) -> None:
        route = "DELETE /v1/comments/{commentId}"
        await self._send(Request(route, dict, {"comment_id": comment_id}, Repeat.ONCE))

    @call
    async def propose(
        self,
        title: str,
        outcomes: Sequence[str] | None = None,
        *,
        description: str | None = None,
        resolution_source: str | None = None,
        tags: Sequence[str] | None = None,
        closes_at: datetime | None = None,
        client_id: str | None = None,
    ) -> Proposal:
        """With the titles of `outcomes`, it is for an event."""
        texts = {"title": title, "description": description, "resolution_source": resolution_source}
        fields = {**texts, "outcomes": outcomes or None, "tags": tags, "closes_at": closes_at}
        return await self._post("/v1/proposals", Proposal, fields, client_id)

    @listing
    def proposals(self, status: ProposalStatus | None = None) -> Pages[Proposal]:
        """Your own, or for an operator who acts for no user, everyone's."""
        return self._list("/v1/proposals", Proposal, True, status=status)

    @call
    async def accept_proposal(
        self,
        proposal_id: str,
        market: str | None = None,
        title: str | None = None,
        **terms: Unpack[messages.MarketTerms],
    ) -> Proposal:
        """Make its market or event, with the id `market`. What you give replaces the author's."""
        fields = {"proposal_id": proposal_id, "market": market, "title": title, **terms}
        return await self._send(Request(f"POST {_PROPOSAL}/accept", Proposal, fields, Repeat.ONCE))

    @call
    async def decline_proposal(self, proposal_id: str, reason: str | None = None) -> Proposal:
        fields = {"proposal_id": proposal_id, "reason": reason}
        return await self._send(
            Request(f"POST {_PROPOSAL}/decline", Proposal, fields, Repeat.AGAIN)
        )

    @call
    async def remove_proposal(self, proposal_id: str) -> None:
        await self._send(
            Request(f"DELETE {_PROPOSAL}", dict, {"proposal_id": proposal_id}, Repeat.ONCE)
        )

    async def _post(
        self, path: str, reply: type[T], content: Mapping[str, object], client_id: str | None
    ) -> T:
        retry_id = given_or_new(client_id)
        fields = {**content, "client_id": retry_id}
        return await self._send(Request(f"POST {path}", reply, fields, Repeat.ONCE, True, retry_id))
