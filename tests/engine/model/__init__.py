"""The exchange's rules as the docs state them, written to be plainly right and not fast.

There are no ladders, indexes, timers or stored locks here: orders sit in one list that is sorted
on every use, fees are fractions, and the house's quotes come straight from its formula. Only the
commands, the fee account's name and the size of a unit are shared with the engine.

Each module adds one part of the rules to the class before it: holdings, groups, views, trading,
running, settling. A command is answered by the method that has its name.
"""

from tests.engine.model.parts import SIDES, Refused
from tests.engine.model.settling import Settling

__all__ = ["SIDES", "Model", "Refused"]


class Model(Settling):
    def answer(self, command, order_id=None):
        """The fields that the reply must have. A new order takes the id that it is given."""
        self.next_id = order_id
        reply = getattr(self, command.name().lower())(command)
        self.redeem()
        return reply

    def advance(self, now_ms):
        """Do what has come due, earliest first."""
        while due := [timer for timer in self._timers() if timer[0] <= now_ms]:
            *_, act, subject = min(due, key=lambda timer: timer[:3])
            act(subject)
            self.redeem()
        self.now_ms = now_ms

    def _timers(self):
        """At one moment, orders expire first, and then questions go by their markets' names."""
        for order in self.resting:
            if order.terms.expires_ms is not None:
                yield order.terms.expires_ms, 0, int(order.id), self._expire, order
        for question in self.questions:
            if question.phase in ("live", "paused") and question.closes_ms is not None:
                yield question.closes_ms, 1, min(question.names), self.close, question
            if question.pay_ms is not None:
                yield question.pay_ms, 1, min(question.names), self._pay_when_due, question

    def _expire(self, order):
        self.end(order, "expired", "expired")

    def _pay_when_due(self, question):
        self.seen["pending result paid"] += 1
        self.pay(question)
