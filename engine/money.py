"""Money is a whole number of ten-thousandths. This module holds its limits and spellings."""

from functools import cache, lru_cache
from typing import Annotated, get_args, get_type_hints

# Fields of these types are shown to people in whole units.
Money = Annotated[int, "money"]
Rate = Annotated[int, "rate"]

PLACES = 4
UNIT = 10_000
RATE_PLACES = 6
RATE_UNIT = 1_000_000

MAX_STORED = 2**63 - 1
MAX_CASH = 10**13 * UNIT
MAX_PAYOUT = 1_000_000 * UNIT
MAX_QUANTITY = 1_000_000_000
MAX_FEE_RATE = RATE_UNIT // 4
MAX_PRICE_STEPS = 10_000


@lru_cache(maxsize=4096)
def cash_text(amount: int) -> str:
    """Spell an amount with all four places: 55000 is "5.5000"."""
    if amount <= 0:
        return "-" + cash_text(-amount) if amount else "0.0000"
    digits = str(amount).zfill(PLACES + 1)
    return f"{digits[:-PLACES]}.{digits[-PLACES:]}"


def short_text(amount: int) -> str:
    """Spell an amount without trailing zeros: 55000 is "5.5"."""
    return cash_text(amount).rstrip("0").rstrip(".")


def price_number(price: int) -> float:
    """Give a price as a JSON number. It has at most 11 digits, so the float prints exactly."""
    return price / UNIT


def taker_fee(weight: int, fee_rate: int, payout: int) -> int:
    """The fee, rounded up, on fills whose sum of qty * p * (payout - p) is `weight`."""
    return -(-weight * fee_rate // (payout * RATE_UNIT))


@cache
def fields_of_type(struct: type, wanted: object) -> frozenset[str]:
    """The fields that hold `Money`, or a `Rate`: alone, as a dict's values, or else None."""

    def holds(hint: object) -> bool:
        return hint == wanted or any(map(holds, get_args(hint)))

    hints = get_type_hints(struct, include_extras=True).items()
    return frozenset(name for name, hint in hints if holds(hint))
