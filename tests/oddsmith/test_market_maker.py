import random
import runpy
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from decimal import Decimal

import pytest

from oddsmith.local.scratch import wait_for
from tests.harness import ROOT, ok
from tests.oddsmith.commands import environment
from tests.oddsmith.faulty_proxy import FaultySocketProxy, passes

EXAMPLE = ROOT / "examples" / "market_maker.py"
TICK = Decimal("0.1")


@pytest.fixture
def taker(new_trader, operator):
    trader = new_trader()
    operator.deposit(trader.user_id, 9000)
    return trader


@pytest.fixture
def bot(exchange, market, alice):
    """Runs the example for the length of a with block, for a user who has 1,000."""

    @contextmanager
    def running(*args, url=None, market=market):
        settings = environment({"ODDSMITH_URL": url or exchange.url(), "ODDSMITH_KEY": alice.key})
        with subprocess.Popen([sys.executable, EXAMPLE, market, *args], env=settings) as process:
            try:
                yield
            finally:
                process.kill()

    return running


@pytest.fixture
def wait_for_book(taker, market):
    def wait(bid, ask, sizes=(10, 10), market=market):
        levels = zip((bid, ask), sizes, strict=True)
        wanted = [[(Decimal(price), size)] if price else [] for price, size in levels]
        wait_for(lambda: [(d := taker.depth(market)).bids, d.asks] == wanted, f"{wanted}", 20)

    return wait


def test_a_partial_fill_leaves_the_rest_of_the_rung_and_a_restart_changes_nothing(
    bot, taker, market, wait_for_book
):
    with bot("0.3"):
        wait_for_book("2.8", "3.2")
        taker.buy(market, "yes", "3.2", 4)
        wait_for_book("2.9", "3.2", sizes=(4, 6))
    wait_for_book(None, None)
    with bot("0.3"):
        wait_for_book("2.9", "3.2", sizes=(4, 6))


@pytest.mark.parametrize("buys", [5, 25])
def test_buying_many_times_and_selling_it_all_back_loses(bot, taker, market, wait_for_book, buys):
    with bot():
        for rung in range(buys):
            wait_for_book((48 + rung) * TICK, (52 + rung) * TICK)
            taker.buy(market, "yes", None, 10, type="market")
        for rung in range(buys, 0, -1):
            wait_for_book((48 + rung) * TICK, (52 + rung) * TICK)
            taker.sell(market, "yes", None, 10, type="market")
        wait_for_book("4.8", "5.2")
    assert taker.account().available == 10_000 - 3 * buys


def test_out_of_cash_it_still_buys_back_and_then_offers_again(bot, taker, market, wait_for_book):
    with bot():
        wait_for_book("4.8", "5.2")
        taker.buy(market, "yes", "5.2", 10)
        for rung in range(1, 29):  # Its 1,000 pay for 29 rungs.
            wait_for_book((48 + rung) * TICK, (52 + rung) * TICK)
            taker.buy(market, "yes", None, 10, type="market")
        wait_for_book("7.7", None)
        taker.sell(market, "yes", None, 10, type="market")
        wait_for_book("7.6", "8.0")


def test_an_order_that_rests_across_its_ladder_does_not_stop_it(bot, taker, market, wait_for_book):
    with bot():
        wait_for_book("4.8", "5.2")
        taker.buy(market, "yes", 6, 30)
        wait_for_book("5.1", "5.5")


def test_a_fill_just_after_it_reads_its_account_gets_no_rung_sold_twice(
    bot, taker, market, proxy, wait_for_book
):
    def buys_after_each_reading(forward):
        proxy.faults.append(buys_after_each_reading)
        answer = passes(forward)
        if b"GET_ACCOUNT" in forward.body and (left := 30 - taker.market(market).volume):
            taker.buy(market, "yes", None, min(left, 3), type="market")
        return answer

    proxy.faults = [buys_after_each_reading]
    with bot(url=proxy.url):
        wait_for(lambda: taker.market(market).volume == 30, "three rungs to be sold")
        wait_for_book("5.1", "5.5")
    bought = Counter()
    for fill in taker.fills(market):
        bought[fill.price] += fill.qty
    assert [bought[ticks * TICK] for ticks in (52, 53, 54)] == [10, 10, 10]


