"""The drill's traffic: traders, two bots that limit their risk, and their organiser."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from oddsmith.drill.organiser import Organiser
from oddsmith.drill.participant import Floor, Participant
from oddsmith.drill.quoter import Quoter
from oddsmith.drill.trader import Trader
from oddsmith.local.scratch import ScratchExchange


class Traffic:
    def __init__(self, exchange: ScratchExchange, clients: int, seed: int) -> None:
        floor = self._floor = Floor((exchange.url(), exchange.url("web.2")), exchange.operator_key)
        self._clients: list[Participant] = [
            Organiser(floor, "organiser", str(seed)),
            *(Trader(floor, f"user{n}", f"{seed} {n}") for n in range(clients)),
            *(Quoter(floor, side, f"{seed} {side}") for side in ("yes", "no")),
        ]
        self.books = [client.book for client in self._clients]

    def acknowledged(self) -> int:
        return sum(len(book.placed) for book in self.books)

    @contextmanager
    def running(self) -> Iterator[None]:
        for client in self._clients:
            client.prepare()
        with ThreadPoolExecutor(len(self._clients)) as pool:
            runs = [pool.submit(client.run) for client in self._clients]
            try:
                yield
            finally:
                self._floor.stopping.set()
                for run in runs:
                    run.result()
