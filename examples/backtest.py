"""Runs the strategy of market_maker.py over the recorded past of some markets.

ODDSMITH_URL=http://127.0.0.1:8000 python examples/backtest.py rain 0.3 --from 2026-01-01T00:00Z

The bot was not there, so its fills are a guess. The guess is:

- A quote fills only when a recorded trade went through its price, and for no more than that
  trade's size. At its own price, it is taken to be last in the queue, and gets nothing.
- After a fill it has no quote in that market for `--delay-ms`. It never takes: a quote that would
  cross the recorded book waits until it would not. So it pays no fees.
- Nobody reacts to it, and the recorded trades all happen as they did. This flatters it.
- It never runs out of cash, and its group never trips.

What it holds at the end is valued at the price at which the last book would take one contract.
"""

import argparse
import os
import sys
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from market_maker import quotes, read_chances

from oddsmith import Client
from oddsmith.client import Book, errors
from oddsmith.client.models import Market
from oddsmith.client.updates import AnyUpdate, DepthUpdate, TradeUpdate

BID, ASK = 1, -1  # What a fill does to the YES that it holds.


@dataclass
class PaperBot:
    """Trades one market on paper. A live stream's updates suit it as well as a replay's."""

    market: Market
    chance: float
    delay_ms: int

    def __post_init__(self) -> None:
        self.book = Book(self.market.market)
        self.held = self.traded = 0  # `held` is YES less NO.
        self.cash = Decimal(0)
        self._resting: dict[int, tuple[Decimal, int]] = {}  # YES price and size, by direction.
        self._back_at_ms = 0

    def take(self, update: AnyUpdate) -> None:
        if not isinstance(update, DepthUpdate | TradeUpdate):
            self.book.apply(update)
            return
        # Before the update, so that it never quotes on what it could not have known.
        if update.timestamp >= self._back_at_ms and not self.book.is_stale:
            self._quote()
        self.book.apply(update)
        if isinstance(update, TradeUpdate):
            self._fill(update)

    @property
    def profit(self) -> Decimal:
        depth = self.book.read(1)
        price = (depth.best_bid or 0) if self.held > 0 else (depth.best_ask or self.market.payout)
        return self.cash + self.held * price

    def _quote(self) -> None:
        payout, depth = self.market.payout, self.book.read(1)
        for action, side, price, size in quotes(payout, self.market.tick, self.chance, self.held):
            assert price
            direction = BID if (action == "buy") == (side == "yes") else ASK
            yes_price = price if side == "yes" else payout - price
            opposite = depth.best_ask if direction == BID else depth.best_bid
            if opposite is None or direction * (opposite - yes_price) > 0:
                self._resting.setdefault(direction, (yes_price, size))

    def _fill(self, trade: TradeUpdate) -> None:
        direction = BID if trade.is_buyer_maker else ASK
        if direction not in self._resting:
            return
        price, size = self._resting[direction]
        if direction * (price - trade.price) > 0:
            quantity = min(size, trade.quantity)
            self.held += direction * quantity
            self.cash -= direction * quantity * price
            self.traded += quantity
            self._resting, self._back_at_ms = {}, trade.timestamp + self.delay_ms


def main() -> None:
    parser = argparse.ArgumentParser(description="Backtest the example market maker.")
    parser.add_argument("markets", nargs="+", metavar="MARKET [CHANCE]", help="0.5 by default")
    parser.add_argument("--from", dest="start", type=datetime.fromisoformat, help="with a zone")
    parser.add_argument("--to", dest="end", type=datetime.fromisoformat, help="with a zone")
    parser.add_argument("--delay-ms", type=int, default=50, help="from a fill to new quotes")
    given = parser.parse_args()
    chances = read_chances(parser, given.markets)
    with Client(os.environ["ODDSMITH_URL"], os.environ.get("ODDSMITH_KEY")) as client:
        bots = {
            name: PaperBot(client.market(name), chance, given.delay_ms)
            for name, chance in chances.items()
        }
        for update in client.replay(*bots, start=given.start, end=given.end):
            bots[update.stream.partition("@")[2]].take(update)
    for name, bot in bots.items():
        if bot.book.is_stale:
            print(f"{name}: nothing was recorded in that period")
        else:
            print(f"{name}: traded {bot.traded}, holds {bot.held}, profit {bot.profit:.2f}")


if __name__ == "__main__":
    try:
        main()
    except errors.OddsmithError as error:
        sys.exit(str(error))
