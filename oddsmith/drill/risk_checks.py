"""After a drill: did the limits on risk hold? Worked out from stored rows, not by the engine."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate

from engine.money import cash_text
from engine.records import Order, Trade
from oddsmith.drill.findings import Verdict
from oddsmith.drill.participant import Notebook, Round
from oddsmith.drill.stored import Stored


def check_groups(verdict: Verdict, book: Notebook, stored: Stored) -> None:
    for each in book.rounds:
        ids = [order_id for tag in each.tags for order_id in stored.tagged[book.user_id, tag]]
        fills = sorted((t for i in ids for t in stored.fills[i]), key=lambda trade: trade.id)
        name = f"Group {each.group}, with a limit of {each.limit},"
        verdict.exercised["group trips"] += each.has_tripped
        verdict.checked["groups' fills"] += len(fills)
        if tripping := _first_to_reach_limit(each, fills):
            if late := [trade.id for trade in fills if trade.id > tripping.id]:
                verdict.faults.append(f"{name} tripped at trade {tripping.id}, yet traded: {late}")
            if left := [i for i in ids if _is_open_after(stored.orders[i], tripping.time_ms)]:
                verdict.faults.append(f"{name} tripped at trade {tripping.id}, yet kept: {left}")
        elif each.has_tripped and (total := sum(t.quantity for t in fills)) < each.limit:
            verdict.faults.append(f"{name} tripped after only {total} contracts")
        for order_id in each.cancelled_ids:
            holds = order_id in ids and stored.orders[order_id].status == "cancelled"
            verdict.expect("cancels", holds, f"{name} was wrongly said to cancel {order_id}")


def check_exposure(verdict: Verdict, stored: Stored) -> None:
    capped: defaultdict[tuple[str, str], list[Order]] = defaultdict(list)
    for order in stored.orders.values():
        if (market := stored.markets[order.market]).max_exposure is not None:
            capped[order.user_id, market.event or market.id].append(order)
    for (user_id, question), orders in capped.items():
        limit = stored.markets[orders[0].market].max_exposure or 0
        changes: Counter[int] = Counter()
        for time_ms, change in (*_locks(orders, stored), *_costs(orders, stored)):
            changes[time_ms] += change
        verdict.checked["exposures"] += len(changes)
        peak = max(accumulate(changes[time_ms] for time_ms in sorted(changes)), default=0)
        if peak > limit:
            verdict.faults.append(
                f"The exposure of {user_id} in {question} reached {cash_text(peak)}, "
                f"past its limit of {cash_text(limit)}"
            )


def check_pauses(verdict: Verdict, stored: Stored) -> None:
    flagged = [order for order in stored.orders.values() if order.cancel_on_pause]
    verdict.exercised["orders cancelled by a pause"] += sum(
        order.reason == "market_paused" for order in flagged
    )
    for start_ms, end_ms in _pauses(stored):
        verdict.exercised["pauses of the exchange"] += 1
        trades = [trade.id for trade in stored.trades if start_ms < trade.time_ms < end_ms]
        verdict.expect("pauses", not trades, f"The exchange was paused, yet traded: {trades}")
        if left := [
            o.id for o in flagged if o.created_ms < start_ms and _is_open_after(o, start_ms)
        ]:
            verdict.faults.append(f"Orders with cancelOnPause outlasted a pause: {left}")


def _first_to_reach_limit(group: Round, fills: list[Trade]) -> Trade | None:
    for count, trade in enumerate(fills, 1):
        recent = (each for each in fills[:count] if trade.time_ms - each.time_ms < group.window_ms)
        if sum(each.quantity for each in recent) >= group.limit:
            return trade
    return None


def _is_open_after(order: Order, time_ms: int) -> bool:
    return order.status == "open" or order.updated_ms > time_ms


def _locks(orders: list[Order], stored: Stored) -> Iterator[tuple[int, int]]:
    """Each change in the cash that these orders lock, with its time. The drill amends none."""
    for order in orders:
        if order.action == "buy":
            yield order.created_ms, order.price * order.quantity
            for trade in stored.fills[order.id]:
                yield trade.time_ms, -order.price * trade.quantity
            if order.status != "open":
                yield order.updated_ms, -order.price * (order.quantity - order.filled)


def _costs(orders: list[Order], stored: Stored) -> Iterator[tuple[int, int]]:
    """Each change in the cost of what these orders bought, with its time."""
    fills = [(trade, order) for order in orders for trade in stored.fills[order.id]]
    held: Counter[str] = Counter()
    cost: Counter[str] = Counter()
    for trade, order in sorted(fills, key=lambda fill: fill[0].id):
        if order.action == "buy":
            price = trade.maker_price if trade.maker_order_id == order.id else trade.taker_price
            change = price * trade.quantity
            held[order.market] += trade.quantity
        else:
            change = -(cost[order.market] * trade.quantity // held[order.market])
            held[order.market] -= trade.quantity
        cost[order.market] += change
        yield trade.time_ms, change


def _pauses(stored: Stored) -> Iterator[tuple[int, int]]:
    """When each began and ended. A pause or a resumption that was sent again counts once."""
    start_ms = None
    for time_ms, action in stored.actions:
        if action == "PAUSE_EXCHANGE" and start_ms is None:
            start_ms = time_ms
        elif action == "RESUME_EXCHANGE" and start_ms is not None:
            yield start_ms, time_ms
            start_ms = None
