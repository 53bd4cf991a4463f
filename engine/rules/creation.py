"""Making a market, or an event with all its markets."""

from msgspec import Struct

from engine.book import Book
from engine.commands import Command
from engine.errors import Refusal, invalid
from engine.money import MAX_PRICE_STEPS, UNIT, Money, Rate, short_text
from engine.public import listings
from engine.question import Question
from engine.records import Event, Market, Stats
from engine.rules import lifecycle, subsidies
from engine.state import State


class NewOutcome(Struct, omit_defaults=True, gc=False):
    market: str
    title: str
    chance: Rate | None = None
    below: str | None = None


class Creation(Command, kw_only=True):
    description: str = ""
    resolution_source: str = ""
    payout: Money = 10 * UNIT
    tick: Money = UNIT // 10
    fee_rate: Rate = 0
    opens_ms: int | None = None
    closes_ms: int | None = None
    tags: str = ""
    subsidy: Money | None = None
    max_exposure: Money | None = None
    # Only accepting a proposal sets these. It makes one question, however often it is accepted.
    proposal: str | None = None
    proposed_by: str | None = None
    proposer_name: str | None = None

    def create(self, state: State, outcomes: list[NewOutcome], event: Event | None) -> Question:
        self._check(state, outcomes)
        numbered = enumerate(outcomes, len(state.books) + 1)
        markets = (self._market(state, number, outcome, event) for number, outcome in numbered)
        books = [Book(market, Stats(market.id), state.totals.seq_base) for market in markets]
        question = Question(books, event)
        state.add_question(question)
        question.count_open_buys()
        lifecycle.change_all(state, question)
        if self.subsidy:
            subsidies.subsidize(state, question, self.subsidy, None)
        return question

    def _check(self, state: State, outcomes: list[NewOutcome]) -> None:
        if made := state.proposed.get(self.proposal or ""):
            raise Refusal("ALREADY_EXISTS", f"this proposal has been accepted, as {made.name}")
        for outcome in outcomes:
            if outcome.market.lower() in state.market_ids:
                raise _exists("market", outcome.market)
        steps, rest = divmod(self.payout, self.tick)
        if rest or not 2 <= steps <= MAX_PRICE_STEPS:
            raise invalid(
                "tick",
                f"{short_text(self.tick)} must divide the payout, {short_text(self.payout)}, "
                f"into 2 to {MAX_PRICE_STEPS} equal steps",
            )
        lifecycle.check_closing_time(state, self.opens_ms, self.closes_ms)
        if self.subsidy:
            subsidies.check_amount(state, "subsidy", self.subsidy, 0, self.payout)

    def _market(
        self, state: State, number: int, outcome: NewOutcome, event: Event | None
    ) -> Market:
        return Market(
            id=outcome.market,
            number=number,
            title=outcome.title,
            description=self.description,
            resolution_source=self.resolution_source,
            payout=self.payout,
            tick=self.tick,
            fee_rate=self.fee_rate,
            opens_ms=self.opens_ms,
            closes_ms=self.closes_ms,
            created_ms=state.totals.time_ms,
            status=lifecycle.live_status(state, self.opens_ms),
            tags=self.tags,
            event=event.id if event else None,
            event_title=event.title if event else None,
            below=outcome.below,
            opening_chance=outcome.chance,
            max_exposure=self.max_exposure,
            proposal=self.proposal,
            proposed_by=self.proposed_by,
            proposer_name=self.proposer_name,
        )


class CreateMarket(Creation, tag="CREATE_MARKET"):
    reply_type = "MARKET"

    market: str
    title: str
    chance: Rate | None = None

    def run(self, state: State) -> listings.Market:
        question = self.create(state, [NewOutcome(self.market, self.title, self.chance)], None)
        return listings.market_of(question.books[0])


class CreateEvent(Creation, tag="CREATE_EVENT"):
    reply_type = "EVENT"

    event: str
    title: str
    outcomes: list[NewOutcome]

    def run(self, state: State) -> listings.Event:
        if self.event.lower() in state.events:
            raise _exists("event", self.event)
        number = len(state.books) + 1
        event = Event(self.event, number, self.title, self.description, self.resolution_source)
        question = self.create(state, self.outcomes, event)
        state.touched.add(event)
        return listings.event_of(question)


def _exists(kind: str, name: str) -> Refusal:
    return Refusal("ALREADY_EXISTS", f"{kind} {name} exists, in this or another letter case")
