"""A page of the leaderboard with 100,000 users, and what renewing it costs under trading."""

from functools import partial

from benchmarks import seeding, throughput, venues
from benchmarks.figures import Figures, time_ms
from oddsmith.local.scratch import wait_for
from persistence.sql import bulk, tables

USERS = 100_000


def measure(figures: Figures, seconds: float) -> None:
    for database in throughput.DATABASES:
        with venues.oddsmith(database) as venue:
            seeding.holders(venue, "popular", USERS)
            _name_holders(venue)
            wait_for(partial(_page, venue, cursor=USERS - 1), "the whole board")
            for name, page in {
                "first page": partial(_page, venue),
                "last page": partial(_page, venue, cursor=USERS - 100),
                "page of 1,000": partial(_page, venue, cursor=50_500, limit=1000),
            }.items():
                figures.add(f"Leaderboard on {database}, {name}, ms", time_ms(page, 9))
            new_board = partial(_page, venue, by="settledProfit")
            figures.add(
                f"Leaderboard on {database}, first read of a new board, ms", time_ms(new_board)
            )
            figures.add(
                f"Leaderboard on {database}, share of CPU, %", _share_of_cpu(venue, seconds)
            )


def _page(venue: venues.Oddsmith, **query: str | int) -> list[object]:
    page = venue.operator.get("/v1/leaderboard", params=query).raise_for_status()
    return list(page.json()["items"])


def _name_holders(venue: venues.Oddsmith) -> None:
    names = (
        "id",
        "folded_id",
        "name",
        "folded_name",
        "chose_id",
        "role",
        "suspended",
        "created_ms",
        "version",
    )
    ids = (f"popular-holder{number}" for number in range(USERS))
    with venue.exchange.store.database.writing() as connection:
        rows = [(each, each, each.title(), each, False, "trader", False, 0, 1) for each in ids]
        bulk.insert_tuples(connection, tables.users, names, rows)


def _share_of_cpu(venue: venues.Oddsmith, seconds: float) -> float:
    """What the persistence worker's side threads take of all the exchange's CPU, under batches.

    The renewing is one of them. A ratio of two rates would be lost in the machine's noise.
    """
    worker = venue.processes("persistence")[0]

    def used_s() -> tuple[float, float]:
        aside = (t.user_time + t.system_time for t in worker.threads() if t.id != worker.pid)
        return sum(aside), sum(map(venue.cpu_seconds, venue.exchange.processes))

    before = used_s()
    throughput.in_batches(venue, seconds, 0)
    aside_s, all_s = (now - then for now, then in zip(used_s(), before, strict=True))
    return 100 * aside_s / all_s
