"""The matcher's Celery app, with a fault planted in the engine: orders for 13 fail half-way."""

from engine import matching
from tasks.celery_app import app

_execute = matching.execute


def _execute_then_fail(state, book, account, order, budget=None):
    fills = _execute(state, book, account, order, budget)
    if order.quantity == 13:
        raise ZeroDivisionError("planted")
    return fills


matching.execute = _execute_then_fail

__all__ = ["app"]
