"""The house: a market maker that follows the logarithmic market scoring rule.

Each outcome has a weight, which rises by one for each YES that the house sells or NO that it buys,
and falls by one for the reverse. Its chance is the softmax of weight / depth. The contracts on
offer up to a price are as many as would bring the chance to that price, rounded down. So each sells
at or above the curve, and the house cannot lose more than it was given.

Floats only size the levels. Weights and depth are whole millionths of a contract, which is what
makes the quotes the same after a recovery, and whether or not an order is split.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import exp, floor, fsum, log
from typing import NamedTuple

CONTRACT = 1_000_000
MAX_LEVELS = 200
# Past this, a float could no longer place a weight to within a millionth of a contract.
MAX_DEPTH = 100_000_000 * CONTRACT


def affordable_depth(worths: Sequence[int], log_chances: Sequence[float], payout: int) -> int:
    """The greatest depth at these chances, for a house with `worths[j]` if outcome j wins."""
    contracts = min(
        worth / (payout * -log_chance)
        for worth, log_chance in zip(worths, log_chances, strict=True)
    )
    return max(1, min(floor(contracts * CONTRACT), MAX_DEPTH))


class Curve:
    """The prices that a house quotes, and the contracts between even odds and each of them."""

    def __init__(self, depth: int, payout: int, tick: int) -> None:
        step = tick * -(-(payout // tick - 1) // MAX_LEVELS)
        self.prices: list[int] = []
        self.totals: list[int] = []
        for price in range(step, payout, step):
            total = floor(depth / CONTRACT * log(price / (payout - price)))
            if not self.totals or total > self.totals[-1]:
                self.prices.append(price)
                self.totals.append(total)
        gaps = (higher - lower for lower, higher in pairwise(self.totals))
        self.sizes = dict(zip(self.prices[1:], gaps, strict=True))

    def total_up_to(self, price: int) -> int | None:
        index = bisect_right(self.prices, price)
        return self.totals[index - 1] if index else None


class Quotes(NamedTuple):
    """What the house offers to buyers of one side. Only the best level's size ever changes."""

    curve: Curve
    best_price: int
    best_size: int

    def prices(self) -> Iterator[int]:
        """Cheapest first."""
        yield self.best_price
        yield from self.curve.prices[bisect_right(self.curve.prices, self.best_price) :]

    def size_at(self, price: int) -> int:
        if price <= self.best_price:
            return self.best_size if price == self.best_price else 0
        return self.curve.sizes.get(price, 0)


def changed_prices(old: Quotes | None, new: Quotes | None) -> list[int]:
    if old == new:
        return []
    if old is None or new is None or old.curve is not new.curve:
        return [price for quotes in (old, new) if quotes for price in quotes.prices()]
    low, high = sorted((old.best_price, new.best_price))
    prices = old.curve.prices
    between = prices[bisect_left(prices, low) : bisect_right(prices, high)]
    return [price for price in {low, high, *between} if old.size_at(price) != new.size_at(price)]


class House:
    """Outcomes go by their place in the event. In a yes/no market, YES is 0 and NO is 1."""

    def __init__(
        self, account: str, depth: int, weights: list[int], payout: int, tick: int
    ) -> None:
        self.account = account
        self._depth = depth
        self._weights = weights
        self._curve = Curve(depth, payout, tick)
        self._payout = payout
        self.has_moved = False  # Since it last looked for resting orders that it has passed.
        self._weigh()

    def move(self, outcome: int, yes_sold: int) -> None:
        self._weights[outcome] += yes_sold * CONTRACT
        self.has_moved = True
        self._weigh()

    def chance(self, outcome: int) -> float:
        return self._terms[outcome] / self._sum

    def log_chances(self) -> list[float]:
        """Right even where a chance is too small for a float."""
        log_sum = log(self._sum)
        return [(weight - self._top) / self._depth - log_sum for weight in self._weights]

    def on_offer(self, outcome: int, is_yes: bool, price: int) -> int:
        """How many contracts of one side it would sell at this price."""
        total = self._curve.total_up_to(price)
        return 0 if total is None else max(total - self._sold(outcome, is_yes), 0)

    def quotes(self, outcome: int, is_yes: bool, lowest_price: int) -> Quotes | None:
        """What its curve would offer for less than `lowest_price` is offered at that price."""
        curve, sold = self._curve, self._sold(outcome, is_yes)
        first = bisect_right(curve.totals, sold)
        if first == len(curve.totals) or lowest_price >= self._payout:
            return None
        if curve.prices[first] >= lowest_price:
            return Quotes(curve, curve.prices[first], curve.totals[first] - sold)
        return Quotes(curve, lowest_price, self.on_offer(outcome, is_yes, lowest_price))

    def _weigh(self) -> None:
        depth, top = self._depth, max(self._weights)
        self._top = top
        self._terms = [exp((weight - top) / depth) for weight in self._weights]
        self._sum = fsum(self._terms)

    def _sold(self, outcome: int, is_yes: bool) -> int:
        """Where one side stands on the curve: depth * logit(chance), rounded up."""
        terms = self._terms
        if terms[outcome] == 1:  # The favourite's rivals could be lost in the rounding of the sum.
            rivals = fsum(terms[:outcome] + terms[outcome + 1 :])
        else:
            rivals = self._sum - terms[outcome]
        lead = self._weights[outcome] - self._top - round(self._depth * log(rivals))
        return -(-lead // CONTRACT) if is_yes else -(lead // CONTRACT)
