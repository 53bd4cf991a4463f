"""An order meets the book: it takes what it can, then rests or ends. The ledger moves the cash."""

from collections.abc import Iterator

from engine import ledger
from engine.book import Book, Ladder
from engine.groups import TRIPPED, Group
from engine.house import Quotes
from engine.money import RATE_UNIT, taker_fee
from engine.public import replies
from engine.public.replies import OrderFill
from engine.records import HOUSE_ORDER_ID, Order, OrderStatus, Trade
from engine.state import Account, State

# Makers reached, each with its rank and the quantity to trade. 0 marks one that is to be
# cancelled: the taker's own, or one whose group the sweep has tripped.
Sweep = list[tuple[Order, int, int]]


def would_cross(book: Book, order: Order, replaces: Order | None) -> bool:
    ladder, rank = book.place_of(order)
    makers = book.asks if ladder is book.bids else book.bids
    if (quotes := book.house_quotes(makers, replaces)) and quotes.best_price <= rank:
        return True
    return bool(makers.ranks) and makers.ranks[-1] + rank >= book.market.payout


def cost_to_take(state: State, book: Book, order: Order, budget: int | None) -> tuple[int, int]:
    """What a market buy would pay, without its fee, and how many makers it would reach."""
    ladder, rank = book.place_of(order)
    makers, payout = book.asks if ladder is book.bids else book.bids, book.market.payout
    sweep, _ = _plan(state, book, makers, payout - rank, order, budget)
    cost = sum((payout - maker_rank) * quantity for _, maker_rank, quantity in sweep)
    return 0 if _is_killed(order, sweep) else cost, len(sweep)


def execute(
    state: State, book: Book, account: Account, order: Order, budget: int | None = None
) -> list[OrderFill]:
    """Match an order that has passed its checks. `budget` bounds the cash that a buy spends."""
    touched = state.touched
    touched.effects += 1
    touched.books[order.market] = book
    touched.orders[order.id] = order
    touched.balances[order.user_id] = account.balance
    ladder, rank = book.place_of(order)
    makers = book.asks if ladder is book.bids else book.bids
    lowest_rank = book.market.payout - rank

    fills: list[OrderFill] = []
    sweep, stop = None, None
    if book.house or (makers.ranks and makers.ranks[-1] >= lowest_rank):
        sweep, stop = _plan(state, book, makers, lowest_rank, order, budget)
        if _is_killed(order, sweep):
            state.effort.charge(order.user_id, state.totals.time_ms, len(sweep))
            sweep, stop = [], None
        fills = trade(state, book, account, order, makers, sweep)

    if order.filled == order.quantity:
        order.status = "filled"
        state.ended.add(order)
    elif stop or order.time_in_force != "gtc":
        order.status, order.reason = "cancelled", stop or "unfilled"
        state.ended.add(order)
    else:
        ladder.add(rank, order)
        state.index_order(account, order)
        ledger.lock(state, book, account, order, order.quantity - order.filled)

    if sweep:
        for maker, _, _ in sweep:
            ledger.redeem_pairs(state, book, maker.user_id)
        ledger.redeem_pairs(state, book, order.user_id)
        if book.market.event:
            for user_id in dict.fromkeys([*(row[0].user_id for row in sweep), order.user_id]):
                ledger.redeem_sets(state, book.question, user_id)
        if state.just_tripped:
            end_tripped(state)
    return fills


def release(state: State, book: Book, account: Account, order: Order, quantity: int) -> None:
    """Take part or all of a resting order off the book, and unlock what that part held."""
    state.touched.effects += 1
    state.touched.books[order.market] = book
    state.touched.orders[order.id] = order
    order.updated_ms = state.totals.time_ms
    ladder, rank = book.place_of(order)
    ladder.reduce(rank, order, quantity)
    if quantity == order.quantity - order.filled:
        state.unindex_order(account, order)
    ledger.lock(state, book, account, order, -quantity)


def end(state: State, order: Order, status: OrderStatus, reason: str) -> None:
    """End a resting order. The caller redeems once its command is done."""
    book, account = state.books[order.market], state.accounts[order.user_id]
    release(state, book, account, order, order.quantity - order.filled)
    order.status, order.reason = status, reason


def end_all(state: State, orders: list[Order], status: OrderStatus, reason: str) -> None:
    for order in orders:
        end(state, order, status, reason)
    if sells := [order for order in orders if order.action == "sell"]:
        ledger.redeem(state, [(state.books[order.market], order.user_id) for order in sells])


def end_tripped(state: State) -> None:
    """Cancel the orders of the groups that have just tripped, before anything else trades."""
    groups, state.just_tripped = state.just_tripped, []
    orders = [order for group in groups for _, order in sorted(group.orders.items())]
    end_all(state, orders, "cancelled", TRIPPED)


def _is_killed(order: Order, sweep: Sweep) -> bool:
    return order.time_in_force == "fok" and sum(qty for _, _, qty in sweep) < order.quantity


