"""The demo's markets and bots: `python -m oddsmith.demo.bots URL`. They use only the public API."""

import random
import sys
import time
from contextlib import ExitStack, suppress
from decimal import Decimal
from itertools import cycle

from oddsmith.client import Client, errors, messages
from oddsmith.client.models import Side
from persistence.settings import Settings
from tasks.monitoring import pulse

# Each market's question, and the chance that the bots first give it, in percent.
MARKETS = {
    "moon-landing": ("Will people walk on the Moon again before 2032?", 58),
    "warmest-year": ("Will next year be the warmest on record?", 37),
    "fusion-power": ("Will a fusion plant sell power to a grid before 2035?", 19),
    "marathon-record": ("Will the marathon world record fall next year?", 44),
    "largest-prime": ("Will a new largest known prime be found within two years?", 71),
}
DESCRIPTION = "A demo market. The money is play money, and bots make the prices."
BOTS = ("maker-bot", "taker-bot")
BOT_CASH = 10_000_000
QUOTE_LEVELS = 6
WARM_UP_STEPS = 30
PAUSE_S = 0.7


def set_up(operator: Client) -> list[str]:
    """Make whatever is missing. Returns a new key for each bot."""
    for market, (title, _) in MARKETS.items():
        with suppress(errors.AlreadyExists):
            operator.create_market(market, title, description=DESCRIPTION, fee_rate="0.02")
    keys = []
    for bot in BOTS:
        with suppress(errors.AlreadyExists):
            operator.create_user(bot)
        operator.deposit(bot, BOT_CASH, txn_id=f"demo {bot}")
        as_bot = operator.as_user(bot)
        for old in list(as_bot.list_keys()):
            as_bot.revoke_key(old.key_id)
        keys.append(as_bot.create_key("demo").api_key)
    return keys


def step(maker: Client, taker: Client, market: str, percent: int) -> None:
    """Quote both sides around the chance, and take a little from one of them."""
    chances: dict[Side, int] = {"yes": percent, "no": 100 - percent}
    quotes = [
        messages.order(
            "buy", market, side, Decimal(chance - level) / 10, random.randint(8, 30) * level
        )
        for side, chance in chances.items()
        for level in range(1, QUOTE_LEVELS + 1)
    ]
    maker.batch([messages.cancel_all(market), *quotes])
    side = random.choice(list(chances))
    with suppress(errors.Refused):  # The operator may have paused or closed the market.
        taker.buy(
            market,
            side,
            Decimal(chances[side] + 2) / 10,
            random.randint(1, 25),
            time_in_force="ioc",
        )


def wander(percent: int, home: int) -> int:
    pulled = percent + random.gauss((home - percent) / 10, 0.6)
    return max(QUOTE_LEVELS + 1, min(round(pulled), 99 - QUOTE_LEVELS))


def main(url: str) -> None:
    pulse.start()
    with ExitStack() as exits:
        operator = exits.enter_context(Client(url, Settings.read().operator_key))
        if not operator.exchange().demo:
            raise SystemExit("The bots run only on a demo exchange.")
        maker, taker = (exits.enter_context(Client(url, key)) for key in set_up(operator))
        for count, (market, (_, home)) in enumerate(cycle(MARKETS.items())):
            with suppress(errors.Temporary, errors.OutcomeUnknown):
                # From the last trade, so that people move the price too.
                last = maker.market(market).last_price
                step(maker, taker, market, wander(home if last is None else int(last * 10), home))
            if count >= WARM_UP_STEPS * len(MARKETS):
                time.sleep(PAUSE_S)


if __name__ == "__main__":
    main(sys.argv[1])
