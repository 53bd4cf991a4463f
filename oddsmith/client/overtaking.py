"""Sees that a cancel gets the orders that were asked for before it, even if it arrives first."""

import threading
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from oddsmith.client import errors, messages
from oddsmith.client.gathering import MAX_MESSAGES
from oddsmith.client.models import OrderCancelled, OrdersCancelled
from oddsmith.client.request import Request
from oddsmith.client.retries import Delivery

LOOK_EVERY_S = 0.005
_NOT_RESTING = (errors.OrderNotOpen, errors.NotFound)

SendBatch = Callable[[list[Request[Any]]], Awaitable[list[Any]]]
Sleep = Callable[[float], Awaitable[None]]


class Overtaken(NamedTuple):
    """An order that was under way when a cancel that is meant for it began."""

    delivery: Delivery
    place: int  # Among the delivery's requests.


class UnderWay:
    """The deliveries that could still place an order. Threads may share it."""

    def __init__(self) -> None:
        self._running: set[Delivery] = set()
        self._unanswered: deque[Delivery] = deque()  # They have ended, but a try may yet arrive.
        self._lock = threading.Lock()

    @contextmanager
    def holding(self, delivery: Delivery) -> Iterator[None]:
        with self._lock:
            self._running.add(delivery)
        try:
            yield
        finally:
            with self._lock:
                self._running.remove(delivery)
                if delivery.quiet_at > time.monotonic():
                    self._unanswered.append(delivery)
                while self._unanswered and self._unanswered[0].quiet_at <= time.monotonic():
                    self._unanswered.popleft()

    def overtake(self, cancel: Request[Any]) -> list[Overtaken]:
        """The orders that this request is meant to cancel. None of them will be tried again."""
        is_by_name = cancel.target == "CANCEL_ORDER" and cancel.fields["client_order_id"]
        if cancel.target != "CANCEL_ALL" and not is_by_name:
            return []  # Whoever has an `order_id` has had the order's answer.
        with self._lock:
            deliveries = [*self._running, *self._unanswered]
        found = [
            Overtaken(delivery, place)
            for delivery in deliveries
            for place, request in enumerate(delivery.requests)
            if request.target == "CREATE_ORDER" and _is_meant_for(cancel, request)
        ]
        for delivery, place in found:
            delivery.withdrawn.add(place)
        return found


async def follow_up(
    cancel: Request[Any],
    result: Any,
    orders: Sequence[Overtaken],
    send_batch: SendBatch,
    sleep: Sleep,
) -> Any:
    """The cancel's result, once those of its orders that arrived after it are cancelled too.

    The cancel itself does not wait for them, as it may be urgent. They are then cancelled one by
    one, since a second `cancel_all` would take later orders as well.
    """
    if cancel.target == "CANCEL_ORDER":
        if isinstance(result, _NOT_RESTING):
            return next(iter(await _cancel_late(orders, set(), send_batch, sleep)), result)
        return result
    if isinstance(result, errors.OddsmithError):
        return result
    order_ids = list(result.order_ids)
    for answer in await _cancel_late(orders, set(order_ids), send_batch, sleep):
        if isinstance(answer, OrderCancelled):
            order_ids.append(answer.order_id)
        elif not isinstance(answer, _NOT_RESTING):
            problem = f"CANCEL_ALL ran, but an order that it overtook may be resting: {answer}"
            return errors.OutcomeUnknown(problem)
    return OrdersCancelled(order_ids)


async def _cancel_late(
    orders: Sequence[Overtaken], cancelled: set[str], send_batch: SendBatch, sleep: Sleep
) -> list[Any]:
    while any(delivery.could_still_start(place) for delivery, place in orders):
        await sleep(LOOK_EVERY_S)
    late = [d.requests[place] for d, place in orders if _may_rest(d, place, cancelled)]
    cancels: list[Request[Any]] = [
        messages.cancel(client_order_id=order.retry_id).acting_for(order.fields.get("user_id"))
        for order in late
    ]
    answers: list[Any] = []
    try:
        for start in range(0, len(cancels), MAX_MESSAGES):
            answers += await send_batch(cancels[start : start + MAX_MESSAGES])
    except errors.OddsmithError as error:
        answers.append(error)
    return answers


def _is_meant_for(cancel: Request[Any], order: Request[Any]) -> bool:
    def differs(name: str) -> bool:
        return cancel.fields.get(name) not in (None, order.fields.get(name))

    users = {str(user).lower() for r in (cancel, order) if (user := r.fields.get("user_id"))}
    return len(users) < 2 and not any(map(differs, ("market", "group", "client_order_id")))


def _may_rest(delivery: Delivery, place: int, cancelled: set[str]) -> bool:
    placed = delivery.results[place]
    if placed is None or isinstance(placed, errors.OddsmithError):
        return place in delivery.doubted
    return placed.status == "open" and placed.order_id not in cancelled
