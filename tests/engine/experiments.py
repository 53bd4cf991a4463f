"""Promises that compare two futures. Each is tried on copies of a venue, in whatever state it is.

A copy starts as a recovery does. These read the model only to find out what there is to try.
"""

from collections import Counter
from copy import copy
from decimal import Decimal
from itertools import pairwise

from msgspec.structs import replace

from engine.records import FEE_ACCOUNT
from engine.rules.conversion import Convert
from engine.rules.editing import EditEvent, EditMarket
from engine.rules.markets import CloseEvent, CloseMarket
from engine.rules.order_groups import CreateOrderGroup
from engine.rules.orders import CancelAll, CancelOrder, CreateOrder
from engine.rules.queries import GetDepth
from engine.rules.settlement import CorrectEvent, CorrectMarket, SettleEvent, SettleMarket
from engine.rules.transfers import OnRamp
from tests.engine import invariants
from tests.engine.model import SIDES
from tests.engine.venue import money

STRANGER = "stranger"


def fork(venue):
    other = copy(venue)
    other.receipts = dict(venue.receipts)
    other.restart()
    return other


def must(venue, *message):
    answers = venue.send_all(*message)
    assert not [answer for answer in answers if "code" in answer]
    return answers


def with_a_stranger(run, question, keeps_orders=False):
    venue = fork(run.venue)
    orders = [order for order in run.model.resting if order.terms.market in question.names]
    cancels = [] if keeps_orders else [CancelOrder(order_id=order.id) for order in orders]
    edit = EditEvent if question.event else EditMarket
    no_limit = edit(question.event or question.names[0], max_exposure=None)
    must(venue, OnRamp(STRANGER, 100_000 * question.payout, STRANGER), no_limit, *cancels)
    return venue


def at_market(market, side, quantity, action="buy"):
    return CreateOrder(STRANGER, market, side, quantity, action=action, type="market")


def go_round_the_house(run, question, dice):
    """Whatever one trader does with it alone, some outcome leaves them no better off."""
    venue = with_a_stranger(run, question)
    markets = invariants.questions_in(venue.stored)[question.house_account]

    def held():
        return [row for row in venue.stored.positions if row.user_id == STRANGER]

    def act(command):
        venue.send(command)
        cash = money(sum(venue.cash(STRANGER))) + sum(row.fees_paid for row in held())
        assert cash + min(invariants.pay_by_outcome(markets, held())) <= 100_000 * question.payout
        if dice.random() < 0.15:
            venue.restart()

    for _ in range(dice.randint(1, 6)):
        quantity = dice.choice((1, 1, 2, 7, 40, 5000))
        order = at_market(dice.choice(question.names), dice.choice(SIDES), quantity)
        if dice.random() < 0.3:  # What rests, the house may take later.
            price = dice.randrange(question.tick, question.payout, question.tick)
            order = replace(order, type="limit", price=price)
        act(order)
    act(CancelAll(STRANGER))
    if question.event and (with_no := [row for row in held() if row.no]):
        names, quantity = [row.market for row in with_no], min(row.no for row in with_no)
        act(Convert(STRANGER, question.event, names, quantity))
    for row in held():
        if row.yes or row.no:
            act(at_market(row.market, "yes" if row.yes else "no", row.yes + row.no, "sell"))
    run.reached["round trip"] += not any(row.yes or row.no for row in held())


def split_an_order(run, question, dice):
    # In an event the house may meet other outcomes' orders between the parts, and move its curve.
    whole = with_a_stranger(run, question, keeps_orders=not question.event)
    # A group's last fill is made whole, so with a limit the size of the parts would matter.
    must(whole, *(CreateOrderGroup(user, name) for user, name in run.model.groups))
    split = fork(whole)
    market, side = dice.choice(question.names), dice.choice(SIDES)
    quantity = dice.choice((4, 9, 30, 200, 5000))
    cuts = [0, *sorted(dice.sample(range(1, quantity), 3)), quantity]

    def cost(venue, parts):
        bought = Counter()
        for part in parts:
            for fill in must(venue, at_market(market, side, part))[0]["fills"]:
                bought[Decimal(str(fill["price"]))] += fill["qty"]
            if dice.random() < 0.25:
                venue.restart()
        books = must(venue, *map(GetDepth, question.names))
        return bought, [(book["bids"], book["asks"]) for book in books]

    at_once = cost(whole, [quantity])
    assert cost(split, [high - low for low, high in pairwise(cuts)]) == at_once
    run.reached["split order"] += bool(at_once[0])


def rule_on(question, result, is_correction):
    """The commands that make this the question's result."""
    if question.event:
        name, close, settle, correct = question.event, CloseEvent, SettleEvent, CorrectEvent
    else:
        name, close, settle, correct = question.names[0], CloseMarket, SettleMarket, CorrectMarket
    return [correct(name, **result)] if is_correction else [close(name), settle(name, **result)]


def settle_wrongly(run, question, dice, results):
    """The last of the results is the right one."""
    rightly, wrongly = fork(run.venue), fork(run.venue)
    must(rightly, *rule_on(question, results[-1], is_correction=False))
    for index, result in enumerate(results):
        must(wrongly, *rule_on(question, result, is_correction=index > 0))
        if dice.random() < 0.5:
            wrongly.restart()

    def ending(stored):
        # Locked cash is not compared alone: a wrong result may have cancelled a debtor's buys.
        cash = Counter({row.user_id: row.available + row.locked for row in stored.balances})
        markets = [row for row in stored.markets if row.id in question.names]
        return (
            cash,
            {(row.user_id, row.market): row for row in stored.positions},
            {row.id: replace(row, corrections="", seq=0, outcome=None) for row in markets},
            {row.market: row.house_chance for row in stored.stats},
        )

    assert ending(wrongly.stored) == ending(rightly.stored)
    assert invariants.audit_faults(wrongly.stored) == []
    run.reached["wrong result put right"] += any(m.trade_count for m in question.markets)


def refund_everything(run):
    """Then all that is left of anyone's trading is their fees, and subsidies go to the exchange."""
    venue = fork(run.venue)
    for question in run.model.questions:
        must(venue, *rule_on(question, {"outcome": "refund"}, question.phase == "settled"))
    expected = Counter()
    for row in venue.stored.movements:
        if row.kind in ("deposit", "withdrawal"):
            expected[FEE_ACCOUNT if row.user_id.startswith("(") else row.user_id] += row.amount
    for row in venue.stored.trades:
        expected[row.taker_user_id] -= row.fee
        expected[FEE_ACCOUNT] += row.fee
    assert Counter({row.user_id: row.available for row in venue.stored.balances}) == expected
    assert invariants.audit_faults(venue.stored) == []
