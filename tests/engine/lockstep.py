"""The engine and the model side by side: each message goes to both, and all is compared."""

from collections import Counter

import msgspec
from msgspec.structs import replace

from engine.public import replies
from engine.records import FEE_ACCOUNT, HOUSE_ORDER_ID, Balance, ExchangePause
from engine.rules.markets import GetExchangeStatus
from engine.rules.order_groups import GetOrderGroups
from engine.rules.orders import AmendOrder
from engine.rules.queries import (
    GetAccount,
    GetDepth,
    GetEvent,
    GetFees,
    GetMarket,
    GetOpenOrders,
    GetQueuePlace,
)
from tests.engine import invariants
from tests.engine.model import Model, Refused
from tests.engine.risk_invariants import RiskWatch
from tests.engine.subscriber import Subscriber
from tests.engine.venue import Venue, as_json


def trimmed(actual, expected):
    """`actual` without the fields that `expected` says nothing about."""
    if actual == expected:
        return actual
    if type(expected) is dict and isinstance(actual, dict):
        return {name: trimmed(actual.get(name), value) for name, value in expected.items()}
    if isinstance(expected, list) and isinstance(actual, list) and len(actual) == len(expected):
        return list(map(trimmed, actual, expected))
    return actual


def live_rows(state):
    books, accounts = state.books.values(), state.accounts.values()
    return {
        "totals": replace(state.totals, time_ms=0),
        "markets": {book.market.id: book.market for book in books},
        "events": {question.event.id: question.event for question in state.events.values()},
        "stats": {book.market.id: book.stats for book in books},
        # Asking about a user makes an empty balance, which need not be stored.
        "balances": {
            row.user_id: row for a in accounts if (row := a.balance) != Balance(row.user_id)
        },
        "positions": {f"{p.user_id} {p.market}": p for a in accounts for p in a.positions.values()},
        "orders": {order.id: order for book in books for order in book.orders()},
        "groups": {
            f"{g.row.user_id} {name}": g.row for a in accounts for name, g in a.groups.items()
        },
        "pause": state.pause,
    }


def stored_rows(stored):
    return {
        "totals": replace(stored.totals, time_ms=0),
        "markets": {row.id: row for row in stored.markets},
        "events": {row.id: row for row in stored.events},
        "stats": {row.market: row for row in stored.stats},
        "balances": {row.user_id: row for row in stored.balances},
        "positions": {f"{p.user_id} {p.market}": p for p in stored.positions if not p.settled},
        "orders": {row.id: row for row in stored.orders if row.status == "open"},
        "groups": {f"{row.user_id} {row.name}": row for row in stored.groups if not row.deleted},
        "pause": next(iter(stored.pauses), ExchangePause()),
    }


def snapshot(state):
    """Without the figures that the engine brings up to date only when they are to be shown."""
    rows = live_rows(state)
    stale = {"best_bid": None, "best_ask": None, "house_chance": None}
    rows["stats"] = [replace(row, **stale) for row in rows["stats"].values()]
    return msgspec.msgpack.encode(rows)


def party(order):
    return order.terms.user_id, int(order.id or HOUSE_ORDER_ID)


