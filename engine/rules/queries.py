"""Answers from memory, which are never stale."""

from copy import copy
from itertools import takewhile

from engine.commands import Listing, Query
from engine.house import MAX_LEVELS
from engine.money import MAX_PRICE_STEPS, cash_text
from engine.public import feed, listings, replies
from engine.records import FEE_ACCOUNT, Balance, Order, Position
from engine.rules.open_orders import OrderCommand, open_orders
from engine.state import State

# How many cheaper steps take the effort of listing one order.
LEVELS_PER_ROW = 4
SKIPPED_PER_ROW = 50
ROWS_PER_MARKET = 5  # And how many orders take the effort of one market.

# A user's balance, unsettled positions and open orders.
AccountRows = tuple[Balance, list[Position], list[Order]]


class GetDepth(Listing, tag="GET_DEPTH"):
    reply_type = "DEPTH"

    market: str
    levels: int | None = None

    def run(self, state: State) -> replies.Depth:
        book = state.book(self.market)
        quoted, most = MAX_LEVELS if book.house else 0, self.levels or MAX_PRICE_STEPS
        rows = sum(min(len(side.ranks) + quoted, most) for side in (book.bids, book.asks))
        state.effort.spend(self.reader, state.totals.time_ms, rows // LEVELS_PER_ROW)
        # Earlier changes in this commit get their number now, so that `seq` names this very book.
        feed.report_depth(state, book)
        return replies.Depth(book.market.id, *book.best_levels(self.levels), book.seq("depth"))


class GetOpenOrders(Listing, tag="GET_OPEN_ORDERS"):
    reply_type = "OPEN_ORDERS"

    user_id: str
    market: str | None = None
    group: str | None = None

    def run(self, state: State) -> list[replies.Order]:
        account = state.account(self.user_id)
        rows = len(account.group(self.group).orders if self.group else account.orders)
        if self.market:
            rows = min(rows, account.active_markets.get(self.market, 0) + rows // SKIPPED_PER_ROW)
        state.effort.spend(self.reader, state.totals.time_ms, rows)
        return list(map(replies.order, open_orders(state, self.user_id, self.market, self.group)))


class GetQueuePlace(OrderCommand, tag="GET_QUEUE_PLACE"):
    reply_type = "QUEUE_PLACE"
    writes = False

    def run(self, state: State) -> replies.QueuePlace:
        order = self.find(state)
        book = state.books[order.market]
        ladder, rank = book.place_of(order)
        steps = len(ladder.levels[rank]) + len(ladder.ranks)
        state.effort.spend(order.user_id, state.totals.time_ms, steps // SKIPPED_PER_ROW)
        earlier = takewhile(lambda other: other is not order, ladder.levels[rank].values())
        better = sum(level.size for its_rank, level in ladder.levels.items() if its_rank > rank)
        if quotes := book.house_quotes(ladder):
            price = book.market.payout - rank
            better += sum(quotes.size_at(each) for each in quotes.prices() if each < price)
        ahead = sum(other.quantity - other.filled for other in earlier)
        return replies.QueuePlace(str(order.id), ahead, better)


class GetAccount(Listing, tag="GET_ACCOUNT"):
    reply_type = "ACCOUNT"

    user_id: str

    def run(self, state: State) -> replies.Account:
        account = state.account(self.user_id)
        rows = len(account.positions) + len(account.active_markets) // SKIPPED_PER_ROW
        state.effort.spend(self.reader, state.totals.time_ms, rows)
        return replies.Account(
            user_id=self.user_id,
            available=cash_text(account.balance.available),
            locked=cash_text(account.balance.locked),
            active_markets=dict(account.active_markets),
            positions=[replies.position(held) for _, held in sorted(account.positions.items())],
            withdrawals_frozen=account.balance.withdrawals_frozen,
            seq=state.totals.seq_base + account.balance.seq,
        )


class GetMarket(Query, tag="GET_MARKET"):
    reply_type = "MARKET"

    market: str

    def run(self, state: State) -> listings.Market:
        return listings.market_of(state.book(self.market))


class GetEvent(Listing, tag="GET_EVENT"):
    reply_type = "EVENT"

    event: str

    def run(self, state: State) -> listings.Event:
        event = state.event(self.event)
        state.effort.spend(self.reader, state.totals.time_ms, len(event.books) * ROWS_PER_MARKET)
        return listings.event_of(event)


class GetFees(Query, tag="GET_FEES"):
    reply_type = "FEES"

    def run(self, state: State) -> replies.Fees:
        earned = {
            market: book.stats.fees for market, book in state.books.items() if book.stats.fees
        }
        return replies.Fees(
            available=cash_text(state.account(FEE_ACCOUNT).balance.available),
            earned=cash_text(sum(earned.values())),
            by_market={market: cash_text(fees) for market, fees in earned.items()},
        )


class GetAccountRows(Query, tag="GET_ACCOUNT_ROWS"):
    """For the audit: the very rows that memory holds for some users."""

    reply_type = "ACCOUNT_ROWS"

    user_ids: list[str]

    def run(self, state: State) -> list[AccountRows]:
        """Copies, since the same commit may change the rows before they are sent."""
        return [
            (
                copy(account.balance),
                list(map(copy, account.positions.values())),
                list(map(copy, account.orders.values())),
            )
            for user_id in self.user_ids
            # A user whom this commit has changed does not have the new `seq` yet.
            if user_id not in state.touched.balances and (account := state.account(user_id))
        ]