def _plan(
    state: State, book: Book, makers: Ladder, lowest_rank: int, taker: Order, budget: int | None
) -> tuple[Sweep, str | None]:
    """Walk the makers without changing anything. Also says why the taker must stop, if it must."""
    payout, fee_rate = book.market.payout, book.market.fee_rate
    wanted = taker.quantity - taker.filled
    # Cash is scaled up so that fees are exact: a rounded-up total fits if the exact one does.
    scale = payout * RATE_UNIT
    scaled_budget = None if budget is None else budget * scale
    sweep: Sweep = []
    rooms: dict[Group, float] = {}  # What is left of the limits of the groups reached.
    quotes = book.house and book.house_quotes(makers)
    for rank in book.ranks_among(makers, quotes) if quotes else reversed(makers.ranks):
        if rank < lowest_rank:
            break
        queue = _with_house(book, makers, quotes, rank) if quotes else makers.levels[rank].values()
        for maker in queue:
            if maker.group and _room_after(state, rooms, maker, 0) <= 0:
                sweep.append((maker, rank, 0))
                continue
            if maker.user_id == taker.user_id:
                if taker.self_trade == "cancel_taker":
                    return sweep, "self_trade"
                sweep.append((maker, rank, 0))
                continue
            quantity = maker.quantity - maker.filled
            if quantity > wanted:
                quantity = wanted
            if scaled_budget is not None:
                scaled_price = (payout - rank) * (scale + rank * fee_rate)
                affordable = scaled_budget // scaled_price
                if affordable < quantity:
                    if affordable:
                        sweep.append((maker, rank, affordable))
                    return sweep, "cost_limit"
                scaled_budget -= quantity * scaled_price
            sweep.append((maker, rank, quantity))
            wanted -= quantity
            if not wanted:
                return sweep, None
            if maker.group:
                _room_after(state, rooms, maker, quantity)
            if taker.group and _room_after(state, rooms, taker, quantity) <= 0:
                return sweep, TRIPPED
    return sweep, None


def _room_after(state: State, rooms: dict[Group, float], order: Order, quantity: int) -> float:
    group = state.group_of(order)
    if group not in rooms:
        rooms[group] = group.room(state.totals.time_ms)
    rooms[group] -= quantity
    return rooms[group]


def _count_in_group(state: State, order: Order, quantity: int) -> None:
    group = state.group_of(order)
    if group.row.contracts_limit is not None:
        group.count(state.totals.time_ms, quantity)
        state.group_changed(group)


def trade(
    state: State, book: Book, account: Account, taker: Order, makers: Ladder, sweep: Sweep
) -> list[OrderFill]:
    market, stats, totals = book.market, book.stats, state.totals
    fills = []
    fee_weight = total_fee = fee = house_sold = 0
    fee_rate = 0 if taker.id == HOUSE_ORDER_ID else market.fee_rate
    for maker, rank, quantity in sweep:
        if not quantity:
            has_tripped = maker.group and state.group_of(maker).row.tripped_ms is not None
            end(state, maker, "cancelled", TRIPPED if has_tripped else "self_trade")
            continue
        other_price = market.payout - maker.price
        taker_price = maker.price if maker.side == taker.side else other_price
        if fee_rate:
            fee_weight += quantity * maker.price * other_price
            fee = taker_fee(fee_weight, fee_rate, market.payout) - total_fee
            total_fee += fee

        maker_account = state.accounts[maker.user_id]
        taker.filled += quantity
        if maker.id == HOUSE_ORDER_ID:
            house_sold += quantity
        else:
            state.touched.orders[maker.id] = maker
            makers.reduce(rank, maker, quantity)
            maker.updated_ms = totals.time_ms
            maker.filled += quantity
            if maker.filled == maker.quantity:
                maker.status = "filled"
                state.unindex_order(maker_account, maker)

        stats.last_price = yes_price = maker.price if maker.side == "yes" else other_price
        stats.volume += quantity
        stats.trade_count += 1
        totals.last_posting_id += 1
        row = Trade(
            totals.last_posting_id, market.id, totals.time_ms, yes_price, quantity,
            maker.id, maker.user_id, maker.side, maker.action, maker.price,
            taker.id, taker.user_id, taker.side, taker.action, taker_price, fee,
        )  # fmt: skip
        ledger.post_trade(state, book, maker_account, account, row)
        fills.append(replies.order_fill(row))
        if maker.group:
            _count_in_group(state, maker, quantity)
        if taker.group:
            _count_in_group(state, taker, quantity)
    if book.house and house_sold:
        book.house.move(book.outcome, house_sold if makers is book.asks else -house_sold)
    return fills


def house_order(book: Book, buys_yes: bool, price: int, quantity: int) -> Order:
    """The house sells one side by buying the other, and then redeems its pairs."""
    return Order(
        HOUSE_ORDER_ID, book.question.house_account, book.market.id, "yes" if buys_yes else "no",
        "buy", "limit", "ioc", price, quantity, False, "cancel_taker", None, None, None, 0, 0, 0,
    )  # fmt: skip


def _with_house(book: Book, makers: Ladder, quotes: Quotes, rank: int) -> Iterator[Order]:
    """At one price, users' orders come first."""
    if level := makers.levels.get(rank):
        yield from level.values()
    if size := quotes.size_at(book.market.payout - rank):
        yield house_order(book, makers is book.bids, rank, size)
