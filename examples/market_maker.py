"""Quotes both sides of one market, and leans away from the side that it already holds.

ODDSMITH_URL=http://127.0.0.1:8000 ODDSMITH_KEY=... python examples/market_maker.py rain
"""

import os
import sys
from contextlib import suppress

from oddsmith import Client
from oddsmith.client import errors, events, messages
from oddsmith.client.models import Market, Side

SIDES: tuple[Side, Side] = ("yes", "no")
SIZE = 10
HALF_SPREAD_TICKS = 2
MAX_POSITION = 100


def quote(client: Client, market: Market, held: int) -> int:
    """Replace the quotes in one step, and count them. A bid for NO is an offer of YES."""
    steps = int(market.payout / market.tick)
    last = market.last_price or market.payout / 2
    fair = int(last / market.tick) - round(held / SIZE)
    bids = []
    for side, ticks, exposure in zip(SIDES, (fair, steps - fair), (held, -held), strict=True):
        price = (ticks - HALF_SPREAD_TICKS) * market.tick
        if 0 < price < market.payout and exposure + SIZE <= MAX_POSITION:
            bids.append(messages.order("buy", market.market, side, price, SIZE, post_only=True))
    results = client.batch([messages.cancel_all(market.market), *bids])
    for result in results:
        if isinstance(result, errors.OddsmithError):
            print(f"Refused: {result}", file=sys.stderr)
    return len(bids)  # If fewer rest, the next round tries again.


def run(client: Client, name: str) -> None:
    quoted = None
    # If this program or its link dies, the exchange takes its quotes down.
    with client.stream("user", f"status@{name}", cancel_on_disconnect=True) as stream:
        while True:
            event = stream.get(timeout_s=1)
            if isinstance(event, events.UserUpdate) and not (event.fills or event.snapshot):
                continue  # The echo of its own quotes.
            try:
                market, account = client.market(name), client.account()
                held = sum(p.yes - p.no for p in account.positions if p.market == name)
                resting = account.active_markets.get(name, 0)
                if market.status == "open" and quoted != (market.last_price, held, resting):
                    quoted = (market.last_price, held, quote(client, market, held))
            except (errors.Temporary, errors.OutcomeUnknown):
                quoted = None  # The next batch starts by cancelling whatever this one left.


if __name__ == "__main__":
    url, key = os.environ["ODDSMITH_URL"], os.environ["ODDSMITH_KEY"]
    with Client(url, key) as client, suppress(KeyboardInterrupt):
        run(client, sys.argv[1])
