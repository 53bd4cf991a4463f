"""What all of the drill's clients do: send until they are answered, and write the answer down."""

import itertools
import random
import threading
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import httpx

PATIENCE_S = 90

Json = dict[str, Any]


@dataclass
class Round:
    """An order group from when it was made or reset, until it was found tripped or given up."""

    group: str
    limit: int
    window_ms: int
    tags: list[str] = field(default_factory=list)  # Of the orders sent in it.
    cancelled_ids: list[int] = field(default_factory=list)  # By cancelling the group.
    has_tripped: bool = False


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
    conversions: dict[str, Json] = field(default_factory=dict)
    subsidies: dict[str, int] = field(default_factory=dict)
    results: dict[str, Json] = field(default_factory=dict)  # Each market as it was last shown.
    rounds: list[Round] = field(default_factory=list)
    exercised: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)


@dataclass
class Floor:
    """What the clients share."""

    urls: tuple[str, ...]
    operator_key: str
    # The open questions, each with its markets. An event has several.
    questions: dict[str, list[str]] = field(default_factory=dict)
    # Those with a `maxExposure`, in which only the quoters trade.
    capped: dict[str, list[str]] = field(default_factory=dict)
    stopping: threading.Event = field(default_factory=threading.Event)


class Participant:
    def __init__(self, floor: Floor, user_id: str, seed: str) -> None:
        self.book = Notebook(user_id)
        self._floor = floor
        self._rng = random.Random(seed)
        self._numbers = itertools.count(1)
        self._http = httpx.Client(trust_env=False, timeout=10)
        self._key = ""

    def prepare(self) -> None:
        made = self._insist("POST", "/v1/users", {"userId": self.book.user_id}, as_operator=True)
        self._key = made.json()["apiKey"]

    def run(self) -> None:
        with closing(self._http):
            while not self._floor.stopping.is_set():
                self._act()

    def _act(self) -> None:
        raise NotImplementedError

    def _new_id(self) -> str:
        return f"{self.book.user_id}-{next(self._numbers)}"

    def _move_cash(self, path: str, amount: int) -> None:
        transfer = {"userId": self.book.user_id, "amount": amount, "txnId": self._new_id()}
        for _ in range(self._rng.randint(1, 2)):
            if self._insist("POST", path, transfer, as_operator=True).is_success:
                signed = amount if path == "/v1/deposits" else -amount
                self.book.transfers[str(transfer["txnId"])] = signed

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
        key = self._floor.operator_key if as_operator else self._key
        url, headers = random.choice(self._floor.urls) + path, {"Authorization": f"Bearer {key}"}
        try:
            response = self._http.request(method, url, json=body, headers=headers)
        except httpx.TransportError:
            response = None
        if response is None or response.status_code >= 500:
            time.sleep(0.05)
        if response is not None and response.status_code == 500:
            self.book.faults.append(f"{method} {path} was answered with status 500")
        return response
