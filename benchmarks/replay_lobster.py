"""Replays a LOBSTER message file through /v1/batch, and checks that the book ends as it says.

    python -m benchmarks.replay_lobster MESSAGES.csv.gz

LOBSTER (lobsterdata.com) publishes NASDAQ order events. Its samples are not part of this project.
"""

import csv
import gzip
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import httpx

from benchmarks import venues

ADD, REDUCE, DELETE, EXECUTE = 1, 2, 3, 4
BATCH_SIZE = 500
MARKET = "lobster"

Message = dict[str, Any]


@dataclass
class Resting:
    is_bid: bool
    price: int
    total: int
    left: int


def translate(path: Path) -> tuple[int, list[Message], dict[str, list[list[str]]]]:
    """A payout that has room for the file's prices, its rows as messages, and its final depth."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        rows = [[int(cell) for cell in row[1:6]] for row in csv.reader(file)]
    prices = sorted({price for kind, _, _, price, _ in rows if kind == ADD})
    rank_of = {price: rank for rank, price in enumerate(prices, 1)}
    payout = len(prices) + 1

    def order(is_bid: bool, price: int, size: int, **fields: object) -> Message:
        side, own_price = ("yes", price) if is_bid else ("no", payout - price)
        data = {"market": MARKET, "side": side, "price": own_price, "quantity": size}
        return {"type": "CREATE_ORDER", "data": data | fields}

    book: dict[int, Resting] = {}
    messages = []
    for kind, order_id, size, price, direction in rows:
        maker = {"userId": "trader0", "clientOrderId": str(order_id)}
        if kind == ADD:
            book[order_id] = Resting(direction == 1, rank_of[price], size, size)
            messages.append(order(direction == 1, rank_of[price], size, **maker))
        elif kind <= EXECUTE and (resting := book.get(order_id)):
            resting.left -= size
            if kind == REDUCE:
                resting.total -= size
                messages.append(
                    {"type": "AMEND_ORDER", "data": maker | {"quantity": resting.total}}
                )
            elif kind == DELETE:
                messages.append({"type": "CANCEL_ORDER", "data": maker})
            else:
                taker = {"userId": "trader1", "timeInForce": "ioc"}
                messages.append(order(not resting.is_bid, resting.price, size, **taker))
            if kind == DELETE or not resting.left:
                del book[order_id]

    sizes: Counter[tuple[bool, int]] = Counter()
    for resting in book.values():
        sizes[resting.is_bid, resting.price] += resting.left
    levels = [(is_bid, [str(price), str(size)]) for (is_bid, price), size in sorted(sizes.items())]
    depth = {
        "bids": [level for is_bid, level in reversed(levels) if is_bid],
        "asks": [level for is_bid, level in levels if not is_bid],
    }
    return payout, messages, depth


def replay(operator: httpx.Client, path: Path) -> bool:
    payout, messages, expected = translate(path)
    market = {"market": MARKET, "title": "Replay", "payout": payout, "tick": 1}
    operator.post("/v1/markets", json=market).raise_for_status()
    outcomes: Counter[str] = Counter()
    started = time.perf_counter()
    for at in range(0, len(messages), BATCH_SIZE):
        replies = operator.post("/v1/batch", json=messages[at : at + BATCH_SIZE]).json()
        outcomes.update(reply["payload"].get("code", reply["type"]) for reply in replies)
    seconds = time.perf_counter() - started
    done = outcomes["ORDER_PLACED"] + outcomes["ORDER_CANCELLED"]
    depth = operator.get(f"/v1/markets/{MARKET}/depth").json()
    matches = all(depth[side] == levels for side, levels in expected.items())
    click.echo(f"{len(messages)} messages in {seconds:.1f} s, {done / seconds:.0f} done a second")
    click.echo(", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    click.echo(
        f"The book's {len(depth['bids'])} bid and {len(depth['asks'])} ask levels "
        f"{'equal' if matches else 'DIFFER FROM'} the file's"
    )
    return matches


@click.command()
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(path: Path) -> None:
    with venues.oddsmith(traders=2) as venue:
        matches = replay(venue.operator, path)
        venue.require_clean_audit()
    raise SystemExit(not matches)


if __name__ == "__main__":
    main()
