"""Settling, refunding and correcting. A YES value of None stands for a refund."""

from collections.abc import Iterable

from engine.book import Book
from engine.ledger.postings import changing_position, dispose, move_cash, storable
from engine.question import Question
from engine.records import FEE_ACCOUNT, MovementKind, Position
from engine.state import Account, State


def stake_of(position: Position) -> int:
    """The cash put in before settlement, less the cash taken out. Fees are no part of it."""
    if position.settled_stake is not None:
        return position.settled_stake
    return position.yes_cost + position.no_cost - position.realized_pnl


def owed(position: Position, payout: int, yes_value: int | None) -> int:
    """What settling pays for this position, or would have paid."""
    if yes_value is None:
        return stake_of(position)
    yes, no = position.contracts_to_settle()
    return yes * yes_value + no * (payout - yes_value)


def difference(position: Position, book: Book, yes_value: int | None) -> int:
    """What this result would add to the holder's cash, counting what has been paid already."""
    payout = book.market.payout
    paid = owed(position, payout, book.market.yes_value) if position.settled else 0
    return owed(position, payout, yes_value) - paid


def pay_out(state: State, question: Question, yes_values: list[int | None]) -> list[Account]:
    """End every position in markets that have no open orders. Returns who is left owing."""
    charged = []
    for book, yes_value in zip(question.books, yes_values, strict=True):
        market = book.market
        kind: MovementKind = "refund" if yes_value is None else "payout"
        for position in book.positions.values():
            account, contracts = state.accounts[position.user_id], position.yes + position.no
            amount, stake = owed(position, market.payout, yes_value), stake_of(position)
            state.changing_balance(account)
            changing_position(state, account, book).settled = True
            position.settled_net = position.yes - position.no
            position.settled_stake = storable(stake)
            if contracts or amount:
                move_cash(state, account, kind, amount, market.id, contracts)
                dispose(position, position.yes, position.no, amount)
            if amount < 0:
                charged.append(account)
            del account.positions[market.id]
        book.stats.open_interest = 0
    state.settled_positions[question] = [book.positions for book in question.books]
    for book in question.books:
        book.positions = {}
    state.touched.books.update(question.markets)
    return _allow_debts([*charged, *_empty_house(state, question)])


def correct(state: State, question: Question, yes_values: list[int | None]) -> list[Account]:
    """Move the differences from the results that the markets still show. Returns who now owes."""
    charged = []
    settled = state.settled_positions[question]
    for book, positions, yes_value in zip(question.books, settled, yes_values, strict=True):
        for position in positions.values():
            if amount := difference(position, book, yes_value):
                account, market = state.accounts[position.user_id], position.market
                position.realized_pnl = storable(position.realized_pnl + amount)
                state.touched.positions[position.user_id, market] = position
                contracts = sum(position.contracts_to_settle())
                move_cash(state, account, "correction", amount, market, contracts)
                if amount < 0:
                    charged.append(account)
    return _allow_debts([*charged, *_empty_house(state, question)])


def _empty_house(state: State, question: Question) -> list[Account]:
    """Its cash goes to the exchange's own account, which makes good a correction against it."""
    house = state.accounts.get(question.house_account)
    if house is None or not (amount := house.balance.available):
        return []
    exchange = state.account(FEE_ACCOUNT)
    market = None if question.event else question.first.id
    for account, signed in ((house, -amount), (exchange, amount)):
        move_cash(state, account, "house_return", signed, market).event = question.first.event
    return [exchange] if amount < 0 else []


def _allow_debts(charged: Iterable[Account]) -> list[Account]:
    debtors = [account for account in dict.fromkeys(charged) if account.balance.available < 0]
    for account in debtors:
        account.least_available = min(account.least_available, account.balance.available)
    return debtors
