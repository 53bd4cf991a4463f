"""The engine's front door: begin a commit, apply its commands, and take what changed."""

from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pkgutil import iter_modules

import msgspec

from engine import ledger, rules
from engine.commands import Command
from engine.ended import OrderName
from engine.errors import Refusal
from engine.public import feed, replies, snapshots
from engine.public.replies import Reply
from engine.question import Question
from engine.receipts import Receipts
from engine.records import Changes, Forecast, OperatorAction, Position, Stats
from engine.rows import KINDS
from engine.rules import orders, timers
from engine.rules.open_orders import OrderCommand
from engine.rules.results import Ruling
from engine.state import DEFAULT_MAX_OPEN_ORDERS, State, Touched


def _all_commands() -> Iterator[type[Command]]:
    """A command that can be sent has a name in capitals. The other classes are their bases."""
    names = (module.name for module in iter_modules(rules.__path__, "engine.rules."))
    for module in (*map(import_module, names), snapshots):
        for found in vars(module).values():
            if isinstance(found, type) and issubclass(found, Command) and found.name().isupper():
                yield found


COMMANDS = tuple(dict.fromkeys(_all_commands()))


class Result(msgspec.Struct):
    """What some commands did. Its rows are live: encode them before the next command runs."""

    changes: Changes | None
    feed: list[tuple[str, object]]  # Each update, after the name of its stream.
    receipts: dict[str, bytes]
    open_order_counts: dict[tuple[str, str], int]  # By user and market.


class Exchange:
    def __init__(
        self, stored: Changes | None = None, max_open_orders: int = DEFAULT_MAX_OPEN_ORDERS
    ) -> None:
        self.state = State(stored, max_open_orders)

    def begin(
        self, now_ms: int, receipts: dict[str, bytes] | None = None, run_timers: bool = True
    ) -> None:
        """Move the clock, never back, and run what is due. `receipts` are the ids already used."""
        state = self.state
        state.receipts = Receipts(receipts)
        state.totals.time_ms = max(now_ms, state.totals.time_ms)
        while run_timers and (due := self.due_timers()):
            self.apply(due)

    def turn_back(self, now_ms: int) -> None:
        """Follow a clock that was wrong and has been put right."""
        self.state.totals.time_ms = now_ms
        self.state.effort.forget()

    def due_timers(self) -> timers.RunTimers | None:
        market = timers.due_market(self.state)
        return timers.RunTimers(market) if market else None

    def next_due_ms(self) -> int | None:
        return timers.next_due_ms(self.state)

    def apply(self, command: Command, operator: str | None = None) -> Reply:
        """Run one command. If an operator sent it and it took effect, record who."""
        state = self.state
        effects = state.touched.effects
        try:
            payload = command.run(state)
        except Refusal as refusal:
            return replies.error(refusal)
        if operator and state.touched.effects > effects:
            detail = msgspec.json.encode(command.describe()).decode()
            state.touched.add(
                OperatorAction(state.totals.time_ms, operator, command.name(), detail)
            )
        return Reply(command.reply_type, payload)

    def lacks_holders(self, command: Command) -> Question | None:
        """The settled question whose positions this command needs, if they are not in memory."""
        if not (command.is_correction and isinstance(command, Ruling)):
            return None
        with suppress(Refusal):
            question = command.question(self.state)
            if question.first.status == "settled" and question not in self.state.settled_positions:
                return question
        return None

    def supply_holders(self, question: Question, positions: list[Position]) -> None:
        by_market: dict[str, dict[str, Position]] = {market: {} for market in question.markets}
        for position in positions:
            by_market[position.market][position.user_id] = position
        self.state.settled_positions[question] = list(by_market.values())

    def lacks_order(self, command: Command, answer: Reply) -> OrderName | None:
        """The order that a refusal could not describe, if SQL may know how it ended."""
        is_bare = answer.payload.code == "ORDER_NOT_OPEN" and answer.payload.order is None
        if not (is_bare and isinstance(command, OrderCommand)):
            return None
        name, state = command.order_name(), self.state
        if isinstance(name, int) and (name in state.orders or name > state.totals.last_order_id):
            return None
        return name if name and not state.ended.find(name) else None

    def reject(self, command: orders.CreateOrder, error: replies.Error) -> None:
        """Record the refusal of an order whose sender is no longer waiting."""
        orders.reject_order(self.state, command, f"{error.code}: {error.message}")

    def check(self) -> None:
        """`finish` does this too. Done after each command, it shows which one is at fault."""
        ledger.check(self.state)

    def finish(self) -> Result:
        state = self.state
        touched = state.touched
        ledger.check(state)
        feed.report_all(state)
        feed.report_listings(state)
        _record_forecasts(state)
        touched.rows[Stats] = {market: book.stats for market, book in touched.books.items()}
        for group in touched.groups:
            group.pack()
        for balance in touched.balances.values():
            balance.seq += 1
        for step in touched.after_feed:
            step(state)
        state.forget_results()
        state.touched = Touched()

        changes = None
        if rows := sum(map(len, touched.rows.values())):
            state.totals.rows += rows
            lists = {
                kind.name: list(touched.rows[record].values()) for record, kind in KINDS.items()
            }
            changes = Changes(state.totals, depth_messages=touched.depth_messages, **lists)
        return Result(changes, touched.feed, state.receipts.new, touched.open_order_counts)


def _record_forecasts(state: State) -> None:
    for market, book in state.touched.books.items():
        if (forecast := book.current_forecast()) != book.forecast:
            book.forecast = forecast
            state.touched.add(Forecast(market, state.totals.time_ms, *forecast))
