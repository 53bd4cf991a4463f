import subprocess
import sys
from decimal import Decimal
from pathlib import Path

from oddsmith.local.scratch import wait_for
from tests.oddsmith.commands import environment

EXAMPLE = Path(__file__).parents[2] / "examples" / "market_maker.py"


def test_the_example_quotes_follows_a_fill_and_leaves_nothing_when_killed(
    exchange, new_trader, market
):
    taker = new_trader()

    def wait_for_quotes(bids, asks):
        wanted = [[(Decimal(price), 10) for price in side] for side in (bids, asks)]
        wait_for(lambda: [(d := taker.depth(market)).bids, d.asks] == wanted, f"{bids} / {asks}")

    settings = environment({"ODDSMITH_URL": exchange.url(), "ODDSMITH_KEY": exchange.user().key})
    with subprocess.Popen([sys.executable, EXAMPLE, market], env=settings) as maker:
        try:
            wait_for_quotes(["4.8"], ["5.2"])
            taker.buy(market, "yes", "5.2", 10)
            wait_for_quotes(["5.1"], ["5.5"])
        finally:
            maker.kill()
    wait_for_quotes([], [])
