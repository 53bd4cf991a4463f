"""Random sessions of every command, with restarts, run on the engine and on a naive model."""

from collections import Counter, defaultdict
from decimal import Decimal
from random import Random

import msgspec
from hypothesis import HealthCheck, Phase, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from engine.exchange import COMMANDS
from engine.public import replies
from engine.records import FEE_ACCOUNT, Balance
from engine.rules.orders import AmendOrder, CreateOrder
from engine.rules.queries import GetAccount, GetDepth, GetFees, GetMarket, GetOpenOrders
from engine.rules.timers import RunTimers
from tests.engine.crowd import STEP_MS, USERS, Crowd
from tests.engine.model import Model, Refused
from tests.engine.venue import Venue, as_json

MAX_OPEN_ORDERS = 6
# One seed for a whole step: drawing each field through Hypothesis would take most of the time.
seeds = st.integers(0, 2**32)


def trimmed(actual, expected):
    """`actual` without the fields that `expected` says nothing about."""
    if type(expected) is dict and isinstance(actual, dict):
        return {name: trimmed(actual.get(name), value) for name, value in expected.items()}
    if isinstance(expected, list) and isinstance(actual, list) and len(actual) == len(expected):
        return list(map(trimmed, actual, expected))
    return actual


def live_rows(state):
    books, accounts = state.books.values(), state.accounts.values()
    return {
        "totals": msgspec.structs.replace(state.totals, time_ms=0),
        "markets": {book.market.id: book.market for book in books},
        "stats": {book.market.id: book.stats for book in books},
        # Asking about a user makes an empty balance, which need not be stored.
        "balances": {
            row.user_id: row for a in accounts if (row := a.balance) != Balance(row.user_id)
        },
        "positions": {f"{p.user_id} {p.market}": p for a in accounts for p in a.positions.values()},
        "orders": {order.id: order for book in books for order in book.orders()},
    }


def stored_rows(stored):
    return {
        "totals": msgspec.structs.replace(stored.totals, time_ms=0),
        "markets": {row.id: row for row in stored.markets},
        "stats": {row.market: row for row in stored.stats},
        "balances": {row.user_id: row for row in stored.balances},
        "positions": {f"{p.user_id} {p.market}": p for p in stored.positions if not p.settled},
        "orders": {row.id: row for row in stored.orders if row.status == "open"},
    }


class Subscriber:
    """Knows only what the public streams have said."""

    def __init__(self):
        self.latest = {}
        self.levels = defaultdict(dict)
        self.books = {}  # By market and seq.

    def read(self, stream, data):
        previous = self.latest.get(stream, {"seq": 0})
        assert data["seq"] == previous["seq"] + 1
        self.latest[stream] = data
        kind, _, market = stream.partition("@")
        if kind == "ticker":
            assert data != previous | {"seq": data["seq"]}
        if kind == "depth":
            bids = self._update(market, "b", data)[::-1]
            asks = self._update(market, "a", data)
            assert not (bids and asks) or Decimal(bids[0][0]) < Decimal(asks[0][0])
            self.books[market, data["seq"]] = bids, asks

    def _update(self, market, side, data):
        levels = self.levels[market, side]
        levels.update(data[side])
        shown = [[price, size] for price, size in levels.items() if size != "0"]
        return sorted(shown, key=lambda level: Decimal(level[0]))


