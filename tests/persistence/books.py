"""A small exchange in which every kind of cash has moved."""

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
