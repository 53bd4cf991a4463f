"""The only code that moves cash and contracts.

Cash comes in by deposit and leaves by withdrawal. In between it is in a balance, or backs the
contracts of a market or an event. `check` holds every commit to that. That each sum reached the
right user, with a posting to show for it, is for the audit to prove.
"""

from engine.ledger.funding import budget, deposit, lock, require_funded, require_room, withdraw
from engine.ledger.payouts import correct, difference, owed, pay_out, stake_of
from engine.ledger.proof import Unbalanced, check
from engine.ledger.sets import convert, free_cash, redeem, redeem_pairs, redeem_sets
from engine.ledger.trades import post_trade

__all__ = [
    "Unbalanced",
    "budget",
    "check",
    "convert",
    "correct",
    "deposit",
    "difference",
    "free_cash",
    "lock",
    "owed",
    "pay_out",
    "post_trade",
    "redeem",
    "redeem_pairs",
    "redeem_sets",
    "require_funded",
    "require_room",
    "stake_of",
    "withdraw",
]
