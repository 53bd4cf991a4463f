"""What a trade does to the cash and contracts of its maker and its taker."""

from engine.book import Book
from engine.ledger.postings import changing_position, dispose
from engine.records import FEE_ACCOUNT, HOUSE_ORDER_ID, Action, Position, Side, Trade
from engine.state import Account, State


def post_trade(state: State, book: Book, maker: Account, taker: Account, trade: Trade) -> None:
    quantity, stats = trade.quantity, book.stats
    _post_part(
        state, book, maker, trade.maker_action, trade.maker_side, trade.maker_price, quantity,
        was_locked=trade.maker_order_id != HOUSE_ORDER_ID,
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
    position, value = changing_position(state, account, book), price * quantity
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
        if book.open_buys is not None:
            book.open_buys[balance.user_id] -= value
    else:
        balance.available -= value
    if side == "yes":
        position.yes += quantity
        position.yes_cost += value
    else:
        position.no += quantity
        position.no_cost += value
    return position
