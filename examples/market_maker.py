"""Quotes both sides of one market, on a ladder of prices around a starting chance of YES.

ODDSMITH_URL=http://127.0.0.1:8000 ODDSMITH_KEY=... python examples/market_maker.py rain 0.3

The quotes depend only on what the account holds, so a restart changes nothing. Each contract is
bought back for less than it was sold for, so no round trip against it gains. It can still lose
to someone who knows the outcome better.
"""

import argparse
import os
import sys
import time
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from oddsmith import Client
from oddsmith.client import errors, messages, updates
from oddsmith.client.models import Action, Market, Side

RUNG_SIZE = 10  # The contracts traded at one price.
RUNGS = 100  # From 0 to the payout, or fewer if the tick is too coarse.
HALF_SPREAD_RUNGS = 2


class Quote(NamedTuple):
    action: Action
    side: Side
    price: Decimal | None
    quantity: int


def quotes(payout: Decimal, tick: Decimal, chance: float, held: int) -> set[Quote]:
    """What is left of the nearest rung on each side. `held` is YES less NO."""
    steps = int(payout / tick)
    start, rung_ticks = round(chance * steps), max(steps // RUNGS, 1)
    sides: list[tuple[Side, Side, int, int]] = [
        ("yes", "no", start, held),
        ("no", "yes", steps - start, -held),
    ]
    wanted = set()
    for side, other, start_ticks, owned in sides:
        # The more of a side it owns, the less it bids for more.
        rung, filled = divmod(owned, RUNG_SIZE)
        price = min(start_ticks - (HALF_SPREAD_RUNGS + rung) * rung_ticks, steps - 1) * tick
        if price <= 0:
            continue
        if owned < 0:  # Selling the other side is the same trade, and needs no cash.
            wanted.add(Quote("sell", other, payout - price, RUNG_SIZE - filled))
        else:
            wanted.add(Quote("buy", side, price, RUNG_SIZE - filled))
    return wanted


def requote(client: Client, market: Market, chance: float) -> set[str]:
    """Bring the resting orders into line with the ladder. Returns the exchange's refusals."""
    name = market.market

    def wanted() -> set[Quote]:
        held = sum(p.yes - p.no for p in client.account().positions if p.market == name)
        return quotes(market.payout, market.tick, chance, held)

    orders = client.open_orders(name)
    resting = {Quote(o.action, o.side, o.price, o.quantity - o.filled) for o in orders}
    due = wanted()
    if not resting <= due:
        # Cancel, and only then read the account: a fill in between would get a rung sold twice.
        client.cancel_all(name)
        resting, due = set(), wanted()
    results = client.batch(
        # Where there is a fee it never takes, as the fee could be more than its margin.
        messages.order(action, name, side, price, quantity, post_only=market.fee_rate > 0)
        for action, side, price, quantity in due - resting
    )
    for result in results:
        if isinstance(result, errors.OutcomeUnknown):
            raise result
    return {str(result) for result in results if isinstance(result, errors.OddsmithError)}


def run(client: Client, name: str, chance: float) -> None:
    refusals: set[str] = set()
    # If this program or its link dies, the exchange takes its quotes down.
    with client.stream("user", f"status@{name}", cancel_on_disconnect=True) as stream:
        while True:
            update = stream.get(timeout_s=1)
            if isinstance(update, updates.UserUpdate) and not (update.fills or update.snapshot):
                continue  # The echo of its own quotes.
            try:
                if (market := client.market(name)).status == "open":
                    known, refusals = refusals, requote(client, market, chance)
                    for refusal in refusals - known:
                        print(f"Refused: {refusal}", file=sys.stderr)
            except (errors.Temporary, errors.OutcomeUnknown):
                # An order may still be on its way. Wait until it has arrived or never can.
                time.sleep(errors.NoAnswer.STARTS_WITHIN_S)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Quote both sides of one market.")
    parser.add_argument("market")
    parser.add_argument("chance", nargs="?", type=float, default=0.5, help="of YES; 0.5 by default")
    given = parser.parse_args()
    if not 0 < given.chance < 1:
        parser.error("the chance must be between 0 and 1, like 0.3")
    url, key = os.environ["ODDSMITH_URL"], os.environ["ODDSMITH_KEY"]
    with Client(url, key) as client, suppress(KeyboardInterrupt):
        run(client, given.market, given.chance)
