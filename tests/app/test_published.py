"""The market data that the matcher publishes on Redis Pub/Sub."""

import json
from unittest.mock import ANY

import pytest

from oddsmith.local.scratch import wait_for
from tests.app.steps import column, has, rest
from tests.harness import ok


@pytest.fixture
def published(exchange, market):
    """Gives the data of one kind that has been published since the test began."""
    redis, marker, heard = exchange.store.redis, f"marker@{market}", []
    channels = [marker, *(f"{kind}@{market}" for kind in ("depth", "trade", "ticker"))]

    def reached_marker():
        while found := subscription.get_message():
            if found["type"] != "message":
                continue
            if found["channel"].decode() == marker:
                return True
            heard.append(json.loads(found["data"]))
            assert heard[-1]["stream"] == found["channel"].decode()
        return False

    def of_kind(kind):
        redis.publish(marker, "")
        wait_for(reached_marker, "the marker")
        return [one["data"] for one in heard if one["stream"] == f"{kind}@{market}"]

    with redis.pubsub() as subscription:
        subscription.subscribe(*channels)
        wait_for(lambda: redis.pubsub_numsub(channels[-1])[0][1], "the subscription")
        yield of_kind


def test_depth_sizes_are_absolute_and_numbered_without_gaps(market, alice, published):
    rest(alice, market, "yes", 5.5, 60)
    rest(alice, market, "yes", 5.5, 40)
    ok(alice.delete(f"/v1/orders/{rest(alice, market, 'no', 4, 7)}"))
    assert published("depth") == [
        {"e": "depth", "b": [["5.5", "60"]], "a": [], "seq": 1, "T": ANY},
        {"e": "depth", "b": [["5.5", "100"]], "a": [], "seq": 2, "T": ANY},
        {"e": "depth", "b": [], "a": [["6.0", "7"]], "seq": 3, "T": ANY},
        {"e": "depth", "b": [], "a": [["6.0", "0"]], "seq": 4, "T": ANY},
    ]


def test_a_book_rebuilt_from_the_messages_is_never_crossed(market, alice, bob, published):
    rest(bob, market, "no", 4.7, 5)
    rest(alice, market, "yes", 5.3, 10)
    bids, asks = {}, {}
    for change in published("depth"):
        bids, asks = (
            {price: size for price, size in (levels | dict(new)).items() if size != "0"}
            for levels, new in ((bids, change["b"]), (asks, change["a"]))
        )
        assert max(map(float, bids), default=0) < min(map(float, asks), default=10)
    depth = ok(alice.get(f"/v1/markets/{market}/depth"))
    assert (bids, asks) == (dict(depth["bids"]), dict(depth["asks"])) == ({"5.3": "5"}, {})
    assert depth["seq"] == change["seq"]


def test_trades_are_in_yes_prices_and_say_whether_a_bid_rested(market, alice, bob, published):
    rest(alice, market, "yes", 5.5, 10)
    (hit,) = ok(bob.order(market, "no", 5, 10))["fills"]
    rest(bob, market, "no", 3, 2)
    (lifted,) = ok(alice.order(market, "yes", 8, 2))["fills"]
    assert column(published("trade"), "e", "t", "p", "q", "m", "s") == [
        ("trade", hit["tradeId"], 5.5, "10", True, market),
        ("trade", lifted["tradeId"], 7.0, "2", False, market),
    ]


def test_the_ticker_follows_best_prices_and_volume(market, alice, bob, published):
    rest(alice, market, "yes", 5.5, 10)
    rest(bob, market, "no", 3, 1)
    ok(bob.order(market, "no", 4.5, 4))
    ticker = published("ticker")[-1]
    has(ticker, e="ticker", s=market, bestBid=5.5, bestAsk=7, lastPrice=5.5, volume=4)


def test_a_refusal_publishes_nothing(market, alice, published):
    assert alice.order(market, "yes", 5, 1000).status_code == 409
    has(ok(alice.order(market, "yes", 5, 1, timeInForce="fok")), status="cancelled")
    assert published("depth") == published("trade") == published("ticker") == []
