"""A small exchange in which every kind of cash has moved."""

from tests.app.steps import take
from tests.harness import ok, unique


def trade_a_little(exchange):
    """Returns the open market and two users, who each have a position and an open order."""
    market, ended = exchange.market(feeRate=0.07), exchange.market()
    a, b = exchange.user(), exchange.user()
    for where in (market, ended):
        ok(a.order(where, "yes", 6, 10))
        ok(b.order(where, "no", 4, 10))
    ok(b.order(market, "yes", 5, 3))
    ok(a.order(market, "no", 5, 3))
    ok(a.order(market, "yes", 9, 2, action="sell", clientOrderId="offer"))
    ok(b.order(market, "yes", 1, 5))
    ok(exchange.operator.post(f"/v1/markets/{ended}/close"))
    ok(exchange.operator.post(f"/v1/markets/{ended}/settle", {"outcome": "yes"}))
    withdrawal = {"userId": a.id, "amount": 7, "txnId": unique("txn")}
    ok(exchange.operator.post("/v1/withdrawals", withdrawal))
    return market, a, b


def run_an_event(exchange):
    """Returns an open event with a house, and a user who has converted and redeemed in it.

    They have also been paid, corrected and refunded in two questions that have ended.
    """
    user = exchange.user()
    event, markets = exchange.event(3, subsidy=500, tags=["sport"])
    corrected, refunded = exchange.event(2, subsidy=100), exchange.market(subsidy=100)
    for market, quantity in zip(markets, (9, 7, 2), strict=True):
        take(user, market, "no", quantity)
    conversion = {"markets": markets[:2], "quantity": 3, "clientOrderId": "swap"}
    ok(user.post(f"/v1/events/{event}/convert", conversion))
    ok(exchange.operator.post(f"/v1/events/{event}/subsidy", {"amount": 50, "txnId": event}))
    ok(exchange.operator.patch(f"/v1/events/{event}", {"title": "Which, then?"}))
    ok(user.post(f"/v1/events/{event}/comments", {"text": "A close one"}))
    ok(user.post("/v1/proposals", {"title": "And next year?"}))
    for market in (corrected[1][0], refunded):
        take(user, market, "yes", 4)
    exchange.settle(corrected[0], "events", winner=corrected[1][0])
    ok(exchange.correct(corrected[0], "events", winner=corrected[1][1]))
    exchange.settle(refunded, outcome="refund")
    return event, user
