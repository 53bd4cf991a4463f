"""What the engine can be asked. Values are already checked for type and range."""

from typing import Any, ClassVar

import msgspec
from msgspec import UNSET, Struct, UnsetType

from engine.money import RATE_UNIT, UNIT, short_text
from engine.records import Action, OrderType, Outcome, SelfTrade, Side, TimeInForce


class Command(Struct, tag_field="command", omit_defaults=True, gc=False):
    """Defaults are left out of the encoding, so a new field does not change fingerprints."""

    writes: ClassVar[bool] = True

    @classmethod
    def name(cls) -> str:
        return str(cls.__struct_config__.tag)


class Query(Command):
    writes: ClassVar[bool] = False


class Listing(Query, kw_only=True):
    """A query whose answer can be long, so that its effort is charged to whoever asks."""

    reader: str = ""


class Chore(Query):
    """Sent by the exchange itself, so left out of Flower and the metrics."""


class CreateOrder(Command, tag="CREATE_ORDER"):
    user_id: str
    market: str
    side: Side
    quantity: int
    price: int = 0
    action: Action = "buy"
    type: OrderType = "limit"
    time_in_force: TimeInForce = "gtc"
    max_cost: int | None = None
    post_only: bool = False
    self_trade: SelfTrade = "cancel_taker"
    expires_ms: int | None = None
    deadline_ms: int | None = None
    client_order_id: str | None = None


class OrderCommand(Command):
    """Names one open order. Only an operator may leave out `user_id`."""

    user_id: str | None = None
    order_id: str | None = None
    client_order_id: str | None = None
    market: str | None = None


class CancelOrder(OrderCommand, tag="CANCEL_ORDER"):
    pass


class AmendOrder(OrderCommand, tag="AMEND_ORDER"):
    price: int | None = None
    quantity: int | None = None


class CancelAll(Command, tag="CANCEL_ALL"):
    user_id: str
    market: str | None = None
    reason: str = "requested"


class SuspendUser(Command, tag="SUSPEND_USER"):
    user_id: str
    suspended: bool


class RunTimers(Command, tag="RUN_TIMERS"):
    """Run the timers that are due, for as long as the next one is this market's."""

    market: str


class Transfer(Command):
    user_id: str
    amount: int
    txn_id: str


class OnRamp(Transfer, tag="ON_RAMP"):
    pass


class OffRamp(Transfer, tag="OFF_RAMP"):
    pass


class CreateMarket(Command, tag="CREATE_MARKET"):
    market: str
    title: str
    description: str = ""
    resolution_source: str = ""
    payout: int = 10 * UNIT
    tick: int = UNIT // 10
    fee_rate: int = 0
    opens_ms: int | None = None
    closes_ms: int | None = None


class EditMarket(Command, tag="EDIT_MARKET"):
    market: str
    title: str | None = None
    description: str | None = None
    resolution_source: str | None = None
    opens_ms: int | UnsetType | None = UNSET
    closes_ms: int | UnsetType | None = UNSET


class PauseMarket(Command, tag="PAUSE_MARKET"):
    market: str


class ResumeMarket(Command, tag="RESUME_MARKET"):
    market: str
    closes_ms: int | None = None


class CloseMarket(Command, tag="CLOSE_MARKET"):
    market: str


class SettleMarket(Command, tag="SETTLE_MARKET"):
    market: str
    outcome: Outcome | None = None
    yes_value: int | None = None


class PreviewSettlement(Query, tag="PREVIEW_SETTLEMENT"):
    market: str
    outcome: Outcome | None = None
    yes_value: int | None = None
    limit: int = 100
    cursor: str = ""


class GetDepth(Listing, tag="GET_DEPTH"):
    market: str
    levels: int | None = None


class GetOpenOrders(Listing, tag="GET_OPEN_ORDERS"):
    user_id: str
    market: str | None = None


class GetAccount(Listing, tag="GET_ACCOUNT"):
    user_id: str


class GetMarket(Query, tag="GET_MARKET"):
    market: str


class GetFees(Query, tag="GET_FEES"):
    pass


class GetLedgers(Query, tag="GET_LEDGERS"):
    """For the audit: the very rows that memory holds for some users."""

    user_ids: list[str]


class ReportStreams(Chore, tag="REPORT_STREAMS"):
    """For a gateway: publish on `channel` where streams stand, and snapshots of some of them."""

    channel: str
    streams: list[str]
    snapshots: list[str]


class Tick(Chore, tag="TICK"):
    """Asks nothing. Like any message, it makes the matcher run what is due."""


_MONEY_FIELDS = {"price", "max_cost", "amount", "payout", "tick", "yes_value"}


def describe(command: Command) -> dict[str, Any]:
    """The command's fields for people to read, with money in whole units."""
    fields: dict[str, Any] = msgspec.to_builtins(command)
    del fields["command"]
    for name in _MONEY_FIELDS & fields.keys():
        fields[name] = short_text(fields[name])
    if "fee_rate" in fields:
        fields["fee_rate"] /= RATE_UNIT
    return fields
