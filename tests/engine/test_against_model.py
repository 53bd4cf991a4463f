"""Random runs of every command, with restarts, on the engine and on a naive model."""

import sys
from collections import Counter
from random import Random
from typing import get_args

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from engine.exchange import COMMANDS
from engine.records import MovementKind
from engine.rules.markets import PauseExchange, ResumeExchange
from engine.rules.timers import RunTimers
from tests.engine import experiments
from tests.engine.crowd import STEP_MS
from tests.engine.crowd_operator import Crowd
from tests.engine.lockstep import Lockstep

# One seed for a whole step: drawing each field through Hypothesis would take most of the time.
seeds = st.integers(0, 2**32)


class Run(RuleBasedStateMachine):
    def __init__(self, reached):
        super().__init__()
        self.lockstep = Lockstep(reached)
        self.venue, self.model = self.lockstep.venue, self.lockstep.model
        self.crowd = Crowd(self.model)

    @initialize(seed=seeds)
    def open_for_business(self, seed):
        self._seed(seed)
        self.lockstep.send(*self.crowd.first_commands())

    @rule(seed=seeds)
    def trade(self, seed):
        dice = self._seed(seed)
        for _ in range(3):
            self.venue.now_ms += dice.choice((0, 0, STEP_MS))
            self._trade(1)

    @rule(seed=seeds)
    def trade_in_one_message(self, seed):
        self._seed(seed)
        self._trade(12)

    @rule(seed=seeds)
    def operate(self, seed):
        self._seed(seed)
        for _ in range(3):
            self.lockstep.send(self.crowd.operator_command(), operator="op")

    @rule(seed=seeds)
    def operate_between_trades_in_one_message(self, seed):
        self._seed(seed)
        trade, operate = self.crowd.trading_command, self.crowd.operator_command
        self.lockstep.send(
            trade(), trade(), trade(), operate(), trade(), operate(), trade(), trade()
        )

    @rule(seed=seeds)
    def correct_after_a_withdrawal(self, seed):
        dice = self._seed(seed)
        if settled := [each for each in self.model.questions if each.phase == "settled"]:
            question = dice.choice(settled)
            self.lockstep.send(self.crowd.cashing_out(question))
            self.lockstep.send(self.crowd.command_on(question, "correct"), operator="op")
        self._trade(6)

    @rule(seed=seeds)
    def move_the_house_during_a_pause(self, seed):
        dice = self._seed(seed)
        self._trade(6)
        if self.model.resting:
            question = self.model.markets[dice.choice(self.model.resting).terms.market].question
            for verb in ("pause", "subsidize", "resume"):
                self.lockstep.send(self.crowd.command_on(question, verb), operator="op")
                if dice.random() < 0.2:
                    self.lockstep.restart()

    @rule(seed=seeds)
    def operate_while_the_exchange_is_paused(self, seed):
        dice, crowd = self._seed(seed), self.crowd
        self.lockstep.send(*(crowd.order() for _ in range(3)), PauseExchange())
        question = dice.choice(self.model.questions)
        verb = dice.choice(("subsidize", "subsidize", "pause", "resume"))
        message = [crowd.command_on(question, verb), crowd.amendment(), crowd.trading_command()]
        if dice.random() < 0.15:
            message.append(crowd.new_question(len(self.model.questions)))
        self.lockstep.send(*message, operator="op")
        if dice.random() < 0.2:
            self.lockstep.restart()
        self.venue.now_ms += STEP_MS * dice.choice((0, 0, 4))
        self.lockstep.send(ResumeExchange(), operator="op")

    @rule(seed=seeds)
    def sweep_a_group(self, seed):
        dice = self._seed(seed)
        quotes, (first, second) = self.crowd.quotes_and_sweeps()
        self.lockstep.send(*quotes, first)
        self.venue.now_ms += dice.choice((0, STEP_MS))
        if dice.random() < 0.3:
            self.venue.now_ms = self.crowd.end_of_a_window()
        self.lockstep.send(second, self.crowd.amendment())

    @rule(seed=seeds)
    def buy_at_the_limit(self, seed):
        dice = self._seed(seed)
        self.lockstep.send(*self.crowd.limit_and_buy())
        # Most limits are then lifted, or little else would trade.
        limited = [each for each in self.model.questions if each.max_exposure]
        lifts = [self.crowd.set_limit(each, None) for each in limited if dice.random() < 0.7]
        self.lockstep.send(*(self.crowd.trading_command() for _ in range(3)), *lifts)

    @rule(seed=seeds)
    def drain_the_inbox(self, seed):
        self._seed(seed)
        orders = [self.crowd.order(may_omit_quantity=False) for _ in range(4)]
        self.lockstep.send(*orders, from_inbox=True)

    @rule(seed=seeds)
    def trade_after_a_wait(self, seed):
        dice = self._seed(seed)
        self.venue.now_ms += STEP_MS * dice.choice((1, 1, 2, 3, 12))
        self._trade(dice.randrange(4))

    @rule(seed=seeds)
    def trade_after_a_restart(self, seed):
        dice = self._seed(seed)
        self.lockstep.restart()
        self.venue.now_ms += dice.choice((0, 0, STEP_MS))
        self._trade(3)

    @rule(seed=seeds)
    def compare_two_futures(self, seed):
        dice = self._seed(seed)
        question = dice.choice(self.model.questions)
        if question.house and self.model.status(question) == "open" and dice.random() < 0.7:
            try_out = dice.choice((experiments.go_round_the_house, experiments.split_an_order))
            try_out(self.lockstep, question, dice)
        elif question.phase != "settled":
            count = dice.randint(2, 3)
            results = [self.crowd.result(question, bool(question.event)) for _ in range(count)]
            experiments.settle_wrongly(self.lockstep, question, dice, results)

    def teardown(self):
        # After a failure the two may be out of step, and more checks would only hide the cause.
        if failure := sys.exception():
            failure.add_note("\n".join(self.lockstep.log))
        else:
            self.lockstep.check_everything()
            experiments.refund_everything(self.lockstep)

    def _seed(self, seed):
        # Hypothesis likes to repeat a number, which should not repeat the commands.
        self.crowd.dice = Random(f"{seed} {len(self.lockstep.log)} {self.venue.now_ms}")
        return self.crowd.dice

    def _trade(self, count):
        self.lockstep.send(*(self.crowd.trading_command() for _ in range(count)))


