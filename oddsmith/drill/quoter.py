"""The drill's bot, whose orders are in a group and run into the limits on exposure."""

from oddsmith.drill.participant import Floor, Json, Round
from oddsmith.drill.trader import Trader

LIMITS = (15, 40, 80)
WINDOWS_MS = (1000, 86_400_000)


class Quoter(Trader):
    """It resets its group only after a trip, so each order's fills belong to one round."""

    def __init__(self, floor: Floor, side: str, seed: str) -> None:
        super().__init__(floor, f"quoter-{side}", seed)
        self._side = side

    @property
    def _round(self) -> Round:
        return self.book.rounds[-1]

    def prepare(self) -> None:
        super().prepare()
        self._make_group()

    def _act(self) -> None:
        weights = {self._quote: 10, self._quote_capped: 10, self._cancel_group: 1}
        self._rng.choices(list(weights), list(weights.values()))[0]()

    def _quote(self) -> None:
        self._place_in_group(self._order())

    def _quote_capped(self) -> None:
        """One side, and never an event's last outcome: with nothing to redeem, the verdict can
        work out its cost from the trades alone.
        """
        name, markets = self._rng.choice(list(self._floor.capped.items()))
        order = self._order_in(markets, self._side) | {"market": self._rng.choice(markets[:2])}
        if self._rng.random() < 0.25:  # Makes room under the limit.
            order |= {"action": "sell", "type": "market", "price": None}
        if self._place_in_group(order) == "LIMIT_REACHED":
            self.book.exercised[f"buys refused by maxExposure in {name}"] += 1

    def _place_in_group(self, order: Json) -> str | None:
        """Gives the error's code, if it is refused."""
        tag = self._new_id()
        self._round.tags.append(tag)
        order |= {"clientOrderId": tag, "group": self._round.group}
        answer = self._insist("POST", "/v1/orders", order).json()
        self._note(tag, answer)
        code: str | None = answer.get("error", {}).get("code")
        if code == "GROUP_TRIPPED":
            self._round.has_tripped = True
            self._start_again()
        elif code == "INVALID":
            self.book.faults.append(f"Order {order} was answered {answer}")
        return code

    def _start_again(self) -> None:
        last = self._round
        path = f"/v1/order-groups/{last.group}"
        # A reset is sent once. One that was not answered might yet run, in the next round.
        reset = self._send("POST", f"{path}/reset") if self._rng.random() < 0.7 else None
        if reset is not None and reset.is_success:
            self.book.rounds.append(Round(last.group, last.limit, last.window_ms))
            self.book.exercised["group resets"] += 1
        else:
            self._insist("DELETE", path)
            self._make_group()

    def _make_group(self) -> None:
        new = Round(self._new_id(), self._rng.choice(LIMITS), self._rng.choice(WINDOWS_MS))
        terms = {"contractsLimit": new.limit, "windowSeconds": new.window_ms / 1000}
        self._insist("POST", "/v1/order-groups", {"group": new.group} | terms).raise_for_status()
        self.book.rounds.append(new)

    def _cancel_group(self) -> None:
        group = self._round.group
        reply = self._insist("DELETE", f"/v1/orders?group={group}").raise_for_status().json()
        self._round.cancelled_ids += map(int, reply["orderIds"])
        self.book.exercised["cancels by group"] += 1
        listed = self._insist("GET", f"/v1/orders/open?group={group}").raise_for_status().json()
        if listed:
            self.book.faults.append(f"Group {group} was cancelled, and then still had {listed}")
