"""The only code that moves cash and contracts.

Cash comes in by deposit and leaves by withdrawal. In between it is in a balance, or backs a pair of
YES and NO contracts. `check` holds every commit to that. That each sum reached the right user, with
a posting to show for it, is for the audit to prove.
"""

from collections import defaultdict

from engine.book import Book
from engine.errors import Refusal
from engine.money import MAX_CASH, MAX_STORED, short_text, taker_fee
from engine.records import FEE_ACCOUNT, Action, Movement, MovementKind, Order, Position, Side, Trade
from engine.state import Account, State

_LEAST_STORED = -MAX_STORED


class Unbalanced(AssertionError):
    """A fault in the engine has made or lost something. Nothing of it may be committed."""


def deposit(state: State, account: Account, amount: int) -> Movement:
    totals = state.totals
    if totals.deposited - totals.withdrawn + amount > MAX_CASH:
        raise Refusal("LIMIT_REACHED", f"the exchange can hold {short_text(MAX_CASH)} in all")
    if totals.deposited + amount > MAX_STORED:
        raise Refusal("LIMIT_REACHED", "the sum of all deposits ever made would be too large")
    totals.deposited += amount
    return _move_cash(state, account, "deposit", amount)


def withdraw(state: State, account: Account, amount: int) -> Movement:
    if amount > (available := account.balance.available):
        raise Refusal(
            "INSUFFICIENT_FUNDS",
            f"cannot withdraw {short_text(amount)}: {short_text(available)} is available",
        )
    state.totals.withdrawn += amount
    return _move_cash(state, account, "withdrawal", -amount)


def require_funded(book: Book, account: Account, order: Order, replaces: Order | None) -> None:
    """Counts what an order that it replaces has locked. A market buy has a `budget` instead."""
    market, quantity = book.market, order.quantity - order.filled
    freed = replaces.quantity - replaces.filled if replaces else 0
    if order.action == "sell":
        position = account.positions.get(market.id) or Position("", "")
        is_yes = order.side == "yes"
        held = position.yes - position.yes_locked if is_yes else position.no - position.no_locked
        if quantity > held + freed:
            raise Refusal(
                "INSUFFICIENT_POSITION",
                f"the order sells {quantity} {order.side.upper()} "
                f"but {held + freed} are held and unlocked",
            )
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
    elif order.side == "yes":
        _changing_position(state, account, book).yes_locked += quantity
    else:
        _changing_position(state, account, book).no_locked += quantity


def post_trade(state: State, book: Book, maker: Account, taker: Account, trade: Trade) -> None:
    quantity, stats = trade.quantity, book.stats
    _post_part(
        state, book, maker, trade.maker_action, trade.maker_side, trade.maker_price, quantity,
        was_locked=True,
    )  # fmt: skip
    position = _post_part(
        state, book, taker, trade.taker_action, trade.taker_side, trade.taker_price, quantity,
        was_locked=False,
    )  # fmt: skip
    if fee := trade.fee:
        taker.balance.available -= fee
        position.fees_paid += fee
        stats.fees += fee
        state.changing_balance(state.account(FEE_ACCOUNT)).available += fee

    # Two buyers make new pairs, and two sellers end them. Otherwise contracts only change hands.
    if trade.maker_action == trade.taker_action:
        stats.open_interest += quantity if trade.maker_action == "buy" else -quantity
    state.touched.trades[trade.id] = trade


def redeem_pairs(state: State, book: Book, user_id: str) -> None:
    """Turn each unlocked YES and NO that the user holds together back into the payout."""
    position = book.positions.get(user_id)
    if position is None or position.yes == position.yes_locked or position.no == position.no_locked:
        return
    yes, no = position.yes - position.yes_locked, position.no - position.no_locked
    pairs, market, account = yes if yes < no else no, book.market, state.accounts[user_id]
    amount = pairs * market.payout
    dispose(_changing_position(state, account, book), pairs, pairs, amount)
    book.stats.open_interest -= pairs
    _move_cash(state, account, "redemption", amount, market.id, pairs)


