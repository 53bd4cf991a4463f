"""Deposits and withdrawals: the only ways in which cash enters or leaves."""

from engine import ledger, receipts
from engine.commands import Command
from engine.money import Money
from engine.public import replies
from engine.public.replies import Transferred
from engine.state import State


class Transfer(Command):
    user_id: str
    amount: Money
    txn_id: str
    memo: str | None = None

    def receipt_key(self) -> str:
        return receipts.transfer_key(self.txn_id)

    def run(self, state: State) -> Transferred:
        key, fingerprint = self.receipt_key(), receipts.fingerprint_of(self)
        if first_reply := state.receipts.recall(key, fingerprint, Transferred):
            return first_reply
        move = ledger.deposit if isinstance(self, OnRamp) else ledger.withdraw
        movement = move(state, state.account(self.user_id), self.amount)
        movement.txn_id, movement.memo = self.txn_id, self.memo
        reply = replies.transferred(movement)
        state.receipts.keep(key, fingerprint, reply)
        return reply


class OnRamp(Transfer, tag="ON_RAMP"):
    reply_type = "ON_RAMPED"


class OffRamp(Transfer, tag="OFF_RAMP"):
    reply_type = "OFF_RAMPED"


class FreezeWithdrawals(Command, tag="FREEZE_WITHDRAWALS"):
    reply_type = "WITHDRAWALS"

    user_id: str
    frozen: bool

    def run(self, state: State) -> replies.Withdrawals:
        balance = state.account(self.user_id).balance
        if balance.withdrawals_frozen != self.frozen:
            balance.withdrawals_frozen = self.frozen
            state.touched.add(balance)
        return replies.Withdrawals(self.user_id, self.frozen)
