"""Made-up users who trade made-up money, around prices that wander."""

import random
import secrets
import time
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from msgspec import Struct

from oddsmith.client import Client, messages
from oddsmith.client.errors import Forbidden, OddsmithError, Refused
from oddsmith.client.models import OrderPlaced, Side
from oddsmith.client.request import Request

CASH = 1_000_000
TICK = Decimal("0.1")
STEPS = 100
ORDERS_IN_A_BATCH = 250


class Summary(Struct, rename="camel"):
    seed: int
    users: int
    markets: int
    orders: int
    refused: dict[str, int]
    trades: int
    volume: int
    seconds: float
    orders_per_second: int


class Simulation:
    """Each stage yields how much more of it is done. `operator` has the operator's key."""

    def __init__(self, operator: Client, seed: int) -> None:
        if not operator.exchange().demo:
            raise Forbidden("this exchange is not a demo, so it gets no made-up money")
        self._operator, self._seed, self._random = operator, seed, random.Random(seed)
        self._prefix = f"sim-{secrets.token_hex(3)}"
        self._users: list[str] = []
        self._markets: list[str] = []
        self._fair_ticks: dict[str, float] = {}
        self._refused: Counter[str] = Counter()
        self._orders = self._trades = self._volume = 0
        self._trading_s = 0.0

    def add_users(self, count: int) -> Iterator[int]:
        for number in range(count):
            user_id = self._operator.create_user(f"{self._prefix}-user{number}").user_id
            self._operator.deposit(user_id, CASH)
            self._users.append(user_id)
            yield 1

    def add_markets(self, count: int) -> Iterator[int]:
        for number in range(count):
            market, title = f"{self._prefix}-{number}", f"Will simulated event {number} happen?"
            self._operator.create_market(market, title, payout=TICK * STEPS, tick=TICK)
            self._markets.append(market)
            self._fair_ticks[market] = self._random.uniform(0.2, 0.8) * STEPS
            yield 1

    def trade(self, count: int) -> Iterator[int]:
        started = time.monotonic()
        for sent in range(0, count, ORDERS_IN_A_BATCH):
            size = min(ORDERS_IN_A_BATCH, count - sent)
            for result in self._operator.batch(self._order() for _ in range(size)):
                self._count(result)
            yield size
        self._trading_s += time.monotonic() - started

    def summary(self) -> Summary:
        return Summary(
            seed=self._seed,
            users=len(self._users),
            markets=len(self._markets),
            orders=self._orders,
            refused=dict(self._refused),
            trades=self._trades,
            volume=self._volume,
            seconds=round(self._trading_s, 2),
            orders_per_second=round(self._orders / self._trading_s) if self._orders else 0,
        )

    def _order(self) -> Request[OrderPlaced]:
        """A buy of YES or NO. Whoever comes to hold both gets the cash back."""
        chance = self._random
        market = chance.choice(self._markets)
        fair = self._fair_ticks[market] + chance.gauss(0, 0.2)
        fair = self._fair_ticks[market] = min(max(fair, 5), STEPS - 5)
        side: Side = "yes" if chance.random() < 0.5 else "no"
        ticks = round((fair if side == "yes" else STEPS - fair) + chance.gauss(-1, 3))
        price, user_id = min(max(ticks, 1), STEPS - 1) * TICK, chance.choice(self._users)
        quantity = chance.randint(1, 20)
        return messages.order(
            "buy", market, side, price, quantity, user_id=user_id, self_trade="cancel_maker"
        )

    def _count(self, result: OrderPlaced | OddsmithError) -> None:
        self._orders += 1
        if isinstance(result, OrderPlaced):
            self._trades += len(result.fills)
            self._volume += result.executed_qty
        elif isinstance(result, Refused):
            self._refused[result.code] += 1
        else:
            raise result
