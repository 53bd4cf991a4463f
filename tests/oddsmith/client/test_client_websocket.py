import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from oddsmith.client import errors, messages


@pytest.fixture
def ann(sockets, proxy, either_trader):
    return either_trader(proxy.url, websocket=True)


def test_single_messages_go_over_the_socket_and_a_batch_goes_whole(ann, proxy, sockets, market):
    placed = ann.buy(market, "yes", 5, 1)
    with pytest.raises(errors.InsufficientFunds):
        ann.buy(market, "yes", 5, 1000)
    ann.batch([messages.cancel(placed.order_id), messages.order("buy", market, "yes", 4, 1)])
    assert [sent.get("type") for sent in sockets.seen] == [None, "CREATE_ORDER", "CREATE_ORDER"]
    assert [len(json.loads(body)) for _, _, body in proxy.seen if body] == [2]


def test_what_the_link_drops_the_answer_to_happens_once(ann, sockets, market):
    sockets.loses = ["AUTHENTICATED", "ORDER_PLACED", "ORDER_CANCELLED"]
    placed = ann.buy(market, "yes", 5, 3)
    assert placed.duplicate
    assert ann.cancel(placed.order_id).remaining_qty == 3
    assert (len(list(ann.orders())), len(sockets.connections)) == (1, 4)


def test_a_lost_answer_is_doubt_and_no_link_is_not(sockets, proxy, either_trader, market):
    ann = either_trader(proxy.url, websocket=True, retry_for_s=0)
    sockets.loses = ["ORDER_PLACED"]
    with pytest.raises(errors.OutcomeUnknown) as unknown:
        ann.buy(market, "yes", 5, 1)
    sockets.go_down()
    with pytest.raises(errors.Unavailable):
        ann.buy(market, "yes", 4, 1)
    sockets.is_down = False
    assert [order.client_order_id for order in ann.open_orders()] == [unknown.value.retry_id]


def test_a_message_too_large_for_the_socket_does_not_break_it(ann, sockets):
    ann.account()
    with pytest.raises(errors.Invalid):
        ann.buy("m" * 200_000, "yes", 5, 1)
    assert (ann.account().available, len(sockets.connections)) == (1000, 1)


def test_threads_share_one_socket_and_each_gets_its_own_answer(sockets, proxy, new_trader, market):
    ann, sizes = new_trader(proxy.url, websocket=True), range(1, 31)
    with ThreadPoolExecutor(8) as pool:
        placed = pool.map(lambda size: ann.buy(market, "yes", 1, size), sizes)
    assert [order.remaining_qty for order in placed] == list(sizes)
    assert len(sockets.connections) == 1


def test_a_wrong_key_is_refused_and_a_closed_client_stays_closed(exchange, connect):
    client = connect(exchange.url(), "wrong", websocket=True)
    with pytest.raises(errors.Unauthenticated):
        client.account()
    client.close()
    with pytest.raises(RuntimeError, match="closed"):
        client.account()


def test_many_live_books_share_a_connection(ann, sockets, exchange, new_trader):
    markets = [exchange.market() for _ in range(3)]
    with ann.live_books(markets) as books:
        assert books.wait(0) == set(markets)
        new_trader().buy(markets[1], "yes", 4, 2)
        assert books.wait(30) == {markets[1]}
        assert [books.read(market).bids for market in markets] == [[], [(4, 2)], []]
        assert len(sockets.connections) == 1
        sockets.go_down()
        assert books.wait(30) == set(markets)
        with pytest.raises(errors.StaleBook):
            books.read(markets[0])
