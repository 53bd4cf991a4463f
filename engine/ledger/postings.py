"""The smallest steps, from which the rest of the ledger is built."""

from engine.book import Book
from engine.money import MAX_STORED
from engine.records import Movement, MovementKind, Position
from engine.state import Account, State


def storable(amount: int) -> int:
    """Profit, and so a stake, is the one sum that the cap on cash does not bound."""
    return max(-MAX_STORED, min(amount, MAX_STORED))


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
    position.realized_pnl = profit if abs(profit) <= MAX_STORED else storable(profit)


def changing_position(state: State, account: Account, book: Book) -> Position:
    market, touched = book.market.id, state.touched
    position = account.positions.get(market)
    if position is None:
        user_id = account.balance.user_id
        position = account.positions[market] = book.positions[user_id] = Position(user_id, market)
    if id(position) not in touched.held_before:
        touched.held_before[id(position)] = position, position.yes, position.no
        touched.positions[position.user_id, market] = position
    return position


def move_cash(
    state: State,
    account: Account,
    kind: MovementKind,
    amount: int,
    market: str | None = None,
    quantity: int | None = None,
) -> Movement:
    balance, totals, touched = account.balance, state.totals, state.touched
    touched.effects += 1
    touched.balances[balance.user_id] = balance
    balance.available += amount
    number = totals.last_posting_id = totals.last_posting_id + 1
    movement = touched.movements[number] = Movement(
        number, totals.time_ms, balance.user_id, kind, amount, balance.available, market, quantity
    )
    return movement
