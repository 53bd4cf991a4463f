"""Questions that users suggest and an operator accepts or declines, and ids for new questions."""

from decimal import Decimal
from itertools import chain, count, pairwise
from typing import Any, get_args

import msgspec
from msgspec.structs import asdict, replace
from sqlalchemy import Connection, func, select, update

from app.http.routing import Call, Paged, Routes
from app.routes import posting
from engine.errors import Refusal, invalid
from engine.public.replies import Payload
from engine.rules.creation import CreateEvent, CreateMarket, NewOutcome
from persistence.accounts import users
from persistence.reads import proposals as stored
from persistence.reads.paging import Page, Window
from persistence.reads.proposals import Proposal, Question
from persistence.sql.tables import events, markets, proposals
from persistence.webhooks import outbox
from tasks.messages import admission, names, questions
from tasks.messages.containers import MAX_OUTCOMES, Many, Nested
from tasks.messages.fields import Chance, Choice, MarketId, Measure, Moment, Text, Token
from tasks.messages.parsing import Schema
from tasks.messages.schemas import ForUser

MAX_OPEN = 20

routes = Routes("Proposals")


class Propose(posting.Post, questions.Texts):
    title = questions.title(required=True)
    closes_ms = Moment(data_key="closesAt")
    outcomes = Many(questions.title(), 2, MAX_OUTCOMES, about="Their titles, to propose an event.")

    def check(self, fields: dict[str, Any]) -> None:
        questions.require_distinct("outcomes", "title", fields.get("outcomes", ()))


@routes.add("POST /v1/proposals", "user", Proposal, Propose, status=201)
async def propose(
    call: Call, user_id: str | None = None, client_id: str | None = None, **asked: Any
) -> Proposal:
    """Suggest a question to the operators."""

    def finish(edit: users.Edit, row: Any, is_new: bool) -> Proposal:
        proposal = stored.find(edit.connection, row.id)
        if is_new:
            if asked.get("closes_ms", edit.now_ms + 1) <= edit.now_ms:
                raise invalid("closesAt", "must be in the future")
            if stored.count_open(edit.connection, row.user_id) > MAX_OPEN:
                raise Refusal("LIMIT_REACHED", f"a user may have {MAX_OPEN} proposals waiting")
            outbox.queue(
                edit.connection, [outbox.Notice("proposal.created", edit.now_ms, proposal)]
            )
        return proposal

    values = {"question": msgspec.json.encode(Question(**asked)).decode()}
    return await posting.add(call, proposals, values, finish, user_id, client_id)


class ProposalFilter(Paged, ForUser):
    status = Choice(get_args(stored.Status))


@routes.add("GET /v1/proposals", "user", Page[Proposal], ProposalFilter)
async def list_proposals(
    call: Call, window: Window, user_id: str | None = None, status: stored.Status | None = None
) -> Page[Proposal]:
    """Your proposals, or for an operator everyone's, newest first."""
    author = None if call.operator and not user_id else await call.acting_for(user_id)
    return await call.read_fresh(lambda sql: stored.page(sql, window, author, status))


class OneProposal(Schema):
    proposal_id = Token(required=True)


@routes.add("DELETE /v1/proposals/{proposalId}", "user", dict, OneProposal)
async def remove_proposal(call: Call, proposal_id: str) -> dict[str, str]:
    """Remove your proposal, or as an operator anyone's. A market made from it stays."""
    return await posting.remove(call, proposals, proposal_id)


class Decline(OneProposal):
    reason = Text(1000, lines=True, about="Its author can read this.")


@routes.add("POST /v1/proposals/{proposalId}/decline", "operator", Proposal, Decline)
async def decline_proposal(call: Call, proposal_id: str, reason: str = "") -> Proposal:
    """Decline a proposal. It can still be accepted later."""
    admission.require_writer(call.caller)
    await call.desk.freshness.sql_has_caught_up()

    def decline(edit: users.Edit) -> Proposal:
        if (found := stored.find(edit.connection, proposal_id)).status == "accepted":
            raise Refusal("ALREADY_EXISTS", "this proposal has been accepted")
        declining = update(proposals).filter_by(id=proposal_id).values(declined_because=reason)
        edit.connection.execute(declining)
        edit.record("DECLINE_PROPOSAL", id=proposal_id, user_id=found.user_id)
        return stored.find(edit.connection, proposal_id)

    return await call.edit(call.operator, decline)


