"""Contracts held: what they cost, and what they brought when they left."""

from engine.book import Book
from engine.money import MAX_STORED
from engine.records import Position, Side
from engine.state import Account, State


def unlocked(position: Position | None, side: Side) -> int:
    if position is None:
        return 0
    if side == "yes":
        return position.yes - position.yes_locked
    return position.no - position.no_locked


def acquire(position: Position, side: Side, quantity: int, cost: int) -> None:
    if side == "yes":
        position.yes += quantity
        position.yes_cost += cost
    else:
        position.no += quantity
        position.no_cost += cost


def dispose(position: Position, yes: int, no: int, proceeds: int) -> None:
    """Give up contracts at average cost, rounded down, so the last one takes the rest."""
    cost = 0
    if yes:
        cost = position.yes_cost * yes // position.yes
        position.yes -= yes
        position.yes_cost -= cost
    if no:
        no_cost = position.no_cost * no // position.no
        position.no -= no
        position.no_cost -= no_cost
        cost += no_cost
    profit = position.realized_pnl + proceeds - cost
    # Profit is the one sum that the cap on cash does not bound; it is a report, not money.
    if not -MAX_STORED <= profit <= MAX_STORED:
        profit = MAX_STORED if profit > 0 else -MAX_STORED
    position.realized_pnl = profit


def redeem_pairs(state: State, book: Book, account: Account) -> None:
    """Turn each unlocked YES and NO that the user holds together back into the payout."""
    market = book.market
    position = account.positions.get(market.id)
    if position is None:
        return
    pairs = min(position.yes - position.yes_locked, position.no - position.no_locked)
    if not pairs:
        return
    dispose(state.changing_position(account, book), pairs, pairs, pairs * market.payout)
    book.stats.open_interest -= pairs
    movement = state.move_cash(account, "redemption", pairs * market.payout)
    movement.market, movement.quantity = market.id, pairs
