import random
from datetime import UTC, datetime, timedelta
from functools import partial

from msgspec.structs import replace

from oddsmith.client import Book, paging, updates
from oddsmith.local.scratch import wait_for


def by_stream(read):
    """Only live trades have the stream's own `seq`."""
    kept = (replace(u, seq=0) if isinstance(u, updates.TradeUpdate) else u for u in read)
    return sorted((update for update in kept if not update.snapshot), key=lambda u: u.stream)


def test_a_replay_repeats_what_the_live_streams_carried(
    exchange, either_trader, new_trader, monkeypatch
):
    monkeypatch.setattr(paging, "FIRST_PAGE", 2)
    monkeypatch.setattr(paging, "FURTHER_PAGES", 3)
    markets, dice = [exchange.market(), exchange.market()], random.Random(0)
    traders = {"yes": either_trader(), "no": new_trader()}
    names = [f"{kind}@{market}" for market in markets for kind in ("depth", "trade")]
    with traders["no"].stream(*names) as stream:
        for _ in range(30):
            side = dice.choice(list(traders))
            traders[side].buy(dice.choice(markets), side, dice.randint(4, 6), dice.randint(1, 5))
        replayed = list(traders["yes"].replay(*markets))
        count = len(by_stream(replayed)) + len(markets)
        live = [stream.get(30) for _ in range(count)]

    assert by_stream(replayed) == by_stream(live)
    assert [u.timestamp for u in replayed] == sorted(u.timestamp for u in replayed)
    for market in markets:
        book = Book(market)
        for update in replayed:
            if update.stream == f"trade@{market}":  # The level that it hit is still there.
                side = book.read().bids if update.is_buyer_maker else book.read().asks
                assert update.price in [level.price for level in side]
            book.apply(update)
        assert book.read() == traders["no"].depth(market)


def test_a_period_opens_with_the_book_as_it_then_stood(new_trader, market):
    ann, changes = new_trader(), []
    with ann.stream(f"depth@{market}") as stream:
        changes.append(stream.get(30))
        for price in (1, 2, 3):
            wait_for(partial(is_past, changes[-1]), "the next millisecond")
            ann.buy(market, "yes", price, 1)
            changes.append(stream.get(30))
    _, first, second, third = changes
    opening, only = ann.replay(market, start=second.time, end=third.time)
    assert (opening.snapshot, opening.bids, only) == (True, [(1, 1)], second)
    past = ann.depth(market, seq=first.seq)
    assert (past.bids, past.time) == ([(1, 1)], first.time)
    assert ann.depth(market, 1, at=second.time).bids == [(2, 1)]
    placed = ann.orders(start=second.time, oldest_first=True)
    assert [order.price for order in placed] == [2, 3]


def is_past(update):
    return datetime.now(UTC) > update.time + timedelta(milliseconds=2)


def test_the_ledger_adds_up_to_the_balances(operator, new_trader, market):
    ann = new_trader()
    assert operator.deposit(ann.user_id, 5, memo="A prize").memo == "A prize"
    ann.buy(market, "yes", 6, 2)
    new_trader().buy(market, "no", 4, 2)
    opening, prize, bought = lines = list(ann.statement(oldest_first=True))
    assert (prize.memo, bought.side, bought.price) == ("A prize", "yes", 6)
    own = [line for line in operator.ledger(start=opening.time) if line.user_id == ann.user_id]
    assert [line.amount for line in own[::-1]] == [line.amount for line in lines]
    balances = {account.user_id: account.balance for account in operator.balances()}
    assert balances[ann.user_id] == bought.balance_after == 993
    assert str(next(ann.chances(market)).chance).startswith("0.6")