class Session(RuleBasedStateMachine):
    def __init__(self, reached):
        super().__init__()
        self.reached = reached
        self.venue = Venue(max_open_orders=MAX_OPEN_ORDERS)
        self.model = Model(MAX_OPEN_ORDERS)
        self.model.advance(self.venue.now_ms)
        self.crowd = Crowd(self.model)
        self.subscriber = Subscriber()
        self.statements = Counter()
        self.open_order_counts = Counter()
        self.event_ids = set()

    @initialize(seed=seeds)
    def open_for_business(self, seed):
        self._seed(seed)
        self._send(self.crowd.first_commands())

    @rule(seed=seeds)
    def trade(self, seed):
        self._seed(seed)
        for _ in range(4):
            self.venue.now_ms += self.crowd.dice.choice((0, 0, STEP_MS))
            self._send([self.crowd.trading_command()])

    @rule(seed=seeds)
    def trade_in_one_message(self, seed):
        self._seed(seed)
        self._send([self.crowd.trading_command() for _ in range(10)])

    @rule(seed=seeds)
    def operate(self, seed):
        self._seed(seed)
        for _ in range(2):
            self._send([self.crowd.operator_command()], operator="op")

    @rule(seed=seeds)
    def operate_between_trades_in_one_message(self, seed):
        self._seed(seed)
        trade, operate = self.crowd.trading_command, self.crowd.operator_command
        self._send([trade(), trade(), trade(), operate(), trade(), trade()])

    @rule(seed=seeds)
    def drain_the_inbox(self, seed):
        self._seed(seed)
        self._send([self.crowd.order() for _ in range(4)], from_inbox=True)

    @rule(seed=seeds)
    def trade_after_a_wait(self, seed):
        self._seed(seed)
        self.venue.now_ms += STEP_MS * self.crowd.dice.choice((1, 1, 2, 3, 12))
        self._send([self.crowd.trading_command() for _ in range(self.crowd.dice.randrange(4))])

    @rule(seed=seeds)
    def trade_after_a_restart(self, seed):
        self._seed(seed)
        self.venue.restart()
        self.venue.now_ms += self.crowd.dice.choice((0, 0, STEP_MS))
        self.reached["restart with resting orders"] += bool(self.model.resting)
        self._send([self.crowd.trading_command() for _ in range(3)])

    def _seed(self, seed):
        # Hypothesis likes to repeat a number, which should not repeat the commands.
        self.crowd.dice = Random(f"{seed} {len(self.model.history)} {self.venue.now_ms}")

    def _send(self, message, operator=None, from_inbox=False):
        venue, model = self.venue, self.model
        nothing_is_due = venue.now_ms == model.now_ms
        venue.begin(message)
        model.advance(venue.now_ms)
        answers = []
        for command in message:
            note(f"    {command}")
            answers.append(self._apply(command, operator, from_inbox))
        result = venue.commit()
        if nothing_is_due and not from_inbox and all(map(self._did_nothing, answers)):
            assert (result.changes, result.feed, result.receipts) == (None, [], {})

        for key, count in result.open_order_counts.items():
            self.open_order_counts[key] = count
        self._follow_feed(message, answers)
        self._follow_cash()
        self._check_stored_rows()
        self._check_invariants()
        self._check_answers_to_questions()

    def _did_nothing(self, answer):
        return "code" in answer or "duplicate" in answer

    def _apply(self, command, operator, from_inbox):
        exchange = self.venue.exchange
        before = msgspec.msgpack.encode(live_rows(exchange.state))
        reply = exchange.apply(command, operator)
        answer = as_json(reply.payload)
        if self._did_nothing(answer):
            assert msgspec.msgpack.encode(live_rows(exchange.state)) == before
        elif isinstance(command, CreateOrder):
            assert answer["orderId"] not in self.model.history
        self._compare(command, answer)

        if reply.type != "ERROR":
            self.reached[command.name()] += 1
            self.reached["duplicate " + command.name()] += "duplicate" in answer
        else:
            self.reached[answer["code"]] += 1
            if from_inbox:
                exchange.reject(command, reply.payload)
                order_id = str(exchange.state.totals.last_order_id)
                assert order_id not in self.model.history
                self.model.reject(command, order_id)
        if isinstance(command, AmendOrder) and answer.get("fills"):
            self.reached["amendment that trades"] += 1
        return answer

    def _compare(self, command, answer):
        fields = answer if isinstance(answer, dict) else {}
        try:
            expected = self.model.answer(command, fields.get("orderId"))
        except Refused as refused:
            codes, expected = refused.codes, None
        else:
            codes = [None]
        assert fields.get("code") in codes, (command, answer)
        if expected is not None:
            assert trimmed(answer, expected) == expected, command

    def _follow_feed(self, message, answers):
        feed, changes = self.venue.feed, self.venue.changes
        for stream, data in feed:
            self.subscriber.read(stream, data)
        for command, answer in zip(message, answers, strict=True):
            if isinstance(command, GetDepth) and "code" not in answer:
                self._check_depth(command, answer)

        trades = changes.trades if changes else []
        placed = [a for a in answers if "fills" in a and "duplicate" not in a]
        assert [(fill["tradeId"], fill["qty"]) for a in placed for fill in a["fills"]] == [
            (str(trade.id), trade.quantity) for trade in trades
        ]
        published = [data for _, data in feed if data["e"] == "trade"]
        for data, trade in zip(published, trades, strict=True):
            maker = self.model.history[str(trade.maker_order_id)]
            yes_price = self.model.markets[trade.market].price_of(
                trade.maker_side, trade.maker_price
            )
            assert (data["t"], data["q"]) == (str(trade.id), str(trade.quantity))
            assert (data["p"], data["m"]) == (yes_price / 10_000, maker.is_bid)

    def _check_depth(self, command, answer):
        bids, asks = self.subscriber.books.get((command.market, answer["seq"]), ([], []))
        assert (answer["bids"], answer["asks"]) == (bids[: command.levels], asks[: command.levels])

    def _follow_cash(self):
        """Add up each user's statement from the trades and movements alone."""
        changes = self.venue.changes
        if changes is None:
            return
        for event in (*changes.trades, *changes.movements):
            assert event.id not in self.event_ids
            self.event_ids.add(event.id)
        for movement in changes.movements:
            self.statements[movement.user_id] += movement.amount
            self.reached[movement.kind] += 1
            self.reached["withdrawal of fees"] += movement.user_id == FEE_ACCOUNT
        for trade in changes.trades:
            for user, action, price in (
                (trade.maker_user_id, trade.maker_action, trade.maker_price),
                (trade.taker_user_id, trade.taker_action, trade.taker_price),
            ):
                self.statements[user] += trade.quantity * (price if action == "sell" else -price)
            self.statements[trade.taker_user_id] -= trade.fee
            self.statements[FEE_ACCOUNT] += trade.fee
            self.reached[f"{trade.taker_action} meets {trade.maker_action}"] += 1
            self.reached["fee"] += trade.fee > 0
        # A user's private stream is numbered by the balance, so it must come with their rows.
        owners = {row.user_id for row in (*changes.orders, *changes.positions)}
        assert owners <= {row.user_id for row in changes.balances}
        for order in changes.orders:
            assert (order.reason is None) == (order.status in ("open", "filled"))
            self.reached[order.reason if order.status == "cancelled" else order.status] += 1
        for held in changes.positions:
            expected = self.model.position(held.user_id, held.market)
            assert trimmed(as_json(replies.position(held)), expected) == expected

    def _check_stored_rows(self):
        stored = self.venue.stored
        assert stored_rows(stored) == live_rows(self.venue.exchange.state)
        assert {str(o.id): (o.status, o.price, o.quantity, o.filled) for o in stored.orders} == {
            o.id: (o.status, o.price, o.quantity, o.filled) for o in self.model.history.values()
        }
        assert {row.id: (row.opens_ms, row.closes_ms) for row in stored.markets} == {
            name: (market.opens_ms, market.closes_ms) for name, market in self.model.markets.items()
        }

    def _check_invariants(self):
        """These use the stored rows and not the model, so they hold the model to account too."""
        stored = self.venue.stored
        payouts = {market.id: market.payout for market in stored.markets}
        locks, counts, held = Counter(), Counter(), Counter()
        for order in stored.orders:
            if order.status == "open":
                left = order.quantity - order.filled
                assert left > 0
                counts[order.user_id, order.market] += 1
                if order.action == "buy":
                    locks[order.user_id] += order.price * left
                else:
                    locks[order.user_id, order.market, order.side] += left
        assert counts == self.open_order_counts

        for row in stored.positions:
            assert row.yes_locked == locks.pop((row.user_id, row.market, "yes"), 0)
            assert row.no_locked == locks.pop((row.user_id, row.market, "no"), 0)
            assert min(row.yes - row.yes_locked, row.no - row.no_locked) == 0
            assert min(row.yes_cost, row.no_cost) >= 0
            held[row.market, "yes"] += row.yes
            held[row.market, "no"] += row.no
        for row in stored.balances:
            assert row.available >= 0
            assert row.locked == locks.pop(row.user_id, 0)
            assert row.available + row.locked == self.statements[row.user_id]
        assert not locks
        for row in stored.stats:
            assert held[row.market, "yes"] == held[row.market, "no"] == row.open_interest
            assert None in (row.best_bid, row.best_ask) or row.best_bid < row.best_ask

        cash = sum(row.available + row.locked for row in stored.balances)
        backing = sum(held[market, "yes"] * payout for market, payout in payouts.items())
        net_deposits = stored.totals.deposited - stored.totals.withdrawn
        assert cash + backing == net_deposits == self.model.net_deposits

    def _check_answers_to_questions(self):
        questions = [
            GetFees(),
            *map(GetAccount, USERS),
            *map(GetOpenOrders, USERS),
            *map(GetDepth, self.model.markets),
            *map(GetMarket, self.model.markets),
        ]
        answers = self.venue.send_all(*questions)
        assert (self.venue.changes, self.venue.feed) == (None, [])
        latest = self.subscriber.latest
        for question, answer in zip(questions, answers, strict=True):
            self._compare(question, answer)
            if isinstance(question, GetDepth):
                assert answer["seq"] == latest.get(f"depth@{question.market}", {"seq": 0})["seq"]
                self._check_depth(question, answer)
            elif isinstance(question, GetMarket):
                told = latest[f"status@{question.market}"] | latest[f"ticker@{question.market}"]
                assert all(answer[name] == told[name] for name in told.keys() - {"e", "s", "seq"})