class Lockstep:
    def __init__(self, reached=None, max_open_orders=6):
        self.venue = Venue(max_open_orders=max_open_orders)
        self.model = Model(max_open_orders)
        self.model.advance(self.venue.now_ms)
        self.reached = self.model.seen = Counter() if reached is None else reached
        self.log = []  # What was sent, to be shown on a failure.
        self._subscriber = Subscriber()
        self._statements = invariants.Statements()
        self._open_order_counts = Counter()
        self._users = set()
        self._risk = RiskWatch()
        self._forgotten = set()  # The orders that had ended before the last restart.
        self._memos = {}

    def send(self, *message, operator=None, from_inbox=False):
        venue, model = self.venue, self.model
        nothing_is_due, earlier = venue.now_ms == model.now_ms, len(model.trades)
        self.log.append(f"at {venue.now_ms}:")
        venue.begin(message)
        model.advance(venue.now_ms)
        answers = [self._apply(command, operator, from_inbox) for command in message]
        result = venue.commit()
        did_nothing = all("code" in answer or "duplicate" in answer for answer in answers)
        if nothing_is_due and did_nothing and not from_inbox:
            assert (result.changes, result.feed, result.receipts) == (None, [], {})

        for key, count in result.open_order_counts.items():
            self._open_order_counts[key] = count
        self._follow_feed(message, answers, model.trades[earlier:])
        users, markets = set(), {getattr(command, "market", None) for command in message}
        if changes := venue.changes:
            self._follow_rows(changes)
            self._statements.follow(changes)
            invariants.check(venue.stored, self._statements)
            users = {row.user_id for row in changes.balances}
            markets |= {row.market for row in changes.stats}
        self._users |= users
        self._check_stored_rows()
        self._ask(users, [each for each in model.questions if markets & set(each.names)])
        return answers

    def restart(self):
        self.log.append("restart")
        self.venue.restart()
        self._forgotten = {row.id for row in self.venue.stored.orders if row.status != "open"}
        self.reached["restart during the exchange's pause"] += bool(self.model.paused_ms)
        self.reached["restart with a tripped group"] += any(
            g.tripped_ms for g in self.model.groups.values()
        )
        self.reached["restart with resting orders"] += bool(self.model.resting)

    def check_everything(self):
        """Each message is followed by questions about only what it named or changed."""
        self.send()
        self._ask(self._users, self.model.questions)
        self._check_queues()
        assert invariants.audit_faults(self.venue.stored) == []

    def _check_queues(self):
        if places := [GetQueuePlace(order_id=order.id) for order in self.model.resting[:20]]:
            self.send(*places)

    def _apply(self, command, operator, from_inbox):
        exchange = self.venue.exchange
        self.log.append(f"    {command}")
        order_id = str(exchange.state.totals.last_order_id + 1)
        assert order_id not in self.model.history
        codes, expected = self._expect(command, order_id)
        is_idle = None not in codes or (isinstance(expected, dict) and expected.get("duplicate"))
        before = is_idle and snapshot(exchange.state)
        self._try_without_holders(command)
        self._risk.before(command, exchange.state)
        reply = self.venue.apply(command, operator)
        if reply.type == "ERROR" and (order := self.venue.fetch_order(command, reply)):
            assert order.id in self._forgotten, order
            self.reached["ended order fetched"] += 1
            reply = self.venue.apply(command, operator)
        answer = as_json(reply.payload)
        self._compare(command, answer, codes, expected)
        assert not is_idle or snapshot(exchange.state) == before

        if reply.type == "ERROR":
            self.reached[answer["code"]] += 1
            if from_inbox:
                exchange.reject(command, reply.payload)
                self.model.reject(command, order_id, f"{answer['code']}: {answer['message']}")
            return answer
        self.reached[("duplicate " if is_idle else "") + command.name()] += 1
        if command.writes and not is_idle:
            self._risk.after(command, answer, exchange.state)
            if hasattr(command, "memo"):
                self._memos[command.txn_id] = command.memo
        if "token" in answer:
            self.model.keep_token(command, answer["token"])
        if isinstance(command, AmendOrder) and answer["fills"]:
            self.reached["amendment that trades"] += 1
        return answer

    def _try_without_holders(self, command):
        """As when the database does not answer in time."""
        exchange = self.venue.exchange
        if exchange.lacks_holders(command):
            before = snapshot(exchange.state)
            code = as_json(exchange.apply(command).payload).get("code")
            self.reached["UNAVAILABLE"] += code == "UNAVAILABLE"
            assert snapshot(exchange.state) == before

    def _expect(self, command, order_id=None):
        try:
            return [None], self.model.answer(command, order_id)
        except Refused as refused:
            return refused.codes, {"order": refused.order}

    def _compare(self, command, answer, codes, expected):
        code = answer.get("code") if isinstance(answer, dict) else None
        assert code in codes, (command, answer, codes)
        assert trimmed(answer, expected) == expected, command

    def _follow_feed(self, message, answers, trades):
        feed, rows = self.venue.feed, self.venue.changes.trades if self.venue.changes else []
        for stream, data in feed:
            self._subscriber.read(stream, data)
        recorded = as_json(self.venue.changes.depth_messages) if self.venue.changes else []
        self._subscriber.check_record(recorded, feed, self.venue.now_ms)
        self.reached["whole book with orders"] += any(row[5] and any(row[5]) for row in recorded)
        unsettled = (q for q in self.model.questions if q.phase != "settled")
        assert {name for q in unsettled for name in q.names} <= self._subscriber.recorded
        for command, answer in zip(message, answers, strict=True):
            if isinstance(command, GetDepth) and "code" not in answer:
                self._check_depth(command, answer)

        published = [data for _, data in feed if data["e"] == "trade"]
        for data, row, trade in zip(published, rows, trades, strict=True):
            assert (row.market, row.price, row.quantity, row.fee) == (*trade[:3], trade.fee)
            assert (row.maker_user_id, row.maker_order_id) == party(trade.maker)
            assert (row.taker_user_id, row.taker_order_id) == party(trade.taker)
            assert (data["t"], data["q"]) == (str(row.id), str(row.quantity))
            assert (data["p"], data["m"]) == (trade.yes_price / 10_000, trade.maker.is_bid)
            self._note_trade(row, self.model.markets[row.market].question)
        quantities = {str(row.id): row.quantity for row in rows}
        for answer in answers:
            if "fills" in answer and "duplicate" not in answer:
                assert all(quantities[fill["tradeId"]] == fill["qty"] for fill in answer["fills"])

    def _note_trade(self, row, question):
        self.reached[f"{row.taker_action} meets {row.maker_action}"] += 1
        self.reached["fee"] += row.fee > 0
        self.reached["house takes"] += row.taker_order_id == HOUSE_ORDER_ID
        if row.maker_order_id == HOUSE_ORDER_ID:
            self.reached["house makes"] += 1
            self.reached["house makes on a fine tick"] += question.payout > 201 * question.tick

    def _check_depth(self, command, answer):
        bids, asks = self._subscriber.book(command.market, answer["seq"])
        assert (answer["bids"], answer["asks"]) == (bids[: command.levels], asks[: command.levels])

    def _follow_rows(self, changes):
        for row in changes.movements:
            self.reached[row.kind] += 1
            assert row.memo == self._memos.get(row.txn_id)
            self.reached["memo"] += row.memo is not None
            self.reached[f"set of {row.side}"] += row.side is not None
            self.reached["house converts"] += row.kind == "conversion" and "house" in row.user_id
            if row.user_id == FEE_ACCOUNT:
                self.reached[f"{row.kind} of fees"] += 1
            if row.available_after < 0 and row.amount < 0:
                self.reached[f"debt from a {row.kind}"] += 1
        # A user's private stream is numbered by the balance, so it must come with their rows.
        owners = {row.user_id for row in (*changes.orders, *changes.positions, *changes.groups)}
        assert owners <= {row.user_id for row in changes.balances}
        for order in changes.orders:
            self.reached[order.reason if order.status == "cancelled" else order.status] += 1
        self.reached["revision kept"] += len(changes.revisions)
        # Those of a settled question are in no reply, and a correction must rewrite them all.
        settled = {row.id for row in changes.markets if row.status == "settled"}
        stored = (row for row in self.venue.stored.positions if row.market in settled)
        for row in (*changes.positions, *stored):
            expected = self.model.show_position(row.user_id, self.model.markets[row.market])
            assert as_json(replies.position(row)) == expected, row.user_id

    def _check_stored_rows(self):
        stored, model = self.venue.stored, self.model
        assert stored_rows(stored) == live_rows(self.venue.exchange.state)
        assert stored.totals.deposited - stored.totals.withdrawn == model.net_deposits
        assert model.cash == Counter({b.user_id: b.available + b.locked for b in stored.balances})
        assert {
            str(o.id): (o.status, o.reason, o.price, o.quantity, o.filled) for o in stored.orders
        } == {
            o.id: (o.status, o.reason, o.price, o.quantity, o.filled)
            for o in model.history.values()
        }
        assert self._open_order_counts == Counter(
            (order.terms.user_id, order.terms.market) for order in model.resting
        )
        assert {row.id: (row.opens_ms, row.closes_ms, row.pay_ms) for row in stored.markets} == {
            name: (q.opens_ms, q.closes_ms, q.pay_ms) for q in model.questions for name in q.names
        }
        assert model.revisions == [
            (row.market, row.event, row.revision, row.title, row.description, row.closes_ms)
            for row in stored.revisions
        ]

    def _ask(self, users, questions):
        markets = [name for question in questions for name in question.names]
        queries = [
            GetFees(),
            GetExchangeStatus(),
            *map(GetAccount, sorted(users)),
            *map(GetOpenOrders, sorted(users)),
            *map(GetOrderGroups, sorted(users)),
            *map(GetDepth, markets),
            *(GetEvent(q.event) if q.event else GetMarket(q.names[0]) for q in questions),
        ]
        answers = self.venue.send_all(*queries)
        assert (self.venue.changes, self.venue.feed) == (None, [])
        latest = self._subscriber.latest
        for query, answer in zip(queries, answers, strict=True):
            expected = getattr(self.model, query.name().lower())(query)
            self._compare(query, answer, [None], expected)
            if isinstance(query, GetDepth):
                assert answer["seq"] == latest.get(f"depth@{query.market}", {"seq": 0})["seq"]
                self._check_depth(query, answer)
            elif isinstance(query, GetMarket | GetEvent):
                for market in answer.get("markets", [answer]):
                    name = market["market"]
                    told = latest[f"status@{name}"] | latest[f"ticker@{name}"]
                    assert all(market[key] == told[key] for key in told.keys() - {"e", "s", "seq"})
