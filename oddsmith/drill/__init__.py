"""The drill: trade on a scratch exchange through every kind of fault, then check every promise."""

import random
from collections.abc import Callable

from oddsmith.drill.faults import Saboteur
from oddsmith.drill.findings import Verdict
from oddsmith.drill.traffic import Traffic
from oddsmith.drill.verdict import judge
from oddsmith.local import small_disk
from oddsmith.local.scratch import DatabaseKind, ScratchExchange
from persistence.clock import wall_ms

PROCESSES = ("web", "web.2", "matcher", "matcher.2", "persistence", "persistence.2")


def run_drill(
    database: DatabaseKind, faults: int, clients: int, seed: int, say: Callable[[str], None]
) -> Verdict:
    started_ms = wall_ms()
    with (
        small_disk.mounted() as disk,
        ScratchExchange(
            database, steppable_clock=True, parent_folder=disk.path if disk else None
        ) as exchange,
    ):
        if disk is None:
            say('Leaving out the fault "fill disk": this user may not mount a tmpfs.')
        exchange.start(*PROCESSES)
        exchange.wait_until_ready()
        traffic = Traffic(exchange, clients, seed)
        saboteur = Saboteur(exchange, disk, random.Random(seed), traffic.acknowledged)
        try:
            with traffic.running():
                for number in range(1, faults + 1):
                    fault = saboteur.strike()
                    say(f"{number:4}  {fault:<34} {traffic.acknowledged():7} acknowledged")
                saboteur.wait_for_trading()
            exchange.wait_until_ready()
            exchange.wait_until_saved()
        except TimeoutError as error:
            last_words = exchange.log("matcher")[-600:] + exchange.log("persistence")[-600:]
            return Verdict(faults=[f"The exchange did not recover: {error}\n{last_words}"])
        return judge(exchange.store, traffic.books, started_ms)
