"""Fills an exchange quickly, by sending commands straight to the matcher."""

from collections.abc import Iterable
from itertools import islice

from benchmarks.venues import CASH, Oddsmith
from engine.commands import Command
from engine.money import UNIT
from engine.rules.creation import CreateMarket
from engine.rules.orders import CreateOrder
from engine.rules.transfers import OnRamp
from persistence.accounts import users
from tasks.transport.sender import MAX_ENVELOPE_COMMANDS, Sender

TICK = UNIT // 10


def run(venue: Oddsmith, commands: Iterable[Command]) -> None:
    store, remaining = venue.exchange.store, iter(commands)
    sender = Sender(store)
    while requests := [(c, None) for c in islice(remaining, MAX_ENVELOPE_COMMANDS)]:
        if store.journal.progress().unsaved_rows > store.settings.max_journal_rows // 2:
            venue.exchange.wait_until_saved(timeout_s=600)
        for reply in sender.send(list(requests)):
            reply.result()
    venue.exchange.wait_until_saved(timeout_s=600)


def crowd(venue: Oddsmith, user_count: int, market_count: int, order_count: int) -> None:
    """Users, markets, and orders that rest, spread over 80 prices in each market."""
    with users.editing(venue.exchange.store, None) as edit:
        for number in range(user_count):
            edit.create_user(f"user{number}", None, "trader")
    run(venue, (CreateMarket(f"market{n}", f"Question {n}") for n in range(market_count)))
    run(venue, (OnRamp(f"user{n}", CASH // 400 * UNIT, f"seed{n}") for n in range(user_count)))
    run(
        venue,
        (
            CreateOrder(
                user_id=f"user{n * 7 % user_count}",
                market=f"market{n // 100 % market_count}",
                side="yes" if n % 2 else "no",
                quantity=10,
                price=(1 + (n // 2 + n // 997) % 40) * TICK,
            )
            for n in range(order_count)
        ),
    )


def holders(venue: Oddsmith, market: str, count: int) -> None:
    """A market in which so many accounts each hold one contract."""
    names = [f"{market}-holder{number}" for number in range(count)]
    run(venue, [CreateMarket(market, market), *(OnRamp(n, 100 * UNIT, n) for n in names)])
    orders = (
        CreateOrder(name, market, "yes" if number % 2 else "no", 1, 5 * UNIT)
        for number, name in enumerate(names)
    )
    run(venue, orders)
