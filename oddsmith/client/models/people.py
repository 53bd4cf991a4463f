"""Users, their keys and invitations, and what they write."""

from datetime import datetime
from typing import Literal

from oddsmith.client.models.base import Model

UserRole = Literal["trader", "operator"]
ProposalStatus = Literal["open", "accepted", "declined"]


class User(Model, frozen=True):
    user_id: str
    role: UserRole
    suspended: bool
    created_at: datetime
    name: str = ""
    email: str | None = None
    joined: bool = False  # They have a password or a key, or have used single sign-on.
    chose_id: bool = False


class NewUser(Model, frozen=True):
    user_id: str
    api_key: str | None


class Invitation(Model, frozen=True):
    invitation_id: str
    user_id: str | None
    name: str
    status: Literal["open", "used", "expired", "revoked"]
    uses: int
    uses_left: int
    created_at: datetime
    expires_at: datetime


class NewInvitation(Invitation, frozen=True):
    token: str
    url: str


class Session(Model, frozen=True):
    user_id: str
    key: str
    expires_at: datetime


class Identity(Model, frozen=True):
    user_id: str | None
    operator: bool
    read_only: bool
    suspended: bool
    name: str = ""
    key_id: str | None = None  # The operator's key has none.


class Key(Model, frozen=True):
    key_id: str
    kind: str
    label: str
    created_at: datetime
    expires_at: datetime | None


class NewKey(Key, frozen=True):
    api_key: str


class Post(Model, frozen=True):
    """What a comment and a proposal both have."""

    user_id: str
    name: str
    created_at: datetime


class Comment(Post, frozen=True):
    comment_id: str
    market: str | None
    event: str | None
    text: str


class Proposal(Post, frozen=True):
    proposal_id: str
    status: ProposalStatus
    title: str
    description: str
    resolution_source: str
    tags: list[str]
    closes_at: datetime | None
    outcomes: list[str]
    reason: str | None  # Why it was declined.
    market: str | None  # What was made of it: this, or an event.
    event: str | None
