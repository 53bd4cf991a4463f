"""Orders and fills in the past: never stale, and paged without gaps or repeats."""

import time
from concurrent.futures import ThreadPoolExecutor

from oddsmith.local.scratch import wait_for
from tests.app.steps import buy, column, has, initiate, rest, trade
from tests.harness import ok, refusal


def test_an_order_shows_with_its_fills_as_soon_as_it_is_acknowledged(each_exchange):
    market, alice, bob = each_exchange.market(), each_exchange.user(), each_exchange.user()
    rest(bob, market, "no", 6, 1)
    path = f"/v1/orders/{rest(alice, market, 'yes', 5, 10, clientOrderId='a')}"
    has(ok(alice.get(path)), status="open", filled=1, reason=None, clientOrderId="a")
    ok(bob.order(market, "no", 5, 2))
    ok(alice.delete(path))
    order = ok(alice.get(path))
    has(order, status="cancelled", reason="requested", filled=3, quantity=10, lockedCash="0.0000")
    assert column(order["fills"], "role", "price", "qty") == [("taker", 4, 1), ("maker", 5, 2)]
    assert ok(each_exchange.operator.get(path)) == order


def test_another_users_order_looks_like_one_that_does_not_exist(exchange, market, alice, bob):
    order, own = rest(alice, market, "yes", 5, 1), rest(bob, market, "yes", 5, 1)
    replies = [bob.get(f"/v1/orders/{name}") for name in (order, f"0{own}", 2**62, 2**64, "x")]
    replies.append(exchange.operator.get(f"/v1/orders/{order}", userId=bob.id))
    assert {refusal(reply) for reply in replies} == {(404, "NOT_FOUND")}
    assert len({reply.text for reply in replies}) == 1


def test_orders_are_filtered_by_market_status_and_client_id(each_exchange):
    here, there, user = each_exchange.market(), each_exchange.market(), each_exchange.user()
    first, second, third = (
        rest(user, market, "yes", 1, 1, clientOrderId=name)
        for market, name in ((here, "a"), (there, "A"), (here, "a b&c"))
    )
    ok(user.delete(f"/v1/orders/{first}"))

    def found(**filters):
        return column(user.items("/v1/orders", limit=1, **filters), "orderId")

    assert found() == [third, second, first]
    assert found(market=here) == [third, first]
    assert found(status="OPEN") == [third, second]
    assert found(market=here, status="cancelled") == found(clientOrderId="a") == [first]
    assert found(clientOrderId="a b&c") == [third]


def test_new_orders_do_not_shift_the_pages_that_follow(market, alice):
    placed = ok(alice.post("/v1/batch", [buy(market, "yes", 1, 1)] * 200))
    first = ok(alice.get("/v1/orders"))
    rest(alice, market, "yes", 1, 1)
    second = ok(alice.get("/v1/orders", cursor=first["next"]))
    assert second["next"] is None
    listed = column(first["items"] + second["items"], "orderId")
    assert listed == [reply["payload"]["orderId"] for reply in reversed(placed)]


def test_a_fill_is_shown_from_its_owners_side(market, alice, bob):
    placed = trade(market, alice, bob, 6.3, 2)
    (made,), (taken,) = alice.items("/v1/fills"), bob.items("/v1/fills")
    shared = {"tradeId": placed["fills"][0]["tradeId"], "market": market, "action": "buy", "qty": 2}
    has(made, **shared, side="yes", price=6.3, role="maker", fee="0.0000")
    has(taken, **shared, side="no", price=3.7, role="taker", orderId=placed["orderId"])
    assert abs(taken["timestamp"] / 1000 - time.time()) < 600


def test_what_follows_from_an_initiated_order_is_in_every_history(exchange, market, alice, bob):
    rest(bob, market, "no", 5, 10)
    for count in range(1, 4):
        for offset, path in enumerate((f"/v1/markets/{market}/trades", "/v1/fills")):
            ok(initiate(alice, market, "yes", 5, 1))
            assert len(alice.items(path)) == 2 * count - 1 + offset


def test_fills_are_whole_while_the_database_is_behind_and_catches_up(new_exchange, database):
    exchange = new_exchange(database)
    redis, market, other = exchange.store.redis, exchange.market(), exchange.market()
    taker, makers = exchange.user(), [exchange.user() for _ in range(5)]
    saved = trade(other, taker, makers[0], 5, 1)["fills"][0]["tradeId"]
    exchange.wait_until_saved()
    exchange.stop("persistence")

    for maker in makers:
        rest(maker, market, "no", 5, 1)
    swept = column(ok(taker.order(market, "yes", 5, 5))["fills"], "tradeId")[::-1]
    lists = [f"filler:{taker.id}", *(f"filled:{maker.id}" for maker in makers)]
    assert redis.exists(*lists) == 6

    def fills(**filters):
        return column(taker.items("/v1/fills", limit=2, **filters), "tradeId")

    def fills_are_whole():
        assert fills() == [*swept, saved]
        assert fills(market=market) == fills(after=saved) == swept
        assert (fills(market=other), fills(after=swept[2])) == ([saved], swept[:2])
        return True

    fills_are_whole()
    assert (taker.cash(), exchange.depth(market)) == ((970, 0), ([], []))
    assert ok(taker.get("/v1/orders/open")) == []
    stale = ["/v1/orders", "/v1/orders/1", "/v1/statement", "/v1/positions", "/v1/markets"]
    stale += [f"/v1/markets/{market}/trades", f"/v1/markets/{market}/candles"]
    with ThreadPoolExecutor(len(stale)) as pool:
        for reply in pool.map(taker.get, stale):
            assert refusal(reply) == (503, "UNAVAILABLE")
            assert int(reply.headers["Retry-After"]) > 0

    first_page = ok(taker.get("/v1/fills", limit=2))
    exchange.start("persistence")
    wait_for(lambda: fills_are_whole() and not redis.exists(*lists), "the lists to empty")
    fills_are_whole()
    second_page = ok(taker.get("/v1/fills", limit=2, cursor=first_page["next"]))
    assert column(first_page["items"] + second_page["items"], "tradeId") == swept[:4]
    exchange.wait_until_saved()
    assert column(taker.items(f"/v1/markets/{market}/trades"), "id") == swept
