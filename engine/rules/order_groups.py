"""Making, resetting and deleting order groups. Matching is what counts their fills."""

from msgspec import UNSET, UnsetType

from engine import matching
from engine.commands import Command, Listing
from engine.errors import Refusal
from engine.groups import Group
from engine.public import replies
from engine.records import OrderGroup
from engine.rules.orders import CancelAll
from engine.state import State

MAX_GROUPS = 1000
USUAL_WINDOW_MS = 15_000


class GroupCommand(Command):
    reply_type = "ORDER_GROUP"

    user_id: str
    group: str

    def find(self, state: State) -> Group:
        return state.account(self.user_id).group(self.group)

    def reply(self, state: State) -> replies.OrderGroup:
        return replies.order_group(self.find(state), state.totals.time_ms)


class CreateOrderGroup(GroupCommand, tag="CREATE_ORDER_GROUP"):
    """For a group that exists, what is left out stays: no limit may be lost by a slip."""

    contracts_limit: int | UnsetType | None = UNSET
    window_ms: int | None = None

    def run(self, state: State) -> replies.OrderGroup:
        groups = state.account(self.user_id).groups
        if self.group not in groups and len(groups) >= MAX_GROUPS:
            raise Refusal("LIMIT_REACHED", f"a user may have {MAX_GROUPS} order groups; delete one")
        new = Group(OrderGroup(self.user_id, self.group, None, USUAL_WINDOW_MS))
        group = groups.setdefault(self.group, new)
        limit = group.row.contracts_limit if self.contracts_limit is UNSET else self.contracts_limit
        group.set_limit(state.totals.time_ms, limit, self.window_ms or group.row.window_ms)
        state.group_changed(group)
        matching.end_tripped(state)
        return self.reply(state)


class ResetOrderGroup(GroupCommand, tag="RESET_ORDER_GROUP"):
    def run(self, state: State) -> replies.OrderGroup:
        group = self.find(state)
        group.clear_count()
        group.row.tripped_ms = None
        state.group_changed(group)
        return self.reply(state)


class DeleteOrderGroup(GroupCommand, tag="DELETE_ORDER_GROUP"):
    reply_type = "ORDERS_CANCELLED"
    is_cancel = True

    def run(self, state: State) -> replies.OrdersCancelled:
        cancelled = CancelAll(self.user_id, group=self.group).run(state)
        group = state.account(self.user_id).groups.pop(self.group)
        group.row.deleted = True
        state.group_changed(group)
        return cancelled


class GetOrderGroup(GroupCommand, tag="GET_ORDER_GROUP"):
    writes = False

    def run(self, state: State) -> replies.OrderGroup:
        return self.reply(state)


class GetOrderGroups(Listing, tag="GET_ORDER_GROUPS"):
    reply_type = "ORDER_GROUPS"

    user_id: str

    def run(self, state: State) -> list[replies.OrderGroup]:
        groups, now_ms = state.account(self.user_id).groups, state.totals.time_ms
        state.effort.spend(self.reader, now_ms, len(groups))
        return [replies.order_group(groups[name], now_ms) for name in sorted(groups)]
