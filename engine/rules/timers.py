"""What happens by the clock: orders expire, and markets open, close and pay."""

from engine import matching
from engine.commands import Command, Query
from engine.question import Question
from engine.records import Order
from engine.rules import lifecycle, settlement
from engine.state import State


def next_due_ms(state: State) -> int | None:
    return min(
        (queue[0][0] for queue in (state.expiries, state.market_timers) if queue), default=None
    )


def due_market(state: State) -> str | None:
    """The market whose timer is the next to run, if one is due."""
    due_ms = next_due_ms(state)
    if due_ms is None or due_ms > state.totals.time_ms:
        return None
    order = _order_expiring_at(state, due_ms)
    return order.market if order else str(state.market_timers[0][1])


class Tick(Query, tag="TICK"):
    """Asks nothing. Like any command, it makes the matcher run what is due."""

    reply_type = "TICKED"
    is_chore = True

    def run(self, state: State) -> dict[str, str]:
        return {}


class RunTimers(Command, tag="RUN_TIMERS"):
    """Run the timers that are due, for as long as the next one is this market's."""

    reply_type = "TICKED"
    is_chore = True

    market: str

    def run(self, state: State) -> None:
        while due_market(state) == self.market:
            if order := _order_expiring_at(state, next_due_ms(state)):
                matching.end_all(state, [order], "expired", "expired")
            else:
                _move_on(state, state.books[self.market].question)


def _move_on(state: State, question: Question) -> None:
    if question.first.status == "scheduled":
        lifecycle.change_all(state, question, status="open")
    elif question.first.status == "closed":
        settlement.pay(state, question)
    else:
        lifecycle.close(state, question)


def _order_expiring_at(state: State, due_ms: int | None) -> Order | None:
    if state.expiries and state.expiries[0][0] == due_ms:
        return state.orders[state.expiries[0][1]]
    return None
