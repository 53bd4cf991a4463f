"""The drill's trader, who uses every way of placing an order."""

from engine.public.replies import moment
from oddsmith.drill.participant import Json, Participant

# An order with no clientOrderId is known by its expiry: this time plus its number, in ms.
FAR_FUTURE_MS = 4_000_000_000_000


class Trader(Participant):
    _last: tuple[Json, Json] | None = None

    def prepare(self) -> None:
        super().prepare()
        self._move_cash("/v1/deposits", 1_000_000)

    def _act(self) -> None:
        weights = {
            self._place: 40, self._place_without_id: 20, self._place_batch: 8, self._initiate: 12,
            self._cancel: 12, self._resend: 5, self._transfer: 3, self._convert: 5,
        }  # fmt: skip
        self._rng.choices(list(weights), list(weights.values()))[0]()

    def _order(self, **fields: object) -> Json:
        markets = self._rng.choice(list(self._floor.questions.values()))
        return self._order_in(markets, self._rng.choice(("yes", "no"))) | fields

    def _order_in(self, markets: list[str], side: str) -> Json:
        rng = self._rng
        yes_ticks = 100 // max(len(markets), 2)
        return {
            "market": rng.choice(markets),
            "side": side,
            "action": "sell" if rng.random() < 0.2 else "buy",
            "price": ((yes_ticks if side == "yes" else 100 - yes_ticks) + rng.randint(-3, 4)) / 10,
            "quantity": rng.randint(1, 20),
            "cancelOnPause": rng.random() < 0.2,
        }

    def _place(self) -> None:
        order = self._order(clientOrderId=self._new_id())
        response = self._insist("POST", "/v1/orders", order)
        self._note(order["clientOrderId"], response.json())
        if response.is_success:
            self._last = order, response.json()

    def _place_without_id(self) -> None:
        tag = FAR_FUTURE_MS + next(self._numbers)
        response = self._send("POST", "/v1/orders", self._order(expiresAt=moment(tag).isoformat()))
        if response is None or response.status_code == 504:
            self.book.in_doubt.append(tag)
        else:
            self._note(tag, response.json())

    def _place_batch(self) -> None:
        orders = [self._order(clientOrderId=self._new_id()) for _ in range(10)]
        batch = [{"type": "CREATE_ORDER", "data": order} for order in orders]
        answers = self._insist("POST", "/v1/batch", batch).json()
        for order, answer in zip(orders, answers, strict=True):
            # An earlier try may have run it, and UNAVAILABLE speaks only of this one.
            if answer["payload"].get("code") != "UNAVAILABLE":
                self._note(order["clientOrderId"], answer["payload"])

    def _note(self, tag: str | int, answer: Json) -> None:
        if "orderId" in answer:
            self.book.placed[tag] = answer
        else:
            self.book.refused.append(tag)

    def _initiate(self) -> None:
        order, tag = self._order(), self._new_id()
        body = {
            "event_id": order["market"],
            "l1_expected_price": order["price"],
            "l1_order_quantity": order["quantity"],
            "offer_type": order["side"],
            "clientOrderId": tag,
        }
        self._insist("POST", "/order/initiate", body).raise_for_status()
        self.book.initiated.append(tag)

    def _cancel(self) -> None:
        if self._last:
            response = self._insist("DELETE", f"/v1/orders/{self._last[1]['orderId']}")
            if response.is_success:
                self.book.cancelled.append(response.json())

    def _resend(self) -> None:
        if self._last:
            order, first = self._last
            again = self._insist("POST", "/v1/orders", order).json()
            if again != first | {"duplicate": True}:
                self.book.faults.append(f"Sent again, {first} was answered {again}")

    def _transfer(self) -> None:
        self._move_cash(self._rng.choice(("/v1/deposits", "/v1/withdrawals")), 100)

    def _convert(self) -> None:
        rng, tag = self._rng, self._new_id()
        event, markets = rng.choice([q for q in self._floor.questions.items() if len(q[1]) > 1])
        given = rng.sample(markets, rng.randrange(1, len(markets)))
        body = {"markets": given, "quantity": rng.randint(1, 5), "clientOrderId": tag}
        self.book.conversions[tag] = self._insist(
            "POST", f"/v1/events/{event}/convert", body
        ).json()
