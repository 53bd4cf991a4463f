"""The matcher's Celery app, with a fault planted in the engine: orders for 13 fail half-way,
and orders for 17 only when the message is being finished.
"""

from engine import feed, matching
from tasks.celery_app import app

_execute, _report_all = matching.execute, feed.report_all


def _execute_then_fail(state, book, account, order, budget=None):
    fills = _execute(state, book, account, order, budget)
    if order.quantity == 13:
        raise ZeroDivisionError("planted")
    return fills


def _report_or_fail(touched):
    if any(order.quantity == 17 and order.status == "open" for order in touched.orders.values()):
        raise ZeroDivisionError("planted")
    _report_all(touched)


matching.execute, feed.report_all = _execute_then_fail, _report_or_fail

__all__ = ["app"]
