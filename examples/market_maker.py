"""Quotes both sides of some markets, each on a ladder of prices around a starting chance of YES.

ODDSMITH_URL=http://127.0.0.1:8000 ODDSMITH_KEY=... python examples/market_maker.py rain 0.3 snow

The quotes depend only on what the account holds, so a restart changes nothing. Each contract is
bought back for less than it was sold for, so no round trip against it gains. It can still lose
to someone who knows the outcome better.

Its orders are in a group of their own. The exchange pulls them if the bot dies or too many fill at
once, and leaves the account's other orders alone. So bots can share a key, but not a market: they
would each act on the same position.
"""

import argparse
import asyncio
import hashlib
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from oddsmith import AsyncClient
from oddsmith.client import errors, messages, updates
from oddsmith.client.models import Action, Market, Side

RUNG_SIZE = 10  # The contracts traded at one price.
RUNGS = 100  # From 0 to the payout, or fewer if the tick is too coarse.
HALF_SPREAD_RUNGS = 2
CHECK_EVERY_S = 1  # Even with no news, as a quote that was refused may be accepted now.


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


@dataclass
class Bot:
    client: AsyncClient
    chances: dict[str, float]  # By market.
    group: str
    is_connected: bool = False  # Only then would the exchange pull its quotes if it died.

    async def run(self, contracts_limit: int, window_s: float) -> None:
        await self.client.create_order_group(self.group, contracts_limit, window_s)
        news = {name: asyncio.Event() for name in self.chances}
        has_tripped = asyncio.Event()
        names = ["user", *(f"status@{name}" for name in self.chances)]
        async with (
            # If this program or its link dies, the exchange takes the group's quotes down.
            self.client.stream(*names, cancel_on_disconnect=self.group) as stream,
            asyncio.TaskGroup() as tasks,
        ):
            tasks.create_task(self.rest_after_trips(has_tripped, window_s))
            for name in self.chances:
                tasks.create_task(self.keep_quoting(name, news[name]))
            async for update in stream:
                if isinstance(update, updates.StatusUpdate):
                    news[update.market].set()
                elif isinstance(update, updates.Stale) and update.stream == "user":
                    self.is_connected = False
                elif isinstance(update, updates.UserUpdate):
                    self.is_connected |= update.snapshot
                    for name in news.keys() & {fill.market for fill in update.fills}:
                        news[name].set()
                    if any(group.tripped for group in update.groups if group.group == self.group):
                        has_tripped.set()

    async def rest_after_trips(self, has_tripped: asyncio.Event, rest_s: float) -> None:
        while await has_tripped.wait():
            print(f"Too many fills at once. Quoting again in {rest_s:g} s.", file=sys.stderr)
            await asyncio.sleep(rest_s)
            has_tripped.clear()
            try:
                await self.client.reset_order_group(self.group)
            except (errors.Temporary, errors.OutcomeUnknown):
                has_tripped.set()

    async def keep_quoting(self, name: str, news: asyncio.Event) -> None:
        refusals: set[str] = set()
        while True:
            news.clear()
            try:
                market = await self.client.market(name)
                if not self.is_connected:
                    await self.client.cancel_all(name, group=self.group)
                elif market.status == "open":
                    known, refusals = refusals, await self.requote(market)
                    for refusal in refusals - known:
                        print(f"Refused in {name}: {refusal}", file=sys.stderr)
            except (errors.Temporary, errors.OutcomeUnknown):
                # An order may still be on its way. Wait until it has arrived or never can.
                await asyncio.sleep(errors.NoAnswer.STARTS_WITHIN_S)
            with suppress(TimeoutError):
                async with asyncio.timeout(CHECK_EVERY_S):
                    await news.wait()

    async def requote(self, market: Market) -> set[str]:
        """Bring the resting orders into line with the ladder. Returns the exchange's refusals."""
        name = market.market
        orders = await self.client.open_orders(name, group=self.group)
        resting = {Quote(o.action, o.side, o.price, o.quantity - o.filled) for o in orders}
        due = await self.wanted(market)
        if not resting <= due:
            # Cancel, and only then read the account: a fill in between would get a rung sold twice.
            await self.client.cancel_all(name, group=self.group)
            resting, due = set(), await self.wanted(market)
        options = messages.OrderOptions(
            group=self.group,
            cancel_on_pause=True,  # A pause often means news, which an old quote knows nothing of.
            post_only=market.fee_rate > 0,  # A taker's fee could be more than its margin.
        )
        results = await self.client.batch(
            messages.order(action, name, side, price, quantity, **options)
            for action, side, price, quantity in due - resting
        )
        for result in results:
            if isinstance(result, errors.OutcomeUnknown):
                raise result
        return {str(result) for result in results if isinstance(result, errors.OddsmithError)}

    async def wanted(self, market: Market) -> set[Quote]:
        positions = (await self.client.account()).positions
        held = sum(p.yes - p.no for p in positions if p.market == market.market)
        return quotes(market.payout, market.tick, self.chances[market.market], held)


def read_chances(parser: argparse.ArgumentParser, words: list[str]) -> dict[str, float]:
    """From words such as `rain 0.3 snow`. A number after a market is its chance."""
    chances: dict[str, float] = {}
    market = None
    for word in words:
        if market and word.lstrip("-").replace(".", "", 1).isdecimal():
            chances[market], market = float(word), None
        else:
            chances[word], market = 0.5, word
    if not all(0 < chance < 1 for chance in chances.values()):
        parser.error("a chance must be between 0 and 1, like 0.3")
    return chances


async def main() -> None:
    parser = argparse.ArgumentParser(description="Quote both sides of some markets.")
    parser.add_argument("markets", nargs="+", metavar="MARKET [CHANCE]", help="0.5 by default")
    parser.add_argument("--group", help="for its orders; by default, named after the markets")
    parser.add_argument("--limit", type=int, default=1000, help="contracts that may fill at once")
    parser.add_argument("--window", type=float, default=15, help="the seconds that count as once")
    given = parser.parse_args()
    chances = read_chances(parser, given.markets)
    # The same at each start, so that restarts do not use up the account's groups.
    digest = hashlib.sha256(" ".join(sorted(chances)).encode()).hexdigest()
    async with AsyncClient(os.environ["ODDSMITH_URL"], os.environ["ODDSMITH_KEY"]) as client:
        bot = Bot(client, chances, given.group or f"maker-{digest[:12]}")
        await bot.run(given.limit, given.window)


if __name__ == "__main__":
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(main())
    except errors.OddsmithError as error:
        sys.exit(str(error))
