"""The matcher's Celery app, with a fault planted in the engine: orders for 13 fail half-way,
and orders for 17 only when the message is being finished. So do the markets "jinxed" and "cursed"
when they close. Orders for 19 make money.
"""

from engine import matching
from engine.public import feed
from engine.rules import timers
from tasks.celery_app import app

_execute, _report_all, _on_timer = matching.execute, feed.report_all, timers._move_on


def _execute_then_fail(state, book, account, order, budget=None):
    fills = _execute(state, book, account, order, budget)
    if order.quantity == 13:
        raise ZeroDivisionError("planted")
    if order.quantity == 19:
        account.balance.available += 1
    return fills


def _report_or_fail(state):
    touched = state.touched
    if any(order.quantity == 17 and order.status == "open" for order in touched.orders.values()):
        raise ZeroDivisionError("planted")
    if "cursed" in touched.markets and touched.markets["cursed"].status == "closed":
        raise ZeroDivisionError("planted")
    _report_all(state)


def _time_then_fail(state, question):
    _on_timer(state, question)
    if question.first.id == "jinxed":
        raise ZeroDivisionError("planted")


matching.execute, feed.report_all = _execute_then_fail, _report_or_fail
timers._move_on = _time_then_fail

__all__ = ["app"]
