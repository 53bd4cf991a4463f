"""Giving a market or an event a house, or a deeper one."""

from math import log

from msgspec.structs import replace

from engine import house, house_trades, ledger, receipts
from engine.book import chance_of
from engine.errors import invalid
from engine.money import RATE_UNIT, Money, Rate, short_text
from engine.public import listings, replies
from engine.question import Question
from engine.records import Movement
from engine.rules import lifecycle
from engine.rules.markets import EventCommand, MarketCommand
from engine.state import State

LEAST_PAYOUTS = 10
MOST_PAYOUTS = 50_000_000
# A house that takes its opening chance from the book starts at least this far from certainty.
LEAST_CHANCE = 0.01


class SubsidizeMarket(MarketCommand, tag="SUBSIDIZE_MARKET"):
    amount: Money
    txn_id: str
    chance: Rate | None = None

    def receipt_key(self) -> str:
        return receipts.transfer_key(self.txn_id)

    def run(self, state: State) -> listings.Market:
        chances = None if self.chance is None else {self.market: self.chance}
        is_new = _subsidize_once(state, lifecycle.lone_market(state, self.market), self, chances)
        return self.reply(state) if is_new else replace(self.reply(state), duplicate=True)


class SubsidizeEvent(EventCommand, tag="SUBSIDIZE_EVENT"):
    amount: Money
    txn_id: str
    chances: dict[str, Rate] | None = None

    def receipt_key(self) -> str:
        return receipts.transfer_key(self.txn_id)

    def run(self, state: State) -> listings.Event:
        is_new = _subsidize_once(state, state.event(self.event), self, self.chances)
        return self.reply(state) if is_new else replace(self.reply(state), duplicate=True)


def check_amount(state: State, field: str, amount: int, given_before: int, payout: int) -> None:
    if given_before + amount < LEAST_PAYOUTS * payout:
        least = short_text(LEAST_PAYOUTS * payout)
        raise invalid(field, f"must be at least {LEAST_PAYOUTS} payouts, which here is {least}")
    if given_before + amount > MOST_PAYOUTS * payout:
        raise invalid(field, f"would give the house more than {MOST_PAYOUTS} payouts in all")
    ledger.require_room(state, amount)


def subsidize(
    state: State, question: Question, amount: int, chances: list[float] | None
) -> Movement:
    """Make the house as deep as it can afford at these chances, or at those that it had."""
    if chances is None and question.house:
        log_chances = question.house.log_chances()
    else:
        log_chances = _log_chances(question, chances or _opening_chances(question))
    account, first = state.account(question.house_account), question.first
    movement = ledger.deposit(state, account, amount)

    held = [book.positions.get(question.house_account) for book in question.books]
    nets = question.house_net()
    if_no_yes_wins = account.balance.available + first.payout * sum(p.no for p in held if p)
    worths = [if_no_yes_wins + net * first.payout for net in nets]
    if question.event is None:
        worths.append(if_no_yes_wins)
    depth = house.affordable_depth(worths, log_chances, first.payout)

    subsidy = first.subsidy + amount
    for book, net in zip(question.books, nets, strict=True):
        # Only differences count. These are from the last outcome, which may be a market's NO.
        weight = round(depth * (log_chances[book.outcome] - log_chances[-1])) + net * house.CONTRACT
        lifecycle.change(state, book, subsidy=subsidy, house_depth=depth, house_weight=weight)
    question.seat_house()
    house_trades.take_passed_orders(state, question)
    return movement


def _subsidize_once(
    state: State,
    question: Question,
    command: SubsidizeMarket | SubsidizeEvent,
    chances: dict[str, int] | None,
) -> bool:
    """False if its txnId has run already."""
    key, fingerprint = command.receipt_key(), receipts.fingerprint_of(command)
    if state.receipts.recall(key, fingerprint, replies.Transferred):
        return False
    lifecycle.require_unsettled(question)
    check_amount(state, "amount", command.amount, question.first.subsidy, question.first.payout)
    in_order = None
    if chances is not None:
        lifecycle.require_outcomes(question, "chances", chances)
        if missing := [market for market in question.markets if market not in chances]:
            raise invalid("chances", f"has none for {missing[0]}; give one for every outcome")
        in_order = [chances[market] / RATE_UNIT for market in question.markets]
    movement = subsidize(state, question, command.amount, in_order)
    movement.txn_id, movement.fingerprint = command.txn_id, fingerprint
    state.receipts.keep(key, fingerprint, replies.transferred(movement))
    return True


def _opening_chances(question: Question) -> list[float]:
    """What trading has shown, or else what the question was made with, or else even odds."""
    chances = []
    for book in question.books:
        book.requote()
        traded, given = chance_of(book.stats, book.market.payout), book.market.opening_chance
        if traded is not None:
            chances.append(min(max(traded, LEAST_CHANCE), 1 - LEAST_CHANCE))
        else:
            chances.append(given / RATE_UNIT if given else 1 / max(len(question.books), 2))
    return chances


def _log_chances(question: Question, chances: list[float]) -> list[float]:
    if question.event is None:
        chances = [chances[0], 1 - chances[0]]
    total = sum(chances)
    return [log(chance / total) for chance in chances]
