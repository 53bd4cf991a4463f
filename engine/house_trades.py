"""The house as a taker: of resting orders that its curve has moved past."""

from collections.abc import Iterator

from engine import ledger, matching
from engine.book import Book, Ladder
from engine.house import House
from engine.public import replies
from engine.public.replies import OrderFill
from engine.question import Question
from engine.records import Order, Trade
from engine.state import State

# Two huge bids on different outcomes could keep the house trading with each in turn for ever, and
# many small ones for long. So it makes few passes, and stops after changing so many positions.
PASSES = 3
EFFORT = 200


def after_order(state: State, book: Book, order: Order) -> list[OrderFill]:
    """In an event, a trade with the house moves its other outcomes. Returns the order's fills."""
    if book.house is None or not book.house.has_moved:
        return []
    trades = take_passed_orders(state, book.question)
    return [replies.makers_fill(trade) for trade in trades if trade.maker_order_id == order.id]


def take_passed_orders(state: State, question: Question) -> list[Trade]:
    trades: list[Trade] = []
    if (house := question.house) is None:
        return trades
    account, effort = state.accounts[house.account], 0
    state.touched.books.update(question.markets)
    for _ in range(PASSES if question.first.status == "open" else 0):
        made = len(trades)
        for book, ladder in _ladders_in_reach(question, house):
            while effort < EFFORT and (trade := _take_best(state, book, house, ladder)):
                trades.append(trade)
                holders = [(book, trade.maker_user_id), (book, house.account)]
                effort += 1 + ledger.redeem(state, holders)
                matching.end_tripped(state)
        if len(trades) == made:
            break
    house.has_moved = False
    if account.balance.available < 0:
        ledger.free_cash(state, question, account)
    return trades


def _ladders_in_reach(question: Question, house: House) -> Iterator[tuple[Book, Ladder]]:
    """Those whose best order offers more than the house thinks its side is worth."""
    payout = question.first.payout
    for book in question.books:
        bids, asks = book.bids.ranks, book.asks.ranks
        if bids and bids[-1] > house.chance(book.outcome) * payout:
            yield book, book.bids
        if asks and asks[-1] > (1 - house.chance(book.outcome)) * payout:
            yield book, book.asks


def _take_best(state: State, book: Book, house: House, makers: Ladder) -> Trade | None:
    """One trade with the ladder's best order, at its price, if the curve allows."""
    sells_yes = makers is book.bids
    rank = makers.ranks[-1] if makers.ranks else 0
    if not (on_offer := house.on_offer(book.outcome, sells_yes, rank)):
        return None
    maker = next(iter(makers.levels[rank].values()))
    quantity = min(on_offer, maker.quantity - maker.filled)
    taker = matching.house_order(book, not sells_yes, book.market.payout - rank, quantity)
    matching.trade(
        state, book, state.accounts[house.account], taker, makers, [(maker, rank, quantity)]
    )
    house.move(book.outcome, quantity if sells_yes else -quantity)
    return state.touched.trades[state.totals.last_posting_id]
