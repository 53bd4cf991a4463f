"""The requests that are the same for a market and for an event, which are both questions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from msgspec.structs import replace

from oddsmith.client import recovery
from oddsmith.client.errors import Changed
from oddsmith.client.models import Event, Market, Preview
from oddsmith.client.paging import FURTHER_PAGES
from oddsmith.client.request import NULL, Repeat, Request, Send, given_or_new

Q = TypeVar("Q", bound=Market | Event)
P = TypeVar("P", bound=Preview)

PREVIEW_TRIES = 3


@dataclass(frozen=True)
class Kind(Generic[Q]):
    """Makes the requests about one kind of question, each of which is answered with it."""

    noun: str  # Also the field that holds its id.
    reply: type[Q]

    def get(self, name: str) -> Request[Q]:
        return self._request("GET", name, {}, Repeat.READ)

    def create(self, name: str, **terms: object) -> Request[Q]:
        recover = recovery.of_creation(self.get(name), terms)
        return self._request("CREATE", name, terms, Repeat.ONCE, recover=recover)

    def edit(self, name: str, revision: int | None, **details: object) -> Request[Q]:
        for removable in ("opens_at", "closes_at", "max_exposure"):
            if removable in details and details[removable] is None:
                details[removable] = NULL
        if revision is None:
            return self.change("EDIT", name, **details)
        recover = recovery.of_edit(self.get(name), details, revision)
        fields = details | {"revision": revision}
        return self._request("EDIT", name, fields, Repeat.ONCE, recover=recover)

    def change(self, verb: str, name: str, **fields: object) -> Request[Q]:
        return self._request(verb, name, fields, Repeat.AGAIN)

    def subsidize(self, name: str, txn_id: str | None, **fields: object) -> Request[Q]:
        fields["txn_id"] = retry_id = given_or_new(txn_id)
        return self._request("SUBSIDIZE", name, fields, Repeat.ONCE, retry_id=retry_id)

    def rule(self, verb: Literal["SETTLE", "CORRECT"], name: str, **fields: Any) -> Request[Q]:
        recover = recovery.of_ruling(self.get(name), fields["note"])
        return self._request(verb, name, fields, Repeat.AGAIN, recover=recover)

    def _request(
        self, verb: str, name: str, fields: Mapping[str, object], repeat: Repeat, **options: Any
    ) -> Request[Q]:
        target = f"{verb}_{self.noun.upper()}"
        return Request(target, self.reply, {self.noun: name, **fields}, repeat, **options)


MARKET = Kind("market", Market)
EVENT = Kind("event", Event)


async def whole_preview(send: Send, target: str, reply: type[P], **fields: object) -> P:
    """Every page, all under one token. It starts again if holdings change between two."""
    request = Request(target, reply, fields | {"limit": FURTHER_PAGES})
    for _ in range(PREVIEW_TRIES):
        first = page = await send(request)
        items = list(page.items)
        while page.next and page.token == first.token:
            page = await send(request.having(cursor=page.next))
            items += page.items
        if page.token == first.token:
            return replace(page, items=items)
    raise Changed("holdings keep changing between the pages of the preview; stop trading first")
