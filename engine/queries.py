"""Answers from memory, which are never stale."""

from copy import copy

from engine import feed, markets, orders, replies
from engine.commands import GetAccount, GetDepth, GetFees, GetLedgers, GetMarket, GetOpenOrders
from engine.errors import Refusal
from engine.money import cash_text
from engine.records import FEE_ACCOUNT, Balance, Order, Position
from engine.state import State

# Keeps a message full of large reads from holding up trading.
MAX_ROWS_LISTED = 200_000

# A user's balance, unsettled positions and open orders.
Ledger = tuple[Balance, list[Position], list[Order]]


def get_depth(state: State, command: GetDepth) -> replies.Depth:
    book = state.book(command.market)
    bid_ranks, ask_ranks = (
        ladder.ranks[-(command.levels or 0) :][::-1] for ladder in (book.bids, book.asks)
    )
    count_listed(state, len(bid_ranks) + len(ask_ranks))
    # Earlier commands of this message get their number now, so that `seq` names this very book.
    feed.report_depth(state.touched, book)
    return replies.Depth(
        command.market,
        book.depth(book.bids, bid_ranks),
        book.depth(book.asks, ask_ranks),
        book.stats.depth_seq,
    )


def get_open_orders(state: State, command: GetOpenOrders) -> list[replies.Order]:
    count_listed(state, len(state.account(command.user_id).orders))
    return [
        replies.order(order) for order in orders.open_orders(state, command.user_id, command.market)
    ]


def get_account(state: State, command: GetAccount) -> replies.Account:
    account = state.account(command.user_id)
    count_listed(state, len(account.positions) + len(account.active_markets))
    return replies.Account(
        user_id=command.user_id,
        available=cash_text(account.balance.available),
        locked=cash_text(account.balance.locked),
        active_markets=dict(account.active_markets),
        positions=[replies.position(held) for _, held in sorted(account.positions.items())],
        seq=account.balance.seq,
    )


def get_market(state: State, command: GetMarket) -> replies.Market:
    return markets.view(state.book(command.market))


def get_fees(state: State, command: GetFees) -> replies.Fees:
    count_listed(state, len(state.books))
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


def count_listed(state: State, rows: int) -> None:
    if state.touched.rows_listed > MAX_ROWS_LISTED:
        raise Refusal(
            "UNAVAILABLE", "too many large reads at once; ask again, with fewer at a time"
        )
    state.touched.rows_listed += rows