class Accept(OneProposal, questions.Terms):
    market = MarketId(about="The id of the market or event; made from the title unless given.")
    title = questions.title()
    chance = Chance(questions.LEAST_CHANCE, about="At which a market's house opens.")
    closes_ms = Moment(data_key="closesAt", allow_none=True, about="null drops the author's.")
    outcomes = Many(
        Nested(questions.Outcome),
        2,
        MAX_OUTCOMES,
        allow_none=True,
        about="As for a new event; null makes a lone market.",
    )

    def check(self, fields: dict[str, Any]) -> None:
        if fields.get("outcomes"):
            questions.CreateEvent().check(fields)


@routes.add("POST /v1/proposals/{proposalId}/accept", "operator", Proposal, Accept)
async def accept_proposal(call: Call, proposal_id: str, **terms: Any) -> Proposal:
    """Make its market or event, credited to its author. What you give replaces what they did."""
    admission.require_writer(call.caller)
    proposal, question = await call.read_fresh(lambda sql: stored.with_question(sql, proposal_id))
    if proposal.status == "accepted":
        return proposal
    command = _creation(proposal, question, terms)
    try:
        (await call.send([(command, call.operator)]))[0].result()
    except Refusal as refusal:
        if refusal.code != "ALREADY_EXISTS":
            raise
        proposal = await call.read_fresh(lambda sql: stored.find(sql, proposal_id))
        if proposal.status == "accepted":  # By another request, a moment ago.
            return proposal
        raise Refusal(refusal.code, f"{refusal.message}; give another id as market") from None
    made = (
        {"event": command.event} if isinstance(command, CreateEvent) else {"market": command.market}
    )
    return replace(proposal, status="accepted", reason=None, **made)


def _creation(
    proposal: Proposal, question: Question, terms: dict[str, Any]
) -> CreateMarket | CreateEvent:
    credit = {
        "proposal": proposal.proposal_id,
        "proposed_by": proposal.user_id,
        "proposer_name": proposal.name,
    }
    fields: dict[str, Any] = asdict(question) | terms | credit
    titles, name = fields.pop("outcomes"), fields.pop("market", None)
    name = name or names.id_from(fields["title"])
    if not titles:
        return CreateMarket(name, **fields)
    if "chance" in fields:
        raise invalid("chance", "is for a lone market; give an event's chances with a subsidy")
    outcomes = terms.get("outcomes") or list(
        map(NewOutcome, names.outcome_ids(name, titles), titles)
    )
    return CreateEvent(name, outcomes=outcomes, **fields)


class Unnamed(Schema):
    title = questions.title(required=True)
    market = MarketId(about="The id of the market or event, if you have chosen it.")
    outcomes = Many(questions.title(), 2, MAX_OUTCOMES, about="Their titles, for an event.")
    below = Many(Measure(), 1, MAX_OUTCOMES - 1, about="For ranges: the bounds between them.")

    def check(self, fields: dict[str, Any]) -> None:
        if bounds := list(map(Decimal, fields.pop("below", ()))):
            if "outcomes" in fields:
                raise invalid("below", "and outcomes each name the outcomes; give only one")
            if any(low >= high for low, high in pairwise(bounds)):
                raise invalid("below", "must be in rising order")
            fields["outcomes"] = names.range_titles(bounds)
        questions.require_distinct("outcomes", "title", fields.get("outcomes", ()))


class NamedOutcome(Payload):
    market: str
    title: str


class SuggestedIds(Payload):
    id: str
    outcomes: list[NamedOutcome]


@routes.add("POST /v1/suggested-ids", "operator", SuggestedIds, Unnamed)
async def suggest_ids(
    call: Call, title: str, market: str | None = None, outcomes: list[str] | None = None
) -> SuggestedIds:
    """Ids that are free for a new market or event, made from its words. It reserves nothing."""
    titles, stem = outcomes or [], names.id_from(title)
    if market is None:
        taken = await call.read_fresh(lambda sql: _ids_starting(sql, stem))
        candidates = chain([stem], (f"{stem}-{number}" for number in count(2)))
        market = next(
            name
            for name in candidates
            if taken.isdisjoint([name, *names.outcome_ids(name, titles)])
        )
    return SuggestedIds(market, list(map(NamedOutcome, names.outcome_ids(market, titles), titles)))


def _ids_starting(connection: Connection, stem: str) -> set[str]:
    """Of markets and events alike, in lower case."""
    columns = (func.lower(table.c.id) for table in (markets, events))
    queries = (select(ids).where(ids.startswith(stem, autoescape=True)) for ids in columns)
    return {name for query in queries for name in connection.scalars(query)}
