"""Answers from memory, which are never stale."""

from copy import copy

from engine.book import Book
from engine.commands import GetAccount, GetDepth, GetFees, GetLedgers, GetMarket, GetOpenOrders
from engine.money import MAX_PRICE_STEPS, cash_text
from engine.public import feed, replies
from engine.records import FEE_ACCOUNT, Balance, Order, Position
from engine.rules import markets, orders
from engine.state import State

# How many cheaper steps take the effort of listing one order.
LEVELS_PER_ROW = 4
SKIPPED_PER_ROW = 50

# A user's balance, unsettled positions and open orders.
Ledger = tuple[Balance, list[Position], list[Order]]


def get_depth(state: State, command: GetDepth) -> replies.Depth:
    book = state.book(command.market)
    rows = sum(
        min(len(side.ranks), command.levels or MAX_PRICE_STEPS) for side in (book.bids, book.asks)
    )
    state.effort.spend(command.reader, state.totals.time_ms, rows // LEVELS_PER_ROW)
    # Earlier commands of this message get their number now, so that `seq` names this very book.
    feed.report_depth(state.touched, book)
    return depth_of(book, command.levels)


def depth_of(book: Book, levels: int | None = None) -> replies.Depth:
    bids, asks = (
        book.depth(side, side.ranks[-(levels or 0) :][::-1]) for side in (book.bids, book.asks)
    )
    return replies.Depth(book.market.id, bids, asks, book.seq("depth"))


def get_open_orders(state: State, command: GetOpenOrders) -> list[replies.Order]:
    account = state.account(command.user_id)
    rows = len(account.orders)
    if command.market:
        rows = account.active_markets.get(command.market, 0) + rows // SKIPPED_PER_ROW
    state.effort.spend(command.reader, state.totals.time_ms, rows)
    return list(map(replies.order, orders.open_orders(state, command.user_id, command.market)))


def get_account(state: State, command: GetAccount) -> replies.Account:
    account = state.account(command.user_id)
    rows = len(account.positions) + len(account.active_markets) // SKIPPED_PER_ROW
    state.effort.spend(command.reader, state.totals.time_ms, rows)
    return replies.Account(
        user_id=command.user_id,
        available=cash_text(account.balance.available),
        locked=cash_text(account.balance.locked),
        active_markets=dict(account.active_markets),
        positions=[replies.position(held) for _, held in sorted(account.positions.items())],
        seq=state.totals.seq_base + account.balance.seq,
    )


def get_market(state: State, command: GetMarket) -> replies.Market:
    return markets.view(state.book(command.market))


def get_fees(state: State, command: GetFees) -> replies.Fees:
    earned = {market: book.stats.fees for market, book in state.books.items() if book.stats.fees}
    return replies.Fees(
        available=cash_text(state.account(FEE_ACCOUNT).balance.available),
        earned=cash_text(sum(earned.values())),
        by_market={market: cash_text(fees) for market, fees in earned.items()},
    )


def get_ledgers(state: State, command: GetLedgers) -> list[Ledger]:
    """Copies, since a later command in the message may change the rows before they are sent."""
    return [
        (
            copy(account.balance),
            list(map(copy, account.positions.values())),
            list(map(copy, account.orders.values())),
        )
        for user_id in command.user_ids
        # A user whom this message has changed does not have the new `seq` yet.
        if user_id not in state.touched.balances and (account := state.account(user_id))
    ]
