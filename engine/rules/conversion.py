"""Turning NO in some of an event's outcomes into cash, and YES in the rest."""

from engine import ledger, receipts
from engine.commands import Command
from engine.errors import Refusal
from engine.public import replies
from engine.public.replies import Converted
from engine.rules import lifecycle, orders
from engine.state import State


class Convert(Command, tag="CONVERT"):
    reply_type = "CONVERTED"
    adds_orders = True

    user_id: str
    event: str
    markets: list[str]
    quantity: int
    client_order_id: str | None = None

    def receipt_key(self) -> str | None:
        return self.client_order_id and receipts.order_key(self.user_id, self.client_order_id)

    def run(self, state: State) -> Converted:
        key, fingerprint = self.receipt_key(), receipts.fingerprint_of(self)
        if key and (first_reply := state.receipts.recall(key, fingerprint, Converted)):
            return first_reply
        account = orders.trading_account(state, self.user_id, self.client_order_id)
        event = state.event(self.event)
        lifecycle.require_outcomes(event, "markets", self.markets)
        for market in self.markets:
            orders.open_book(state, market)
            if (held := account.unlocked(market, "no")) < self.quantity:
                raise Refusal(
                    "INSUFFICIENT_POSITION",
                    f"converting needs {self.quantity} NO in {market}, "
                    f"but {held} are held and unlocked",
                )
        movement = ledger.convert(state, event, account, dict.fromkeys(self.markets, self.quantity))
        movement.txn_id = self.client_order_id
        reply = replies.converted(movement)
        if key:
            movement.fingerprint = fingerprint
            state.receipts.keep(key, fingerprint, reply)
        return reply
