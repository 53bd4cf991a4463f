"""Deposits and withdrawals: the only ways in which cash enters or leaves."""

from engine import receipts
from engine.commands import OnRamp, Transfer
from engine.errors import Refusal
from engine.money import MAX_CASH, MAX_STORED, short_text
from engine.public import replies
from engine.public.replies import Transferred
from engine.state import State


def transfer(state: State, command: Transfer) -> Transferred:
    key, fingerprint = receipts.transfer_key(command.txn_id), receipts.fingerprint_of(command)
    if first_reply := state.receipts.recall(key, fingerprint, Transferred):
        return first_reply
    account, totals, amount = state.account(command.user_id), state.totals, command.amount
    if isinstance(command, OnRamp):
        if totals.deposited - totals.withdrawn + amount > MAX_CASH:
            raise Refusal("LIMIT_REACHED", f"the exchange can hold {short_text(MAX_CASH)} in all")
        if totals.deposited + amount > MAX_STORED:
            raise Refusal("LIMIT_REACHED", "the sum of all deposits ever made would be too large")
        totals.deposited += amount
        movement = state.move_cash(account, "deposit", amount)
    else:
        if amount > account.balance.available:
            raise Refusal(
                "INSUFFICIENT_FUNDS",
                f"cannot withdraw {short_text(amount)}: "
                f"{short_text(account.balance.available)} is available",
            )
        totals.withdrawn += amount
        movement = state.move_cash(account, "withdrawal", -amount)
    movement.txn_id = command.txn_id
    reply = replies.transferred(movement)
    state.receipts.keep(key, fingerprint, reply)
    return reply
