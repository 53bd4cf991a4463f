"""What callers may send: the `data` of each message, and who may send it.

Defaults belong to the commands in `engine.rules`.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

from engine import money, records
from engine.commands import Command
from engine.errors import invalid
from engine.exchange import COMMANDS
from engine.rules import markets, orders, queries, settlement, transfers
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

# "public" is anyone, or any member if the exchange is members-only; "open" is always anyone.
Access = Literal["open", "public", "user", "operator"]


class Message(NamedTuple):
    """One type of message: what it becomes, how its data is checked, and who may send it."""

    command: type[Command]
    schema: type[Schema]
    access: Access
    preset: Mapping[str, object] = {}  # Fields of the command that the caller does not give.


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


class ForMarket(Schema):
    market = MarketId(required=True)


class CreateOrder(ForUser, ForMarket):
    side = Choice(get_args(records.Side), required=True)
    action = Choice(get_args(records.Action), about="buy unless given.")
    type = Choice(get_args(records.OrderType), about="limit unless given.")
    price = price(about="Of the side named. On a market order, the worst price to accept.")
    quantity = quantity(required=True)
    time_in_force = Choice(get_args(records.TimeInForce), about="gtc unless given.")
    max_cost = Money(money.MAX_CASH, about="The most that a market buy may spend, fee included.")
    post_only = Flag(about="Refuse the order if it would reach a resting one.")
    self_trade = Choice(get_args(records.SelfTrade), about="cancel_taker unless given.")
    expires_ms = Moment(data_key="expiresAt", about="When the resting order ends.")
    deadline_ms = Moment(data_key="deadline", about="Refuse the order if it arrives after this.")
    client_order_id = Token(about="Makes a retry safe: the same id and content run once.")

    def check(self, fields: dict[str, Any]) -> None:
        is_market = fields.get("type") == "market"
        if not is_market and "price" not in fields:
            raise invalid("price", "is required on a limit order")
        if "max_cost" in fields and (not is_market or fields.get("action") == "sell"):
            raise invalid("maxCost", "applies only to a market buy")
        if fields.get("post_only") and (is_market or fields.get("time_in_force", "gtc") != "gtc"):
            raise invalid("postOnly", "applies only to a gtc limit order")


class CancelOrder(ForUserInMarket):
    order_id = Token()
    client_order_id = Token(about="Names the order, in place of orderId.")

    def check(self, fields: dict[str, Any]) -> None:
        if ("order_id" in fields) == ("client_order_id" in fields):
            raise invalid("orderId", "or clientOrderId is required, and not both")


class AmendOrder(CancelOrder):
    price = price()
    quantity = quantity(about="The new total, including what has filled.")

    def check(self, fields: dict[str, Any]) -> None:
        super().check(fields)
        if "price" not in fields and "quantity" not in fields:
            raise invalid("price", "or quantity is required")


class WithdrawFees(Schema):
    amount = Money(money.MAX_CASH, required=True)
    txn_id = Token(required=True, about="Moves money once, however often it is sent.")


class Transfer(WithdrawFees):
    user_id = UserId(required=True)


class GetDepth(ForMarket):
    levels = Whole(1, money.MAX_PRICE_STEPS, about="Best levels on each side; all unless given.")


class MarketText(ForMarket):
    title = Text(300, shortest=1)
    description = Text(5000, lines=True)
    resolution_source = Text(1000, lines=True)


class CreateMarket(MarketText):
    title = Text(300, shortest=1, required=True)
    payout = Money(money.MAX_PAYOUT, low=money.UNIT // 100, places=2, about="10 unless given.")
    tick = price(about="The step between prices; 0.1 unless given.")
    fee_rate = Fixed(0, money.MAX_FEE_RATE, money.RATE_PLACES, money.RATE_PLACES)
    opens_ms = Moment(data_key="opensAt")
    closes_ms = Moment(data_key="closesAt")


class EditMarket(MarketText):
    opens_ms = Moment(data_key="opensAt", allow_none=True, about="null opens the market now.")
    closes_ms = Moment(data_key="closesAt", allow_none=True, about="null removes the time.")


class ResumeMarket(ForMarket):
    closes_ms = Moment(data_key="closesAt", about="A new closing time.")


class SettleMarket(ForMarket):
    outcome = Choice(get_args(records.Outcome))
    yes_value = price(low=0, about="What one YES pays, in place of outcome.")

    def check(self, fields: dict[str, Any]) -> None:
        if ("outcome" in fields) == ("yes_value" in fields):
            raise invalid("outcome", "or yesValue is required, and not both")


class PreviewSettlement(SettleMarket):
    limit = page_size()
    cursor = UserId(about="The `next` of the page before.")


# Each is a Celery task, a message of a batch and a WebSocket message, under its command's name.
MESSAGES = {
    message.command.name(): message
    for message in (
        Message(orders.CreateOrder, CreateOrder, "user"),
        Message(orders.CancelOrder, CancelOrder, "user"),
        Message(orders.AmendOrder, AmendOrder, "user"),
        Message(orders.CancelAll, ForUserInMarket, "user"),
        Message(queries.GetOpenOrders, ForUserInMarket, "user"),
        Message(queries.GetAccount, ForUser, "user"),
        Message(queries.GetDepth, GetDepth, "public"),
        Message(queries.GetMarket, ForMarket, "public"),
        Message(transfers.OnRamp, Transfer, "operator"),
        Message(transfers.OffRamp, Transfer, "operator"),
        Message(queries.GetFees, Nothing, "operator"),
        Message(markets.CreateMarket, CreateMarket, "operator"),
        Message(markets.EditMarket, EditMarket, "operator"),
        Message(markets.PauseMarket, ForMarket, "operator"),
        Message(markets.ResumeMarket, ResumeMarket, "operator"),
        Message(markets.CloseMarket, ForMarket, "operator"),
        Message(settlement.SettleMarket, SettleMarket, "operator"),
        Message(settlement.PreviewSettlement, PreviewSettlement, "operator"),
    )
}
MESSAGES["WITHDRAW_FEES"] = Message(
    transfers.OffRamp, WithdrawFees, "operator", {"user_id": records.FEE_ACCOUNT}
)
if _unknown := {message.command for message in MESSAGES.values()}.difference(COMMANDS):
    raise TypeError(f"{_unknown} must be in engine.rules, with a tag in capitals")
