from engine.exchange import Exchange
from engine.rules.creation import CreateMarket
from engine.rules.orders import CreateOrder
from engine.rules.transfers import OnRamp


def test_trades_are_published_in_their_order_across_markets():
    exchange = Exchange()
    for name in ("a", "b"):
        exchange.apply(CreateMarket(name, name))
        exchange.apply(OnRamp(name, 10**9, name))
    for market in ("a", "b", "a"):
        exchange.apply(CreateOrder("a", market, "yes", 1, 50_000))
        exchange.apply(CreateOrder("b", market, "no", 1, 50_000))
    trades = [(name, data.seq) for name, data in exchange.finish().feed if "trade@" in name]
    assert trades == [("trade@a", 1), ("trade@b", 1), ("trade@a", 2)]
