"""The drill's clients. Each writes down what it sent and what it was told."""

import itertools
import random
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any

import httpx

from engine.public.replies import moment
from oddsmith.local.scratch import ScratchExchange

# An order with no clientOrderId is known by its expiry: this time plus its number, in ms.
FAR_FUTURE_MS = 4_000_000_000_000
PATIENCE_S = 90

Json = dict[str, Any]


@dataclass
class Notebook:
    """One client's record. An order's tag is its clientOrderId or else its expiry."""

    user_id: str
    placed: dict[str | int, Json] = field(default_factory=dict)
    refused: list[str | int] = field(default_factory=list)
    in_doubt: list[int] = field(default_factory=list)
    initiated: list[str] = field(default_factory=list)
    cancelled: list[Json] = field(default_factory=list)
    transfers: dict[str, int] = field(default_factory=dict)
    settled: dict[str, str] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)


class Traffic:
    def __init__(self, exchange: ScratchExchange, clients: int, seed: int) -> None:
        self.urls = (exchange.url(), exchange.url("web.2"))
        self.operator_key = exchange.operator_key
        self.markets = ["steady"]
        self.stopping = threading.Event()
        self._clients = [_Client(self, f"user{n}", f"{seed} {n}") for n in range(clients)]
        self.books = [client.book for client in self._clients]

    def acknowledged(self) -> int:
        return sum(len(book.placed) for book in self.books)

    @contextmanager
    def running(self) -> Iterator[None]:
        self._clients[0].open_market("steady")
        for client in self._clients:
            client.sign_up()
        with ThreadPoolExecutor(len(self._clients)) as pool:
            runs = [pool.submit(client.trade) for client in self._clients]
            try:
                yield
            finally:
                self.stopping.set()
                for run in runs:
                    run.result()


class _Client:
    def __init__(self, traffic: Traffic, user_id: str, seed: str) -> None:
        self.book = Notebook(user_id)
        self._traffic = traffic
        self._rng = random.Random(seed)
        self._numbers = itertools.count(1)
        self._http = httpx.Client(trust_env=False, timeout=10)
        self._key = ""
        self._last: tuple[Json, Json] | None = None

    def sign_up(self) -> None:
        made = self._insist("POST", "/v1/users", {"userId": self.book.user_id}, as_operator=True)
        self._key = made.json()["apiKey"]
        self._move_cash("/v1/deposits", 1_000_000)

    def open_market(self, market: str) -> None:
        terms = {"market": market, "title": market, "feeRate": "0.07"}
        self._insist("POST", "/v1/markets", terms, as_operator=True)

    def trade(self) -> None:
        weights = {
            self._place: 40, self._place_without_id: 20, self._place_batch: 8, self._initiate: 12,
            self._cancel: 12, self._resend: 5, self._transfer: 3,
            self._settle: 1 if self.book.user_id == "user0" else 0,
        }  # fmt: skip
        with closing(self._http):
            while not self._traffic.stopping.is_set():
                self._rng.choices(list(weights), list(weights.values()))[0]()

    def _order(self, **fields: object) -> Json:
        rng = self._rng
        return {
            "market": rng.choice(self._traffic.markets),
            "side": rng.choice(("yes", "no")),
            "action": "sell" if rng.random() < 0.2 else "buy",
            "price": rng.randint(47, 54) / 10,
            "quantity": rng.randint(1, 20),
            **fields,
        }

    def _new_id(self) -> str:
        return f"{self.book.user_id}-{next(self._numbers)}"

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

    def _move_cash(self, path: str, amount: int) -> None:
        transfer = {"userId": self.book.user_id, "amount": amount, "txnId": self._new_id()}
        for _ in range(self._rng.randint(1, 2)):
            if self._insist("POST", path, transfer, as_operator=True).is_success:
                signed = amount if path == "/v1/deposits" else -amount
                self.book.transfers[str(transfer["txnId"])] = signed

    def _settle(self) -> None:
        """Replace the one short-lived market with another."""
        ending, market = self._traffic.markets[1:], self._new_id()
        self.open_market(market)
        self._traffic.markets = ["steady", market]
        for old in ending:
            outcome = {"outcome": self._rng.choice(("yes", "no", "void"))}
            self._insist("POST", f"/v1/markets/{old}/close", as_operator=True)
            self._insist("POST", f"/v1/markets/{old}/settle", outcome, True).raise_for_status()
            self.book.settled[old] = outcome["outcome"]

    def _insist(
        self, method: str, path: str, body: object = None, as_operator: bool = False
    ) -> httpx.Response:
        """Send the same request until the answer is a definite one."""
        give_up_at = time.monotonic() + PATIENCE_S
        while time.monotonic() < give_up_at:
            response = self._send(method, path, body, as_operator)
            if response is not None and response.status_code < 500:
                return response
        raise TimeoutError(f"{method} {path} had no answer for {PATIENCE_S} s")

    def _send(
        self, method: str, path: str, body: object = None, as_operator: bool = False
    ) -> httpx.Response | None:
        key = self._traffic.operator_key if as_operator else self._key
        url, headers = random.choice(self._traffic.urls) + path, {"Authorization": f"Bearer {key}"}
        try:
            response = self._http.request(method, url, json=body, headers=headers)
        except httpx.TransportError:
            response = None
        if response is None or response.status_code >= 500:
            time.sleep(0.05)
        if response is not None and response.status_code == 500:
            self.book.faults.append(f"{method} {path} was answered with status 500")
        return response
