"""Who would gain and lose what by a result, before it is paid."""

from bisect import bisect_right
from collections import Counter
from hashlib import blake2b

import msgspec

from engine import ledger
from engine.errors import Refusal
from engine.money import cash_text, short_text
from engine.public.replies import Payload, price_or_none
from engine.question import Question
from engine.records import Position
from engine.rules.results import EventRuling, MarketRuling, Ruling
from engine.state import Previewed, State


class Payout(Payload):
    user_id: str
    yes: int
    no: int
    amount: str  # What it adds to their cash.
    profit: str  # From the whole question, before fees.
    available_after: str


class Preview(Payload, kw_only=True):
    holders: int
    total: str
    token: str
    items: list[Payout]
    next: str | None


class SettlementPreview(Preview):
    market: str
    yes_value: float | None
    no_value: float | None


class EventPreview(Preview):
    event: str
    yes_values: dict[str, float | None]


class PreviewSettlement(MarketRuling, tag="PREVIEW_SETTLEMENT"):
    reply_type = "SETTLEMENT_PREVIEW"
    writes = False

    def run(self, state: State) -> SettlementPreview:
        question, (yes_value,), page = _preview(state, self)
        no_value = None if yes_value is None else question.first.payout - yes_value
        values = price_or_none(yes_value), price_or_none(no_value)
        return SettlementPreview(self.market, *values, **msgspec.structs.asdict(page))


class PreviewCorrection(PreviewSettlement, tag="PREVIEW_CORRECTION"):
    is_correction = True


class PreviewEventSettlement(EventRuling, tag="PREVIEW_EVENT_SETTLEMENT"):
    reply_type = "EVENT_PREVIEW"
    writes = False

    def run(self, state: State) -> EventPreview:
        question, yes_values, page = _preview(state, self)
        values = dict(zip(question.markets, map(price_or_none, yes_values), strict=True))
        return EventPreview(self.event, values, **msgspec.structs.asdict(page))


class PreviewEventCorrection(PreviewEventSettlement, tag="PREVIEW_EVENT_CORRECTION"):
    is_correction = True


def positions_of(state: State, question: Question) -> list[dict[str, Position]]:
    """Each market's positions by user. Settled ones must have been brought back from storage."""
    if question.first.status != "settled":
        return [book.positions for book in question.books]
    if question not in state.settled_positions:
        raise Refusal(
            "UNAVAILABLE",
            f"the database has not given the holders of {question.name}; nothing was done",
        )
    return state.settled_positions[question]


def token_of(state: State, question: Question) -> str:
    """A digest of all that a preview's amounts depend on, but for the result that it asks about."""
    digest = blake2b(digest_size=12)
    for book, positions in zip(question.books, positions_of(state, question), strict=True):
        rows = [
            (user_id, held.yes, held.no, ledger.stake_of(held))
            for user_id, held in sorted(positions.items())
        ]
        digest.update(msgspec.json.encode((book.market.id, book.market.corrections, rows)))
    return digest.hexdigest()


def require_settled(question: Question) -> None:
    if question.first.status != "settled":
        status = question.first.status
        raise Refusal("NOT_SETTLED", f"{question.name} is {status}, and has no result to correct")


def already_settled(question: Question) -> Refusal:
    value = question.first.yes_value
    result = "" if question.event or value is None else f" with YES at {short_text(value)}"
    return Refusal("ALREADY_SETTLED", f"{question.name} has settled{result}; correct it instead")


def _preview(state: State, ruling: Ruling) -> tuple[Question, list[int | None], Preview]:
    """A page of holders, in order of user id. The house is one of them."""
    question = ruling.question(state)
    yes_values = [result.yes_value for result in ruling.results(question)]
    if ruling.is_correction:
        require_settled(question)
    elif question.first.status == "settled":
        raise already_settled(question)

    markets = list(zip(question.books, positions_of(state, question), yes_values, strict=True))
    asked = question, ruling.is_correction, yes_values
    if state.previewed is None or state.previewed.asked != asked or state.is_preview_stale():
        state.previewed = _work_out(state, *asked)
    whole = state.previewed

    def payout(user_id: str) -> Payout:
        yes = no = profit = 0
        for book, positions, yes_value in markets:
            if held := positions.get(user_id):
                its_yes, its_no = held.contracts_to_settle()
                yes, no = yes + its_yes, no + its_no
                profit += ledger.owed(held, book.market.payout, yes_value) - ledger.stake_of(held)
        after = state.accounts[user_id].balance.available + whole.amounts[user_id]
        return Payout(user_id, yes, no, *map(cash_text, (whole.amounts[user_id], profit, after)))

    start = bisect_right(whole.holders, ruling.cursor)
    page = whole.holders[start : start + ruling.limit]
    preview = Preview(
        holders=len(whole.holders),
        total=cash_text(whole.total),
        token=whole.token,
        items=list(map(payout, page)),
        next=page[-1] if start + len(page) < len(whole.holders) else None,
    )
    return question, yes_values, preview


def _work_out(
    state: State, question: Question, is_correction: bool, yes_values: list[int | None]
) -> Previewed:
    amounts: Counter[str] = Counter()
    held_in = positions_of(state, question)
    for book, positions, yes_value in zip(question.books, held_in, yes_values, strict=True):
        for user_id, held in positions.items():
            if (amount := ledger.difference(held, book, yes_value)) or held.yes or held.no:
                amounts[user_id] += amount
    # A correction takes as much as it gives, so there the total is of what it gives.
    total = sum(amount for amount in amounts.values() if amount > 0 or not is_correction)
    asked = question, is_correction, yes_values
    return Previewed(asked, amounts, sorted(amounts), total, token_of(state, question))
