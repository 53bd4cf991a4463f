"""Every message that callers may send: its command, its schema, and who may send it."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from engine.commands import Command
from engine.exchange import COMMANDS
from engine.records import FEE_ACCOUNT
from engine.rules import (
    conversion,
    creation,
    editing,
    markets,
    order_groups,
    orders,
    previews,
    queries,
    settlement,
    subsidies,
    transfers,
)
from tasks.messages import questions, schemas
from tasks.messages.parsing import Schema

# "public" is anyone, or any member if the exchange is members-only; "open" is always anyone.
Access = Literal["open", "public", "user", "operator"]


class Message(NamedTuple):
    """One type of message: what it becomes, how its data is checked, and who may send it."""

    command: type[Command]
    schema: type[Schema]
    access: Access
    preset: Mapping[str, object] = {}  # Fields of the command that the caller does not give.


# Each is a Celery task, a message of a batch and a WebSocket message, under its command's name.
MESSAGES = {
    message.command.name(): message
    for message in (
        Message(orders.CreateOrder, schemas.CreateOrder, "user"),
        Message(orders.CancelOrder, schemas.OneOrder, "user"),
        Message(orders.AmendOrder, schemas.AmendOrder, "user"),
        Message(orders.CancelAll, schemas.OrderFilter, "user"),
        Message(queries.GetQueuePlace, schemas.OneOrder, "user"),
        Message(order_groups.CreateOrderGroup, schemas.CreateOrderGroup, "user"),
        Message(order_groups.ResetOrderGroup, schemas.ForGroup, "user"),
        Message(order_groups.DeleteOrderGroup, schemas.ForGroup, "user"),
        Message(order_groups.GetOrderGroup, schemas.ForGroup, "user"),
        Message(order_groups.GetOrderGroups, schemas.ForUser, "user"),
        Message(conversion.Convert, questions.Convert, "user"),
        Message(queries.GetOpenOrders, schemas.OrderFilter, "user"),
        Message(queries.GetAccount, schemas.ForUser, "user"),
        Message(queries.GetDepth, schemas.GetDepth, "public"),
        Message(queries.GetMarket, schemas.ForMarket, "public"),
        Message(queries.GetEvent, questions.ForEvent, "public"),
        Message(markets.GetExchangeStatus, schemas.Nothing, "public"),
        Message(markets.PauseExchange, schemas.Nothing, "operator"),
        Message(markets.ResumeExchange, schemas.Nothing, "operator"),
        Message(transfers.FreezeWithdrawals, schemas.FreezeWithdrawals, "operator"),
        Message(transfers.OnRamp, schemas.Transfer, "operator"),
        Message(transfers.OffRamp, schemas.Transfer, "operator"),
        Message(queries.GetFees, schemas.Nothing, "operator"),
        Message(creation.CreateMarket, questions.CreateMarket, "operator"),
        Message(editing.EditMarket, questions.EditMarket, "operator"),
        Message(markets.PauseMarket, schemas.ForMarket, "operator"),
        Message(markets.ResumeMarket, questions.ResumeMarket, "operator"),
        Message(markets.CloseMarket, schemas.ForMarket, "operator"),
        Message(subsidies.SubsidizeMarket, questions.SubsidizeMarket, "operator"),
        Message(previews.PreviewSettlement, questions.PreviewMarket, "operator"),
        Message(settlement.SettleMarket, questions.SettleMarket, "operator"),
        Message(previews.PreviewCorrection, questions.PreviewMarket, "operator"),
        Message(settlement.CorrectMarket, questions.CorrectMarket, "operator"),
        Message(creation.CreateEvent, questions.CreateEvent, "operator"),
        Message(editing.EditEvent, questions.EditEvent, "operator"),
        Message(markets.PauseEvent, questions.ForEvent, "operator"),
        Message(markets.ResumeEvent, questions.ResumeEvent, "operator"),
        Message(markets.CloseEvent, questions.ForEvent, "operator"),
        Message(subsidies.SubsidizeEvent, questions.SubsidizeEvent, "operator"),
        Message(previews.PreviewEventSettlement, questions.PreviewEvent, "operator"),
        Message(settlement.SettleEvent, questions.SettleEvent, "operator"),
        Message(previews.PreviewEventCorrection, questions.PreviewEvent, "operator"),
        Message(settlement.CorrectEvent, questions.CorrectEvent, "operator"),
    )
}
MESSAGES["WITHDRAW_FEES"] = Message(
    transfers.OffRamp, schemas.FeeTransfer, "operator", {"user_id": FEE_ACCOUNT}
)
if _unknown := {message.command for message in MESSAGES.values()}.difference(COMMANDS):
    raise TypeError(f"{_unknown} must be in engine.rules, with a tag in capitals")
