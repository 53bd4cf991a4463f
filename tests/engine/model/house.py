"""The curve of docs/house.md. Depth and weights are kept in whole millionths of a contract."""

from functools import lru_cache
from itertools import count
from math import ceil, exp, floor, log

MILLION = 1_000_000
MOST_CONTRACTS = 100_000_000
MOST_LEVELS = 200


def log_of_sum(logs):
    top = max(logs)
    return top + log(sum(exp(each - top) for each in logs))


@lru_cache(maxsize=64)
def quoted_prices(payout, tick):
    grids = (range(n * tick, payout, n * tick) for n in count(1))
    return next(grid for grid in grids if len(grid) <= MOST_LEVELS)


class House:
    def __init__(self, worths, log_chances, payout, tick):
        """`worths` is what it would have if each outcome won."""
        contracts = min(w / (payout * -ln_p) for w, ln_p in zip(worths, log_chances, strict=True))
        self.depth = max(floor(min(contracts, MOST_CONTRACTS) * MILLION), 1)
        # Only their differences matter, so they are rounded with the last at zero.
        self.weights = [round(self.depth * (ln_p - log_chances[-1])) for ln_p in log_chances]
        self.payout = payout
        self.prices = quoted_prices(payout, tick)

    def log_chances(self):
        scaled = [weight / self.depth for weight in self.weights]
        total = log_of_sum(scaled)
        return [each - total for each in scaled]

    def chance(self, outcome):
        return round(exp(self.log_chances()[outcome]) * MILLION) / MILLION

    def sell(self, outcome, side, quantity):
        self.weights[outcome] += quantity * MILLION * (1 if side == "yes" else -1)

    def offers(self, outcome, side):
        """Each price at which the curve sells this side, cheapest first, and how many there."""
        rivals = [w / self.depth for index, w in enumerate(self.weights) if index != outcome]
        b_logit = self.weights[outcome] - round(self.depth * log_of_sum(rivals))
        start = ceil((b_logit if side == "yes" else -b_logit) / MILLION)
        return _offers(self.depth / MILLION, start, self.prices, self.payout)


@lru_cache(maxsize=4096)
def _offers(b, start, prices, payout):
    offers, cheaper = [], 0
    for price in prices:
        up_to_here = floor(b * log(price / (payout - price))) - start
        if up_to_here > cheaper:
            offers.append((price, up_to_here - cheaper))
            cheaper = up_to_here
    return tuple(offers)
