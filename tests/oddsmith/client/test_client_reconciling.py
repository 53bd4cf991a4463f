from functools import partial

import pytest

from oddsmith.client import missed_fills, updates
from oddsmith.local.scratch import wait_for
from tests.oddsmith.faulty_proxy import is_unavailable


@pytest.fixture
def ann(sockets, proxy, either_trader, market):
    trader = either_trader(proxy.url)
    trader.buy(market, "yes", 1, 100)
    return trader


@pytest.fixture
def fill(new_trader, market):
    """Fills some of Ann's order, and gives the trade's id."""
    bob = new_trader()
    return lambda: bob.buy(market, "no", 9, 1).fills[0].trade_id


def read_until(stream, is_last):
    read = []
    for update in iter(partial(stream.get, 30), None):
        if isinstance(update, updates.UserUpdate):
            read.append(update)
            if is_last(update):
                return read
    raise AssertionError(f"the stream stopped after {read}")


def ids(update):
    return [fill.trade_id for fill in update.fills]


def test_fills_missed_in_a_gap_come_once_and_before_the_snapshot(ann, sockets, fill, monkeypatch):
    monkeypatch.setattr(missed_fills, "FURTHER_PAGES", 2)
    fill()
    with ann.stream("user") as stream:
        live = fill()
        assert list(map(ids, read_until(stream, ids))) == [[], [live]]
        sockets.go_down()
        missed = [fill() for _ in range(3)]
        sockets.is_down = False
        first_page = read_until(stream, ids)
        later = fill()  # The next page has this too, but it belongs after the snapshot.
        read = first_page + read_until(stream, lambda update: later in ids(update))
        assert list(map(ids, read)) == [missed[:2], missed[2:], [], [later]]
        assert [update.missed for update in read] == [True, True, False, False]
        assert stream.last_trade_id == later


def test_a_restarted_bot_gets_the_fills_since_the_last_that_it_saw(ann, fill):
    seen, *unseen = (fill() for _ in range(3))
    with ann.stream("user", after_trade_id=seen) as stream:
        read = read_until(stream, lambda update: update.snapshot)
    assert list(map(ids, read)) == [unseen, []]


def test_while_fills_cannot_be_fetched_later_ones_wait_and_the_rest_goes_on(ann, proxy, fill):
    missed = fill()
    with ann.stream("user", after_trade_id="0") as stream:
        proxy.faults = [is_unavailable] * 1000
        assert stream.get(30).snapshot
        later = fill()
        changed = stream.get(30)
        assert (changed.orders[0].filled, changed.fills) == (2, [])
        proxy.faults = []
        assert ids(stream.get(30)) == [missed, later]


def test_fills_are_kept_when_even_the_first_snapshot_is_dropped_unread(
    sockets, proxy, new_trader, market, fill, monkeypatch
):
    monkeypatch.setattr("oddsmith.client.stream.MAX_UNREAD", 3)
    ann = new_trader(proxy.url)
    ann.buy(market, "yes", 1, 100)
    with ann.stream("user") as stream:
        made = [fill() for _ in range(3)]
        wait_for(lambda: len(sockets.seen) == 3, "it to subscribe again")
        assert ids(read_until(stream, lambda update: True)[0]) == made


def test_a_fill_just_after_opening_is_not_swallowed_by_the_first_snapshot(ann, sockets, fill):
    sockets.loses = [None]  # A snapshot has no type.
    with ann.stream("user") as stream:
        assert stream.last_trade_id is not None
        made = fill()
        assert ids(read_until(stream, ids)[-1]) == [made]
