"""Cash in and out of the exchange, and what an order needs set aside."""

from engine.book import Book
from engine.errors import Refusal
from engine.ledger.postings import changing_position, move_cash
from engine.money import MAX_CASH, MAX_STORED, short_text, taker_fee
from engine.records import Movement, Order
from engine.state import Account, State


def require_room(state: State, amount: int) -> None:
    totals = state.totals
    if totals.deposited - totals.withdrawn + amount > MAX_CASH:
        raise Refusal("LIMIT_REACHED", f"the exchange can hold {short_text(MAX_CASH)} in all")
    if totals.deposited + amount > MAX_STORED:
        raise Refusal("LIMIT_REACHED", "the sum of all deposits ever made would be too large")


def deposit(state: State, account: Account, amount: int) -> Movement:
    require_room(state, amount)
    state.totals.deposited += amount
    return move_cash(state, account, "deposit", amount)


def withdraw(state: State, account: Account, amount: int) -> Movement:
    if account.balance.withdrawals_frozen:
        user_id = account.balance.user_id
        raise Refusal("WITHDRAWALS_FROZEN", f"an operator has frozen {user_id}'s withdrawals")
    if amount > (available := account.balance.available):
        raise Refusal(
            "INSUFFICIENT_FUNDS",
            f"cannot withdraw {short_text(amount)}: {short_text(available)} is available",
        )
    state.totals.withdrawn += amount
    return move_cash(state, account, "withdrawal", -amount)


def require_funded(book: Book, account: Account, order: Order, replaces: Order | None) -> None:
    """Counts what an order that it replaces has locked. A market buy has a `budget` instead."""
    market, quantity = book.market, order.quantity - order.filled
    freed = replaces.quantity - replaces.filled if replaces else 0
    if order.action == "sell":
        held = account.unlocked(market.id, order.side)
        if quantity > held + freed:
            raise Refusal(
                "INSUFFICIENT_POSITION",
                f"the order sells {quantity} {order.side.upper()} "
                f"but {held + freed} are held and unlocked",
            )
    elif account.balance.available < 0:
        owed = short_text(-account.balance.available)
        raise Refusal("INSUFFICIENT_FUNDS", f"you owe {owed}; until that is paid you can only sell")
    elif order.type == "limit":
        needed = order.price * quantity
        if market.fee_rate:
            weight = needed * (market.payout - order.price)
            needed += taker_fee(weight, market.fee_rate, market.payout)
        available = account.balance.available + (replaces.price * freed if replaces else 0)
        if needed > available:
            raise Refusal(
                "INSUFFICIENT_FUNDS",
                f"the order needs {short_text(needed)} but {short_text(available)} is available",
            )


def budget(account: Account, max_cost: int | None) -> int:
    """The most that a market buy may spend."""
    available = account.balance.available
    return available if max_cost is None else min(available, max_cost)


def lock(state: State, book: Book, account: Account, order: Order, quantity: int) -> None:
    """Set aside what so much of a resting order needs. A negative quantity frees it."""
    balance = state.touched.balances[order.user_id] = account.balance
    if order.action == "buy":
        cash = order.price * quantity
        balance.available -= cash
        balance.locked += cash
        if book.open_buys is not None:
            book.open_buys[order.user_id] += cash
    elif order.side == "yes":
        changing_position(state, account, book).yes_locked += quantity
    else:
        changing_position(state, account, book).no_locked += quantity
