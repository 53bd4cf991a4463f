"""Paying out a closed question, now or at a set time, and putting its result right."""

import msgspec

from engine import ledger, matching
from engine.errors import Refusal, invalid
from engine.money import MAX_CASH, short_text
from engine.public import listings
from engine.question import Question
from engine.records import Correction
from engine.rules import lifecycle, previews
from engine.rules.results import EventRuling, MarketRuling, Result, Ruling
from engine.state import Account, State

MAX_CORRECTIONS = 100


class SettleMarket(MarketRuling, tag="SETTLE_MARKET"):
    reply_type = "MARKET"

    def run(self, state: State) -> listings.Market:
        return listings.market_of(_settle(state, self).books[0])


class SettleEvent(EventRuling, tag="SETTLE_EVENT"):
    reply_type = "EVENT"

    def run(self, state: State) -> listings.Event:
        return listings.event_of(_settle(state, self))


class CorrectMarket(MarketRuling, tag="CORRECT_MARKET"):
    reply_type = "MARKET"
    is_correction = True

    def run(self, state: State) -> listings.Market:
        return listings.market_of(_correct(state, self).books[0])


class CorrectEvent(EventRuling, tag="CORRECT_EVENT"):
    reply_type = "EVENT"
    is_correction = True

    def run(self, state: State) -> listings.Event:
        return listings.event_of(_correct(state, self))


def pay(state: State, question: Question) -> None:
    """Settle by the result that the markets hold."""
    for book in question.books:
        book.requote()  # The house's last chance is kept.
    debtors = ledger.pay_out(state, question, [book.market.yes_value for book in question.books])
    now_ms = state.totals.time_ms
    lifecycle.change_all(state, question, status="settled", settled_ms=now_ms, pay_ms=None)
    question.seat_house()
    _cancel_buys(state, debtors)


def _settle(state: State, ruling: Ruling) -> Question:
    question = ruling.question(state)
    results, status = ruling.results(question), question.first.status
    if status == "settled":
        if not _stands(question, results):
            raise previews.already_settled(question)
        return question
    if status != "closed":
        raise Refusal("MARKET_NOT_CLOSED", f"{question.name} is {status}; close it first")
    if ruling.pay_ms is not None and ruling.pay_ms <= state.totals.time_ms:
        raise invalid("payAt", "must be in the future; leave it out to pay now")
    _check(state, question, ruling, results)

    for book, result in zip(question.books, results, strict=True):
        fields = {**result._asdict(), "note": ruling.note, "pay_ms": ruling.pay_ms}
        if any(getattr(book.market, name) != value for name, value in fields.items()):
            lifecycle.change(state, book, **fields)
    if ruling.pay_ms is None:
        pay(state, question)
    return question


def _correct(state: State, ruling: Ruling) -> Question:
    question = ruling.question(state)
    results = ruling.results(question)
    previews.require_settled(question)
    if _stands(question, results):
        return question
    if len(listings.corrections_of(question.first)) >= MAX_CORRECTIONS:
        raise Refusal("LIMIT_REACHED", f"a result may be corrected {MAX_CORRECTIONS} times")
    _check(state, question, ruling, results)

    debtors = ledger.correct(state, question, [result.yes_value for result in results])
    for book, result in zip(question.books, results, strict=True):
        market = book.market
        replaced = Correction(state.totals.time_ms, market.outcome, market.yes_value, market.note)
        listed = msgspec.json.encode([*listings.corrections_of(market), replaced]).decode()
        lifecycle.change(state, book, **result._asdict(), note=ruling.note, corrections=listed)
    _cancel_buys(state, debtors)
    return question


def _stands(question: Question, results: list[Result]) -> bool:
    pairs = zip(question.books, results, strict=True)
    return all(book.market.yes_value == result.yes_value for book, result in pairs)


def _check(state: State, question: Question, ruling: Ruling, results: list[Result]) -> None:
    if ruling.token is not None and ruling.token != previews.token_of(state, question):
        raise Refusal("CHANGED", f"{question.name} has changed since that preview; preview again")
    if ruling.is_correction or results[0].yes_value is None:
        _check_debts(state, question, results)


def _check_debts(state: State, question: Question, results: list[Result]) -> None:
    """One user's debt is another's cash, so the cap on cash needs a cap on debts beside it."""
    held = previews.positions_of(state, question)
    taken = sum(
        min(ledger.difference(position, book, result.yes_value), 0)
        for book, positions, result in zip(question.books, held, results, strict=True)
        for position in positions.values()
    )
    if taken and taken + sum(a.least_available for a in state.accounts.values()) < -MAX_CASH:
        raise Refusal("LIMIT_REACHED", f"users could come to owe more than {short_text(MAX_CASH)}")


def _cancel_buys(state: State, debtors: list[Account]) -> None:
    for account in debtors:
        buys = [order for order in account.orders.values() if order.action == "buy"]
        matching.end_all(state, buys, "cancelled", "overdrawn")
