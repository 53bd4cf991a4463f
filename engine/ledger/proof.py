"""The check that stands between a fault in the engine and the journal."""

from collections import defaultdict

from engine.money import short_text
from engine.question import Question
from engine.state import State


class Unbalanced(AssertionError):
    """A fault in the engine has made or lost something. Nothing of it may be committed."""


def check(state: State) -> None:
    """Prove from the changed rows alone that nothing was made or lost since the last check."""
    gained = _cash_gained(state) + _backing_gained(state)
    deposits = state.totals.deposited - state.totals.withdrawn
    if surplus := gained - (deposits - state.checked_deposits):
        raise Unbalanced(f"cash is off by {short_text(surplus)}")
    state.checked_deposits = deposits


def _cash_gained(state: State) -> int:
    gained = 0
    for user_id, balance in state.touched.balances.items():
        account, cash = state.accounts[user_id], balance.available + balance.locked
        if balance.available < account.least_available or balance.locked < 0:
            raise Unbalanced(f"overdrawn: {balance}")
        if account.least_available:
            account.least_available = min(balance.available, 0)
        gained += cash - account.checked_cash
        account.checked_cash = cash
    return gained


def _backing_gained(state: State) -> int:
    """How much more the markets owe. It must be the same whatever their results."""
    touched = state.touched
    yes_gained: defaultdict[str, int] = defaultdict(int)
    no_gained: defaultdict[str, int] = defaultdict(int)
    for held, yes_before, no_before in touched.held_before.values():
        if not (0 <= held.yes_locked <= held.yes and 0 <= held.no_locked <= held.no):
            raise Unbalanced(f"oversold: {held}")
        yes_gained[held.market] += held.yes - yes_before
        no_gained[held.market] += held.no - no_before
    touched.held_before.clear()

    gained = 0
    events: set[Question] = set()
    for market in touched.books.keys() | yes_gained.keys():
        book = state.books[market]
        pairs = book.stats.open_interest - book.checked_interest
        yes, no = yes_gained[market], no_gained[market]
        if pairs != yes or (pairs != no and book.market.event is None):
            raise Unbalanced(f"{market} gained {pairs} pairs, but {yes} YES and {no} NO")
        book.checked_interest = book.stats.open_interest
        gained += no * book.market.payout
        if book.market.event is not None:
            events.add(book.question)

    # Every NO is counted above as paid. The winner's are not, and its YES are.
    for event in events:
        extras = {yes_gained[market] - no_gained[market] for market in event.markets}
        if len(extras) > 1:
            raise Unbalanced(f"what {event.name} owes has come to depend on its winner")
        gained += extras.pop() * event.first.payout
    return gained
