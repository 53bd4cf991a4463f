"""The `data` of the messages about orders and cash, and the parts that all schemas share.

Defaults belong to the commands in `engine.rules`.
"""

from typing import Any, get_args

from engine import money, records
from engine.errors import invalid
from tasks.messages.fields import (
    Choice,
    Fixed,
    Flag,
    MarketId,
    Moment,
    Money,
    Text,
    Token,
    UserId,
    Whole,
)
from tasks.messages.parsing import Schema

MAX_PAGE = 1000


def price(**options: Any) -> Money:
    return Money(money.MAX_PAYOUT, **options)


def quantity(**options: Any) -> Whole:
    return Whole(1, money.MAX_QUANTITY, **options)


def page_size() -> Whole:
    return Whole(1, MAX_PAGE, about="Items in a page; 100 unless given.")


class Nothing(Schema):
    pass


class ForUser(Schema):
    user_id = UserId(about="The user for whom an operator acts. Others leave it out.")


class ForUserInMarket(ForUser):
    market = MarketId(about="Only this market.")


class OrderFilter(ForUserInMarket):
    group = MarketId(about="Only this order group.")


class ForMarket(Schema):
    market = MarketId(required=True)


class CreateOrder(ForUser, ForMarket):
    side = Choice(get_args(records.Side), required=True)
    action = Choice(get_args(records.Action), about="buy unless given.")
    type = Choice(get_args(records.OrderType), about="limit unless given.")
    price = price(about="Of the side named. On a market order, the worst price to accept.")
    quantity = quantity(about="A market buy with maxCost may leave it out: as many as that buys.")
    time_in_force = Choice(get_args(records.TimeInForce), about="gtc unless given.")
    max_cost = Money(money.MAX_CASH, about="The most that a market buy may spend, fee included.")
    post_only = Flag(about="Refuse the order if it would reach a resting one.")
    self_trade = Choice(get_args(records.SelfTrade), about="cancel_taker unless given.")
    expires_ms = Moment(data_key="expiresAt", about="When the resting order ends.")
    deadline_ms = Moment(data_key="deadline", about="Refuse the order if it arrives after this.")
    client_order_id = Token(about="Makes a retry safe: the same id and content run once.")
    group = MarketId(about="One of your order groups.")
    cancel_on_pause = Flag(about="End the order when its market pauses.")

    def check(self, fields: dict[str, Any]) -> None:
        is_market = fields.get("type") == "market"
        if not is_market and "price" not in fields:
            raise invalid("price", "is required on a limit order")
        if "max_cost" in fields and (not is_market or fields.get("action") == "sell"):
            raise invalid("maxCost", "applies only to a market buy")
        if "quantity" not in fields and "max_cost" not in fields:
            raise invalid("quantity", "is required, unless a market buy gives maxCost")
        if "quantity" not in fields and fields.get("time_in_force") == "fok":
            raise invalid("quantity", "is required on a fok order")
        if fields.get("post_only") and (is_market or fields.get("time_in_force", "gtc") != "gtc"):
            raise invalid("postOnly", "applies only to a gtc limit order")


class OneOrder(ForUserInMarket):
    order_id = Token()
    client_order_id = Token(about="Names the order, in place of orderId.")

    def check(self, fields: dict[str, Any]) -> None:
        if ("order_id" in fields) == ("client_order_id" in fields):
            raise invalid("orderId", "or clientOrderId is required, and not both")


class AmendOrder(OneOrder):
    price = price()
    quantity = quantity(about="The new total, including what has filled.")

    def check(self, fields: dict[str, Any]) -> None:
        super().check(fields)
        if "price" not in fields and "quantity" not in fields:
            raise invalid("price", "or quantity is required")


class ForGroup(ForUser):
    group = MarketId(required=True)


class CreateOrderGroup(ForGroup):
    contracts_limit = Whole(1, 2**53, allow_none=True, about="Fills that trip it; null for none.")
    window_ms = Fixed(100, 86_400_000, 3, 3, data_key="windowSeconds", about="15 unless given.")


class CashOnce(Schema):
    amount = Money(money.MAX_CASH, required=True)
    txn_id = Token(required=True, about="Moves money once, however often it is sent.")


class FeeTransfer(CashOnce):
    memo = Text(200, about="Shown on the statement.")


class Transfer(FeeTransfer):
    user_id = UserId(required=True)


class FreezeWithdrawals(Schema):
    user_id = UserId(required=True)
    frozen = Flag(required=True)


class GetDepth(ForMarket):
    levels = Whole(1, money.MAX_PRICE_STEPS, about="Best levels on each side; all unless given.")