def worth(position: Position, payout: int, yes_value: int) -> int:
    return position.yes * yes_value + position.no * (payout - yes_value)


def pay_out(state: State, book: Book, yes_value: int) -> None:
    """End every position in a market that has no open orders."""
    market = book.market
    for position in book.positions.values():
        account = state.accounts[position.user_id]
        state.changing_balance(account)
        _changing_position(state, account, book).settled = True
        if position.yes or position.no:
            amount = worth(position, market.payout, yes_value)
            _move_cash(state, account, "payout", amount, market.id, position.yes + position.no)
            dispose(position, position.yes, position.no, amount)
        del account.positions[market.id]
    book.positions = {}
    book.stats.open_interest = 0
    state.touched.books[market.id] = book


def check(state: State) -> None:
    """Prove from the changed rows alone that nothing was made or lost since the last check."""
    touched, totals = state.touched, state.totals
    cash_gained = 0
    for user_id, balance in touched.balances.items():
        if balance.available < 0 or balance.locked < 0:
            raise Unbalanced(f"overdrawn: {balance}")
        account, cash = state.accounts[user_id], balance.available + balance.locked
        cash_gained += cash - account.checked_cash
        account.checked_cash = cash

    yes_gained: defaultdict[str, int] = defaultdict(int)
    no_gained: defaultdict[str, int] = defaultdict(int)
    for held, yes_before, no_before in touched.held_before.values():
        if not (0 <= held.yes_locked <= held.yes and 0 <= held.no_locked <= held.no):
            raise Unbalanced(f"oversold: {held}")
        yes_gained[held.market] += held.yes - yes_before
        no_gained[held.market] += held.no - no_before
    touched.held_before.clear()

    for market in touched.books.keys() | yes_gained.keys():
        book = state.books[market]
        pairs = book.stats.open_interest - book.checked_interest
        if not pairs == yes_gained[market] == no_gained[market]:
            sides = f"{yes_gained[market]} YES and {no_gained[market]} NO"
            raise Unbalanced(f"{market} gained {pairs} pairs, but {sides}")
        cash_gained += pairs * book.market.payout
        book.checked_interest = book.stats.open_interest

    deposits = totals.deposited - totals.withdrawn
    if surplus := cash_gained - (deposits - state.checked_deposits):
        raise Unbalanced(f"cash is off by {short_text(surplus)}")
    state.checked_deposits = deposits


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
    if not _LEAST_STORED <= profit <= MAX_STORED:
        profit = MAX_STORED if profit > 0 else _LEAST_STORED
    position.realized_pnl = profit


def _post_part(
    state: State,
    book: Book,
    account: Account,
    action: Action,
    side: Side,
    price: int,
    quantity: int,
    was_locked: bool,
) -> Position:
    """One user's part in a trade. A maker's comes out of what their order had locked."""
    balance = state.touched.balances[account.balance.user_id] = account.balance
    position, value = _changing_position(state, account, book), price * quantity
    if action == "sell":
        balance.available += value
        yes = quantity if side == "yes" else 0
        if was_locked:
            position.yes_locked -= yes
            position.no_locked -= quantity - yes
        dispose(position, yes, quantity - yes, value)
        return position

    if was_locked:
        balance.locked -= value
    else:
        balance.available -= value
    if side == "yes":
        position.yes += quantity
        position.yes_cost += value
    else:
        position.no += quantity
        position.no_cost += value
    return position


def _changing_position(state: State, account: Account, book: Book) -> Position:
    market, touched = book.market.id, state.touched
    position = account.positions.get(market)
    if position is None:
        user_id = account.balance.user_id
        position = account.positions[market] = book.positions[user_id] = Position(user_id, market)
    if id(position) not in touched.held_before:
        touched.held_before[id(position)] = position, position.yes, position.no
        touched.positions[position.user_id, market] = position
    return position


def _move_cash(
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
