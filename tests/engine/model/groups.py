"""Order groups: their counts of fills, and what tripping does."""

from dataclasses import dataclass, field

from msgspec import UNSET

from tests.engine.model.holdings import Holdings
from tests.engine.model.parts import moment, refuse_if

MOST_GROUPS = 1000


@dataclass(eq=False)
class Group:
    limit: int | None
    window_ms: int
    steps: list = field(default_factory=list)  # Each is a list of fills: a time and a quantity.
    tripped_ms: int | None = None

    def live_steps(self, now_ms):
        """A step lasts as long as its latest fill."""
        return [step for step in self.steps if now_ms < step[-1][0] + self.window_ms]

    def filled(self, now_ms):
        return sum(quantity for step in self.live_steps(now_ms) for _, quantity in step)

    def is_full(self, now_ms, more=0):
        return self.limit is not None and self.filled(now_ms) + more >= self.limit

    def count(self, now_ms, quantity):
        step_ms = self.window_ms // 100
        if not self.steps or self.steps[-1][-1][0] // step_ms != now_ms // step_ms:
            self.steps.append([])
        self.steps[-1].append((now_ms, quantity))


class Groups(Holdings):
    def group_of(self, order):
        return self.groups.get((order.terms.user_id, order.terms.group))

    def group(self, command):
        refuse_if(NOT_FOUND=(command.user_id, command.group) not in self.groups)
        return self.groups[command.user_id, command.group]

    def create_order_group(self, command):
        user, key = command.user_id, (command.user_id, command.group)
        if key not in self.groups:
            refuse_if(LIMIT_REACHED=sum(owner == user for owner, _ in self.groups) >= MOST_GROUPS)
            self.groups[key] = Group(None, 15_000)
        group = self.groups[key]
        limit = group.limit if command.contracts_limit is UNSET else command.contracts_limit
        group.steps = group.live_steps(self.now_ms) if limit else []
        group.limit, group.window_ms = limit, command.window_ms or group.window_ms
        self.seen["group changed with a count"] += bool(group.steps)
        self._trip_if_full(group, "by a lower limit")
        self.end_tripped()
        return self.show_group(*key)

    def reset_order_group(self, command):
        group = self.group(command)
        self.seen["tripped group reset"] += group.tripped_ms is not None
        group.steps, group.tripped_ms = [], None
        return self.get_order_group(command)

    def delete_order_group(self, command):
        group = self.group(command)
        orders = [order for order in self.resting if self.group_of(order) is group]
        self.seen["group deleted with orders"] += bool(orders)
        del self.groups[command.user_id, command.group]
        return self.cancel(orders, "requested")

    def get_order_group(self, command):
        self.group(command)
        return self.show_group(command.user_id, command.group)

    def get_order_groups(self, command):
        return [self.show_group(*key) for key in sorted(self.groups) if key[0] == command.user_id]

    def show_group(self, user, name):
        group = self.groups[user, name]
        return {
            "group": name,
            "contractsLimit": group.limit,
            "windowSeconds": group.window_ms / 1000,
            "filled": group.filled(self.now_ms),
            "tripped": group.tripped_ms is not None,
            "trippedAt": moment(group.tripped_ms),
            "deleted": False,
        }

    def count_fill(self, order, quantity, how):
        group = self.group_of(order)
        if group and group.limit is not None:
            self.seen["fill after others left the window"] += (
                group.live_steps(self.now_ms) != group.steps
            )
            group.count(self.now_ms, quantity)
            self.seen["fills of two times in one step"] += group.steps[-1][0][0] < self.now_ms
            self._trip_if_full(group, how)

    def end_tripped(self):
        for order in list(self.resting):
            if (group := self.group_of(order)) and group.tripped_ms is not None:
                self.end(order, "cancelled", "group_tripped")
                self.seen[f"tripped group's {order.terms.action} pulled"] += 1
        self.redeem()

    def _trip_if_full(self, group, how):
        if group.tripped_ms is None and group.is_full(self.now_ms):
            group.tripped_ms = self.now_ms
            self.seen[f"trips {how}"] += 1
