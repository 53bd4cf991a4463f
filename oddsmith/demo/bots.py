"""The demo's traders: `python -m oddsmith.demo.bots URL`. They use only the public API.

Each has a steady belief of its own about every market, and bets a little whenever the price is far
enough from it. So prices stir without drifting, and a person's bet moves them for a while.
"""

import random
import sys
import time
from contextlib import ExitStack, suppress
from decimal import Decimal
from itertools import count
from math import exp, log

from oddsmith.client import Client, errors
from oddsmith.client.models import Side
from oddsmith.demo import catalog
from persistence.settings import Settings
from tasks.monitoring import pulse

BOTS = ("amber-bot", "jade-bot", "slate-bot")
BOT_CASH = 10_000_000
LARGEST_BET = 12
# In log odds: how far beliefs are from the opening chance, and one look's view from the belief.
DISAGREEMENT = 0.15
DOUBT = 0.15
# Holding this many contracts takes 1 off the log odds at which a bot wants more. Without that,
# two that disagree would bet against each other until their cash ran out.
APPETITE = 1000
WARM_UP_LOOKS = 150
PAUSE_S = 1.0


class Bot:
    def __init__(self, name: str, client: Client) -> None:
        self._client = client
        # Seeded by name, so that a restart changes nobody's mind.
        self._beliefs = {
            market: log(chance / (1 - chance))
            + random.Random(f"{name} {market}").gauss(0, DISAGREEMENT)
            for market, chance in catalog.opening_chances().items()
        }

    def look_at(self, name: str) -> None:
        """Buy a few of whichever side is on offer for less than it seems worth."""
        market, positions = self._client.market(name), self._client.account().positions
        if market.status != "open" or market.chance is None:
            return
        held = sum(each.yes - each.no for each in positions if each.market == name)
        log_odds = random.gauss(self._beliefs[name], DOUBT) - held / APPETITE
        view = Decimal(1 / (1 + exp(-log_odds)))
        side: Side = "yes" if view > market.chance else "no"
        worth = market.payout * (view if side == "yes" else 1 - view)
        if limit := worth // market.tick * market.tick:
            self._client.buy(name, side, limit, random.randint(1, LARGEST_BET), time_in_force="ioc")


def enrol(operator: Client, bot: str) -> str:
    """Make and fund the bot's user if need be. Returns a new key, which replaces its others."""
    with suppress(errors.AlreadyExists):
        operator.create_user(bot)
    operator.deposit(bot, BOT_CASH, txn_id=f"demo {bot}")
    as_bot = operator.as_user(bot)
    for old in list(as_bot.list_keys()):
        as_bot.revoke_key(old.key_id)
    return as_bot.create_key("demo").api_key


def main(url: str) -> None:
    pulse.start()
    with ExitStack() as exits:
        operator = exits.enter_context(Client(url, Settings.read().operator_key))
        if not operator.exchange().demo:
            raise SystemExit("The bots run only on a demo exchange.")
        catalog.set_up(operator)
        bots = [Bot(name, exits.enter_context(Client(url, enrol(operator, name)))) for name in BOTS]
        markets = list(catalog.opening_chances())
        for looks in count():
            # The exchange may be busy, or the operator may have closed a market or suspended a bot.
            with suppress(errors.OddsmithError):
                random.choice(bots).look_at(random.choice(markets))
            if looks >= WARM_UP_LOOKS:
                time.sleep(PAUSE_S)


if __name__ == "__main__":
    main(sys.argv[1])
