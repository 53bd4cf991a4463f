"""What must always hold of the stored rows. The model plays no part, so these check it too."""

from collections import Counter, defaultdict
from operator import attrgetter

from engine.records import FEE_ACCOUNT
from persistence.operations.audit import stored as audit
from persistence.operations.audit.recount import Recount
from persistence.operations.audit.report import Report

MAY_OVERDRAW = ("refund", "correction", "house_return")


def questions_in(stored):
    """The market rows of each event and lone market, by the account that its house would have."""
    questions = defaultdict(list)
    for row in sorted(stored.markets, key=attrgetter("number")):
        name = f"event {row.event}" if row.event else f"market {row.id}"
        questions[f"(house of {name})"].append(row)
    return questions


def pay_by_outcome(markets, positions):
    """What these positions would be paid if each outcome won, with a lone market's NO last."""
    winners = [row.id for row in markets] + ([] if markets[0].event else [None])
    return [
        markets[0].payout * sum(row.yes if row.market == winner else row.no for row in positions)
        for winner in winners
    ]


class Statements:
    """Everyone's cash, added up from the trades and movements alone."""

    def __init__(self):
        self.cash = Counter()
        self.flows = defaultdict(Counter)  # By market or event, and then account. Fees aside.
        self._available = Counter()
        self._ids = set()

    def follow(self, changes):
        for posting in (*changes.trades, *changes.movements):
            assert posting.id not in self._ids
            self._ids.add(posting.id)
        for row in changes.movements:
            self.cash[row.user_id] += row.amount
            if row.kind not in ("deposit", "withdrawal", "house_return"):
                self.flows[row.market or row.event][row.user_id] += row.amount
        for row in changes.trades:
            for user, action, price in (
                (row.maker_user_id, row.maker_action, row.maker_price),
                (row.taker_user_id, row.taker_action, row.taker_price),
            ):
                amount = row.quantity * (price if action == "sell" else -price)
                self.cash[user] += amount
                self.flows[row.market][user] += amount
            self.cash[row.taker_user_id] -= row.fee
            self.cash[FEE_ACCOUNT] += row.fee

        charged = {m.user_id for m in changes.movements if m.kind in MAY_OVERDRAW and m.amount < 0}
        for row in changes.balances:
            if row.user_id not in charged:
                assert row.available >= min(self._available[row.user_id], 0), "overdrawn"
            assert row.available >= 0 or not row.locked, "a debtor's buys are still open"
            self._available[row.user_id] = row.available

    def flows_in(self, markets):
        flows = Counter()
        for name in (markets[0].event, *(row.id for row in markets)):
            flows.update(self.flows[name])
        return flows


def check(stored, statements):
    _check_locks(stored)
    cash = Counter({row.user_id: row.available + row.locked for row in stored.balances})
    assert cash == statements.cash
    for row in stored.stats:
        assert None in (row.best_bid, row.best_ask) or row.best_bid < row.best_ask, "crossed"

    by_market = defaultdict(list)
    for row in stored.positions:
        by_market[row.market].append(row)
    backing = 0
    for house, markets in questions_in(stored).items():
        positions = [row for market in markets for row in by_market[market.id]]
        flows = statements.flows_in(markets)
        held = -flows.total()
        assert set(pay_by_outcome(markets, positions)) == {held}, "it owes what it does not hold"
        backing += held
        its_own = pay_by_outcome(markets, [row for row in positions if row.user_id == house])
        assert cash[house] + min(its_own) >= cash[house] >= 0, "the house is short"
        if markets[0].status == "settled":
            assert (held, cash[house]) == (0, 0)
            assert flows[house] >= -markets[0].subsidy, "the house lost more than it was given"
            if markets[0].yes_value is None:
                assert not any(flows.values()), "a refund left someone up or down"
                assert not any(row.realized_pnl for row in positions)
    assert cash.total() + backing == stored.totals.deposited - stored.totals.withdrawn


def _check_locks(stored):
    locks = Counter()
    for order in stored.orders:
        if order.status == "open":
            left = order.quantity - order.filled
            assert left > 0
            if order.action == "buy":
                locks[order.user_id] += order.price * left
            else:
                locks[order.user_id, order.market, order.side] += left
    for row in stored.positions:
        assert row.yes_locked == locks.pop((row.user_id, row.market, "yes"), 0)
        assert row.no_locked == locks.pop((row.user_id, row.market, "no"), 0)
        assert min(row.yes - row.yes_locked, row.no - row.no_locked) == 0
    for row in stored.balances:
        assert row.locked == locks.pop(row.user_id, 0)
    assert not locks


def audit_faults(stored):
    """What the audit would find in these rows, but for the one check that it leaves to SQL."""
    recount, report = Recount({row.id: row for row in stored.markets}), Report()
    recount.add_postings(sorted((*stored.trades, *stored.movements), key=attrgetter("id")))
    recount.add_open_orders(row for row in stored.orders if row.status == "open")
    audit._check_balances(report, stored, recount)
    audit._check_positions(report, stored.positions, recount)
    audit._check_markets(report, stored, recount)
    audit._check_houses(report, recount)
    return recount.faults + report.faults