def test_two_bots_on_one_key_stop_independently(bot, exchange, alice, market, wait_for_book):
    others = [exchange.market(), exchange.market()]

    def resting():
        return {order["orderId"] for order in ok(alice.get("/v1/orders/open"))}

    with bot("0.3", others[1], market=others[0]):
        wait_for_book("2.8", "3.2", market=others[0])
        wait_for_book("4.8", "5.2", market=others[1])
        survivors = resting()
        with bot():
            wait_for_book("4.8", "5.2")
        wait_for_book(None, None)
        assert resting() == survivors


def test_its_quotes_leave_at_a_pause_or_a_trip_and_come_back(
    bot, operator, taker, alice, market, wait_for_book
):
    def endings():
        return Counter(order["reason"] for order in alice.items("/v1/orders"))

    with bot("--limit", "10", "--window", "0.5"):
        wait_for_book("4.8", "5.2")
        operator.pause_market(market)
        assert endings()["market_paused"] == 2
        operator.resume_market(market)
        wait_for_book("4.8", "5.2")
        taker.buy(market, "yes", "5.2", 10)
        assert endings()["group_tripped"] == 1
        wait_for_book("4.9", "5.3")


def test_it_does_not_quote_while_no_stream_would_pull_its_quotes(
    bot, exchange, alice, proxy, wait_for_book
):
    with FaultySocketProxy(exchange) as sockets:
        proxy.stream_url = sockets.url
        with bot(url=proxy.url):
            wait_for_book("4.8", "5.2")
            sockets.go_down()
            wait_for(lambda: not ok(alice.get("/v1/orders/open")), "its quotes to be pulled")
            proxy.seen.clear()
            wait_for(lambda: sum(not body for *_, body in proxy.seen) > 2, "more rounds")
            assert ok(alice.get("/v1/orders/open")) == []
            sockets.is_down = False
            wait_for_book("4.8", "5.2")


def test_the_backtest_fills_only_on_trades_through_its_quotes(exchange, taker, new_trader, market):
    maker = new_trader()
    maker.buy(market, "yes", 4, 1)
    for price, quantity in (("5.2", 7), ("6", 4)):  # The bot's ask is at 5.2.
        maker.buy(market, "no", 10 - Decimal(price), quantity)
        taker.buy(market, "yes", price, quantity)
    maker.buy(market, "no", 3, 1)
    command = [sys.executable, EXAMPLE.with_name("backtest.py"), market, "0.5"]
    settings = environment({"ODDSMITH_URL": exchange.url()})
    report = subprocess.check_output(command, env=settings, text=True)
    assert report == f"{market}: traded 4, holds -4, profit -7.20\n"  # Sold at 5.2; the ask is 7.


@pytest.mark.parametrize("name", ["market_maker.py", "backtest.py"])
def test_an_example_reports_a_misspelt_market_in_one_line(exchange, alice, name):
    settings = environment({"ODDSMITH_URL": exchange.url(), "ODDSMITH_KEY": alice.key})
    command = [sys.executable, EXAMPLE.with_name(name), "nope"]
    done = subprocess.run(command, env=settings, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (1, "there is no market nope\n")


@pytest.mark.parametrize("seed", range(10))
def test_no_round_trip_gains_whatever_its_sizes_and_however_late_the_quotes_change(seed):
    quotes, dice = runpy.run_path(str(EXAMPLE))["quotes"], random.Random(seed)
    for _ in range(20):
        steps = dice.choice([10, 20, 100, 250, 10_000])
        payout, chance = steps * TICK, dice.uniform(0.01, 0.99)
        held, cash, leaning = dice.choice([0, dice.randint(-700, 700)]), 0, 1
        cash_when_holding = {held: cash}
        for _ in range(300):
            book = {}  # By what a fill does to the bot's YES: the YES price, and the size.
            for action, side, price, size in quotes(payout, TICK, chance, held):
                assert 0 < price < payout
                assert price % TICK == 0
                assert action == "buy" or size <= (held if side == "yes" else -held)
                direction = 1 if (action == "buy") == (side == "yes") else -1
                book[direction] = [price if side == "yes" else payout - price, size]
            assert book
            if dice.random() < 0.02:
                leaning = -leaning
            for _ in range(dice.randint(1, 4)):  # Fills that land before it quotes again.
                direction = leaning if dice.random() < 0.8 else -leaning
                price, size = book.get(direction, (0, 0))
                if quantity := min(size, dice.randint(1, 12)):
                    book[direction][1] -= quantity
                    held += direction * quantity
                    cash -= direction * quantity * price
                    assert held not in cash_when_holding or cash > cash_when_holding[held]
                    cash_when_holding[held] = cash