STEPS = [
    Run.trade, Run.trade_in_one_message, Run.operate, Run.operate_between_trades_in_one_message,
    Run.correct_after_a_withdrawal, Run.move_the_house_during_a_pause, Run.drain_the_inbox,
    Run.trade_after_a_wait, Run.trade_after_a_restart, Run.compare_two_futures,
    Run.operate_while_the_exchange_is_paused, Run.sweep_a_group, Run.buy_at_the_limit,
]  # fmt: skip
RISK_MUST_REACH = [
    "GET_ORDER_GROUP", "GET_QUEUE_PLACE", "GROUP_TRIPPED", "WITHDRAWALS_FROZEN",
    "trips as maker", "trips as taker", "trips by the house's taking", "trips by a lower limit",
    "tripped group's buy pulled", "tripped group's sell pulled", "tripped group reset",
    "grouped order met and ended as group_tripped", "grouped order met and ended as self_trade",
    "taker stopped by its group", "amendment stopped by its group",
    "fok killed by its own group", "fok killed by a maker's group",
    "fill after others left the window", "fills of two times in one step",
    "group changed with a count", "group deleted with orders", "cancel by group",
    "restart with a tripped group",
    "market_paused", "quantity lowered in a pause",
    *(
        f"{kind} {verdict} at maxExposure"
        for kind in ("limit buy", "market buy", "amendment")
        for verdict in ("exactly", "refused")
    ),
    "amendment let through at maxExposure", "limit sell let through at maxExposure",
    "refused at an event's maxExposure", "maxExposure edited", "maxExposure removed",
    "made during the exchange's pause", "due to open during the exchange's pause",
    "paused by itself during the exchange's pause", "restart during the exchange's pause",
    "resumed from paused during the exchange's pause",
    "resumed from closed during the exchange's pause",
    "paused as the exchange resumes", "scheduled as the exchange resumes",
    "house takes as the exchange resumes",
    "deposit while frozen", "memo", "queued behind an order", "queued behind the house",
    *(f"told that it was {status}" for status in ("filled", "cancelled", "expired", "rejected")),
    "another user's ended order", "ended order fetched", "whole book with orders",
]  # fmt: skip
# What is rarer still is in test_corners_against_model.py.
MUST_REACH = [
    *(command.name() for command in COMMANDS if command.writes and command is not RunTimers),
    "PREVIEW_SETTLEMENT", "PREVIEW_CORRECTION", "PREVIEW_EVENT_SETTLEMENT",
    "PREVIEW_EVENT_CORRECTION",
    "duplicate CREATE_ORDER", "duplicate ON_RAMP", "duplicate OFF_RAMP", "duplicate CONVERT",
    "duplicate SUBSIDIZE_MARKET", "duplicate SUBSIDIZE_EVENT",
    "buy meets buy", "buy meets sell", "sell meets buy", "sell meets sell",
    "amendment that trades", "buy with no quantity", "fee", "withdrawal of fees",
    "restart with resting orders", "revision kept",
    *get_args(MovementKind), "set of yes", "set of no",
    "house makes", "house makes on a fine tick", "house takes", "house takes on resuming",
    "house converts", "house opens at the traded chance", "house a tick behind while paused",
    "subsidy while open", "subsidy while paused", "subsidy while closed",
    "pending result paid", "pending result replaced", "pending result withdrawn",
    "fresh token", "stale token", "range chosen by value",
    "correction to a refund", "correction from a refund",
    "debt from a correction", "debt from a house_return",
    "limit buy while owing", "market buy while owing", "limit sell while owing",
    "withdrawal while owing",
    "round trip", "split order", "wrong result put right",
    "expired", "rejected", "unfilled", "self_trade", "cost_limit", "market_closed", "suspended",
    "overdrawn",
    "INVALID", "NOT_FOUND", "INSUFFICIENT_FUNDS", "INSUFFICIENT_POSITION", "MARKET_NOT_OPEN",
    "MARKET_NOT_CLOSED", "ALREADY_SETTLED", "ORDER_NOT_OPEN", "WOULD_CROSS", "DEADLINE_PASSED",
    "ID_REUSED", "ALREADY_EXISTS", "LIMIT_REACHED", "FORBIDDEN", "NOT_SETTLED", "PART_OF_EVENT",
    "CHANGED", "UNAVAILABLE",
    *RISK_MUST_REACH,
]  # fmt: skip


def play(seed, steps, reached):
    """One run, which its seed replays exactly. For a longer search, call it with other seeds."""
    dice, run = Random(seed), Run(reached)
    run.lockstep.log.append(f"seed {seed}")
    try:
        run.open_for_business(seed=seed)
        for step in dice.choices(STEPS, k=steps):
            step(run, seed=seed)
    finally:
        run.teardown()


def test_the_engine_does_what_the_model_does_on_runs_that_reach_every_rule():
    # Not through Hypothesis, whose draws shift with the constants in whatever code is loaded.
    reached = Counter()
    for seed in range(70):
        play(seed, 60, reached)
    # A run in which everything is refused would pass too.
    assert [name for name in MUST_REACH if not reached[name]] == []


def test_the_engine_does_what_the_model_does_whatever_is_sent():
    """Hypothesis makes lopsided runs, of only some kinds of step, and shortens one that fails."""
    run_state_machine_as_test(
        lambda: Run(Counter()),
        settings=settings(
            max_examples=18,
            stateful_step_count=60,
            derandomize=True,
            database=None,
            deadline=None,
            phases=(Phase.generate, Phase.shrink),
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        ),
    )