MUST_REACH = [
    *(command.name() for command in COMMANDS if command.writes and command is not RunTimers),
    "PREVIEW_SETTLEMENT", "duplicate CREATE_ORDER", "duplicate ON_RAMP", "duplicate OFF_RAMP",
    "buy meets buy", "buy meets sell", "sell meets buy", "sell meets sell",
    "amendment that trades", "fee", "withdrawal of fees", "redemption", "payout",
    "restart with resting orders",
    "expired", "rejected", "unfilled", "self_trade", "cost_limit", "market_closed",
    "INVALID", "NOT_FOUND", "INSUFFICIENT_FUNDS", "INSUFFICIENT_POSITION", "MARKET_NOT_OPEN",
    "MARKET_NOT_CLOSED", "ALREADY_SETTLED", "ORDER_NOT_OPEN", "WOULD_CROSS", "DEADLINE_PASSED",
    "ID_REUSED", "ALREADY_EXISTS", "LIMIT_REACHED", "FORBIDDEN", "suspended",
]  # fmt: skip


def test_the_engine_does_what_the_model_does_whatever_is_sent():
    reached = Counter()
    run_state_machine_as_test(
        lambda: Session(reached),
        settings=settings(
            max_examples=120,
            stateful_step_count=60,
            derandomize=True,
            database=None,
            deadline=None,
            phases=(Phase.generate, Phase.shrink),
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        ),
    )
    # A session in which everything is refused would pass too.
    assert [name for name in MUST_REACH if not reached[name]] == []
