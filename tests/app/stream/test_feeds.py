from unittest.mock import ANY

from tests.app.stream.sockets import socket_to
from tests.harness import ok


def test_a_rebuilt_book_is_never_crossed_and_ends_equal_to_the_depth(exchange):
    market, a, b = exchange.market(), exchange.user(), exchange.user()
    ok(a.order(market, "yes", 2, 7))
    with socket_to(exchange) as socket:
        socket.subscribe(f"depth@{market}")
        opening = socket.data(f"depth@{market}")
        book = {"e": "depth", "b": [["2.0", "7"]], "a": [], "seq": 1, "T": ANY}
        assert opening == book | {"snapshot": True}
        ok(a.order(market, "no", 4.7, 5))
        ok(b.order(market, "yes", 5.3, 10))
        socket.follow_to(ok(a.get(f"/v1/markets/{market}/depth")))
        assert socket.bids == {"5.3": "5", "2.0": "7"}


def test_trades_the_ticker_and_the_status_arrive(exchange):
    market, a, b = exchange.market(), exchange.user(), exchange.user()
    trade, ticker, status = (f"{kind}@{market}" for kind in ("trade", "ticker", "status"))
    ok(a.order(market, "yes", 5.5, 12))
    with socket_to(exchange) as socket:
        socket.subscribe(trade, status, ticker)
        assert socket.data(status)["status"] == "open"
        assert socket.data(ticker)["bestBid"] == 5.5
        trade_id = ok(b.order(market, "no", 4.5, 10))["fills"][0]["tradeId"]
        expected = {"e": "trade", "t": trade_id, "p": 5.5, "q": "10", "m": True, "s": market}
        assert socket.data(trade).items() >= expected.items()
        assert socket.data(ticker).items() >= {"lastPrice": 5.5, "volume": 10}.items()

        last_ticker = socket.seqs[ticker]
        assert socket.ask(method="unsubscribe", streams=[ticker])[0] == "UNSUBSCRIBED"
        ok(exchange.operator.post(f"/v1/markets/{market}/close"))
        assert socket.data(status)["status"] == "closed"
        beat = socket.data("heartbeat")["seq"]
        assert (beat, socket.seqs[ticker]) == ({trade: 1, status: 2}, last_ticker)


def test_the_user_stream_shows_ones_own_orders_fills_balance_and_settlements(exchange):
    market, a, b = exchange.market(), exchange.user(), exchange.user()
    order_id = ok(a.order(market, "yes", 6, 10))["orderId"]
    with socket_to(exchange, a) as socket:
        socket.subscribe("user")
        opening = socket.data("user")
        assert opening["account"] == ok(a.get("/v1/account"))
        assert opening["orders"] == ok(a.get("/v1/orders/open"))

        ok(b.order(market, "no", 1, 1))
        ok(b.order(market, "no", 4, 4))
        update = socket.data("user")
        assert update["balance"] == {"available": "940.0000", "locked": "36.0000"}
        assert [(order["orderId"], order["filled"]) for order in update["orders"]] == [
            (order_id, 4)
        ]
        assert update["fills"] == a.items("/v1/fills")
        assert [position["yes"] for position in update["positions"]] == [4]

        ok(exchange.operator.post(f"/v1/markets/{market}/close"))
        assert socket.data("user")["orders"][0]["reason"] == "market_closed"
        ok(exchange.operator.post(f"/v1/markets/{market}/settle", {"outcome": "yes"}))
        paid = {"market": market, "outcome": "yes", "yesValue": 10, "amount": "40.0000"}
        assert socket.data("user")["settlements"] == [paid | {"refunded": False}]


def test_a_late_subscriber_gets_a_snapshot_and_an_earlier_one_does_not(exchange):
    market, user = exchange.market(), exchange.user()
    stream = f"depth@{market}"
    with socket_to(exchange) as early, socket_to(exchange) as late:
        early.subscribe(stream)
        assert early.data(stream)["snapshot"]
        late.subscribe(stream)
        assert late.data(stream)["snapshot"]
        ok(user.order(market, "yes", 1, 1))
        assert (
            early.data(stream)
            == late.data(stream)
            == {"e": "depth", "b": [["1.0", "1"]], "a": [], "seq": 1, "T": ANY}
        )


def test_the_markets_stream_has_each_creation_and_change_of_status(exchange):
    with socket_to(exchange) as socket:
        socket.subscribe("markets")
        market = exchange.market(title="Snow?")
        ok(exchange.operator.patch(f"/v1/markets/{market}", {"title": "Sleet?"}))
        exchange.settle(market, outcome="yes")
        told = [
            socket.until(lambda message: message.get("data", {}).get("s") == market)["data"]
            for _ in range(3)
        ]
    assert [(each["status"], each["created"], each["title"]) for each in told] == [
        ("open", True, "Snow?"),
        ("closed", False, "Sleet?"),
        ("settled", False, "Sleet?"),
    ]
