"""Contracts that together pay the same whatever happens, and so can be cash now."""

import msgspec

from engine.book import Book
from engine.ledger.postings import changing_position, dispose, move_cash
from engine.question import Question
from engine.records import Movement, Side
from engine.state import Account, State


def redeem(state: State, holders: list[tuple[Book, str]]) -> int:
    """Pay out these users' pairs in these markets, then their sets in those events.

    Returns the number of positions that sets were taken from.
    """
    for book, user_id in holders:
        redeem_pairs(state, book, user_id)
    in_events = dict.fromkeys((book.question, user) for book, user in holders if book.market.event)
    return sum(redeem_sets(state, event, user_id) for event, user_id in in_events)


def redeem_pairs(state: State, book: Book, user_id: str) -> None:
    """Turn each unlocked YES and NO that the user holds together back into the payout."""
    position = book.positions.get(user_id)
    if position is None or position.yes == position.yes_locked or position.no == position.no_locked:
        return
    yes, no = position.yes - position.yes_locked, position.no - position.no_locked
    pairs, market, account = yes if yes < no else no, book.market, state.accounts[user_id]
    amount = pairs * market.payout
    dispose(changing_position(state, account, book), pairs, pairs, amount)
    book.stats.open_interest -= pairs
    move_cash(state, account, "redemption", amount, market.id, pairs)


def redeem_sets(state: State, event: Question, user_id: str) -> int:
    """A set is an unlocked contract of one side in every outcome. Pairs must have gone first."""
    account = state.accounts[user_id]
    for side in ("yes", "no"):
        if sets := _count_sets(event, account, side):
            _pay_sets(state, event, account, side, sets)
            return len(event.books)
    return 0


def convert(state: State, event: Question, account: Account, given: dict[str, int]) -> Movement:
    """Swap unlocked NO, by market, for the cash and the YES that pay the same in every outcome."""
    most = max(given.values())
    amount = (sum(given.values()) - most) * event.first.payout
    cost = 0
    for market, quantity in given.items():
        position = changing_position(state, account, state.books[market])
        its_cost = position.no_cost * quantity // position.no
        dispose(position, 0, quantity, its_cost)
        cost += its_cost

    gaining = [book for book in event.books if given.get(book.market.id, 0) < most]
    for book, share in zip(gaining, _equal_shares(cost - amount, len(gaining)), strict=True):
        position = changing_position(state, account, book)
        quantity = most - given.get(book.market.id, 0)
        position.yes += quantity
        position.yes_cost += share
        book.stats.open_interest += quantity
    state.touched.books.update(event.markets)

    movement = move_cash(state, account, "conversion", amount, quantity=most)
    movement.event, movement.converted = event.first.event, msgspec.json.encode(given).decode()
    redeem(state, [(book, account.balance.user_id) for book in gaining])
    return movement


def free_cash(state: State, event: Question, account: Account) -> None:
    """Convert all of the house's NO. Its cash is then what it would have in its worst outcome."""
    held = account.positions.values()
    if given := {position.market: position.no for position in held if position.no}:
        convert(state, event, account, given)


def _pay_sets(state: State, event: Question, account: Account, side: Side, sets: int) -> None:
    """The event's markets share the profit equally."""
    yes, no = (sets, 0) if side == "yes" else (0, sets)
    amount = (yes + no * (len(event.books) - 1)) * event.first.payout
    positions = [changing_position(state, account, book) for book in event.books]
    costs = [
        held.yes_cost * yes // held.yes if yes else held.no_cost * no // held.no
        for held in positions
    ]
    profits = _equal_shares(amount - sum(costs), len(costs))
    for book, position, cost, profit in zip(event.books, positions, costs, profits, strict=True):
        dispose(position, yes, no, cost + profit)
        book.stats.open_interest -= yes
    state.touched.books.update(event.markets)
    movement = move_cash(state, account, "redemption", amount, quantity=sets)
    movement.event, movement.side = event.first.event, side


def _count_sets(event: Question, account: Account, side: Side) -> int:
    counts = []
    for market in event.markets:
        if not (count := account.unlocked(market, side)):
            return 0
        counts.append(count)
    return min(counts)


def _equal_shares(amount: int, count: int) -> list[int]:
    """The first few are one unit larger, so that they add up exactly."""
    share, rest = divmod(amount, count)
    return [share + (index < rest) for index in range(count)]
