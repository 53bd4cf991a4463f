"""The engine's front door: begin a message, apply its commands, take what changed."""

from collections.abc import Callable
from typing import Any

import msgspec

from engine import commands
from engine.commands import Command, CreateOrder, RunTimers
from engine.errors import Refusal
from engine.public import feed, replies, snapshots
from engine.public.replies import Reply
from engine.receipts import Receipts
from engine.records import Changes, OperatorAction
from engine.rules import markets, orders, queries, settlement, timers, transfers
from engine.state import DEFAULT_MAX_OPEN_ORDERS, State, Touched

# For each command, its rule and the type of its reply.
RULES: dict[type[Command], tuple[Callable[[State, Any], object], str]] = {
    commands.CreateOrder: (orders.create_order, "ORDER_PLACED"),
    commands.AmendOrder: (orders.amend_order, "ORDER_PLACED"),
    commands.CancelOrder: (orders.cancel_order, "ORDER_CANCELLED"),
    commands.CancelAll: (orders.cancel_all, "ORDERS_CANCELLED"),
    commands.SuspendUser: (orders.suspend_user, "ORDERS_CANCELLED"),
    commands.RunTimers: (timers.run_timers, "TICKED"),
    commands.OnRamp: (transfers.transfer, "ON_RAMPED"),
    commands.OffRamp: (transfers.transfer, "OFF_RAMPED"),
    commands.CreateMarket: (markets.create_market, "MARKET"),
    commands.EditMarket: (markets.edit_market, "MARKET"),
    commands.PauseMarket: (markets.pause_market, "MARKET"),
    commands.ResumeMarket: (markets.resume_market, "MARKET"),
    commands.CloseMarket: (markets.close_market, "MARKET"),
    commands.SettleMarket: (settlement.settle_market, "MARKET"),
    commands.PreviewSettlement: (settlement.preview_settlement, "SETTLEMENT_PREVIEW"),
    commands.GetDepth: (queries.get_depth, "DEPTH"),
    commands.GetOpenOrders: (queries.get_open_orders, "OPEN_ORDERS"),
    commands.GetAccount: (queries.get_account, "ACCOUNT"),
    commands.GetMarket: (queries.get_market, "MARKET"),
    commands.GetFees: (queries.get_fees, "FEES"),
    commands.GetLedgers: (queries.get_ledgers, "LEDGERS"),
    commands.ReportStreams: (snapshots.request_report, "TICKED"),
    commands.Tick: (lambda state, command: {}, "TICKED"),
}


class Result(msgspec.Struct):
    """What a message did. Its rows are live: encode them before the next message begins."""

    changes: Changes | None
    feed: list[tuple[str, object]]  # Stream name and data.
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

    def due_timers(self) -> RunTimers | None:
        market = timers.due_market(self.state)
        return RunTimers(market) if market else None

    def next_due_ms(self) -> int | None:
        return timers.next_due_ms(self.state)

    def apply(self, command: Command, operator: str | None = None) -> Reply:
        """Run one command. If an operator sent it and it took effect, record who."""
        rule, reply_type = RULES[type(command)]
        effects = self.state.touched.effects
        try:
            payload = rule(self.state, command)
        except Refusal as refusal:
            return replies.error(refusal)
        if operator and self.state.touched.effects > effects:
            detail = msgspec.json.encode(commands.describe(command)).decode()
            action = OperatorAction(self.state.totals.time_ms, operator, command.name(), detail)
            self.state.touched.actions.append(action)
        return Reply(reply_type, payload)

    def reject(self, command: CreateOrder, error: replies.Error) -> None:
        """Record the refusal of an order whose sender is no longer waiting."""
        orders.reject_order(self.state, command, f"{error.code}: {error.message}")

    def finish(self) -> Result:
        state = self.state
        touched = state.touched
        feed.report_all(touched)
        for balance in touched.balances.values():
            balance.seq += 1
        snapshots.publish_reports(state)
        state.touched = Touched()
        changes = Changes(
            totals=state.totals,
            markets=list(touched.markets.values()),
            stats=[book.stats for book in touched.books.values()],
            balances=list(touched.balances.values()),
            positions=list(touched.positions.values()),
            orders=list(touched.orders.values()),
            trades=touched.trades,
            movements=touched.movements,
            actions=touched.actions,
        )
        rows = sum(map(len, msgspec.structs.astuple(changes)[1:]))
        state.totals.rows += rows
        return Result(
            changes if rows else None, touched.feed, state.receipts.new, touched.open_order_counts
        )
