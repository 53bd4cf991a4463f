"""Leaderboards, worked out from positions. A large exchange's are stored and renewed."""

from collections import Counter
from typing import Literal, NamedTuple

import msgspec
from sqlalchemy import Connection, delete, insert, literal, select

from engine.book import chance_of
from engine.records import is_user
from persistence.reads import market_data
from persistence.sql import bulk, cursors, tables
from persistence.sql.projections import search
from persistence.sql.tables import markets, standings

# With no more positions than this, a board is worked out for each request, and so never lags.
FEW_POSITIONS = 10_000
PART_PLACES = 1000


class Board(msgspec.Struct, frozen=True, omit_defaults=True):
    by: Literal["profit", "settledProfit"] = "profit"
    tag: str | None = None
    from_ms: int | None = None
    to_ms: int | None = None

    @property
    def key(self) -> str:
        return msgspec.json.encode(self).decode()


class Place(NamedTuple):
    rank: int
    user_id: str
    profit: int
    settled_profit: int


class Standings(NamedTuple):
    made_from: str
    as_of_ms: int
    places: list[Place]


_decode = msgspec.json.Decoder(list[Place]).decode


def is_large(connection: Connection) -> bool:
    beyond = select(literal(1)).select_from(tables.positions).offset(FEW_POSITIONS).limit(1)
    return connection.scalar(beyond) is not None


def version(lineage: str | None, seq: int) -> str:
    """Names the entry that a board is made from. A repair can use a number again."""
    return f"{lineage} {seq}"


def work_out(connection: Connection, board: Board) -> Standings:
    profits, settled = _profits(connection, board)
    scores = profits if board.by == "profit" else settled
    places: list[Place] = []
    rank, last_score = 0, None
    for user_id in sorted(sorted(filter(is_user, profits)), key=scores.__getitem__, reverse=True):
        if scores[user_id] != last_score:
            rank, last_score = len(places) + 1, scores[user_id]
        places.append(Place(rank, user_id, profits[user_id], settled[user_id]))
    saved = cursors.read(connection)["orders"]
    return Standings(version(saved.lineage, saved.seq), saved.totals.time_ms, places)


def keep(connection: Connection, board: Board, found: Standings) -> None:
    about = {"board": board.key, "made_from": found.made_from, "as_of_ms": found.as_of_ms}
    parts = (
        found.places[at : at + PART_PLACES] for at in range(0, len(found.places) + 1, PART_PLACES)
    )
    tables.take_turn(connection)
    connection.execute(delete(standings).filter_by(board=board.key))
    connection.execute(
        insert(standings),
        [
            about | {"part": number, "places": msgspec.json.encode(part).decode()}
            for number, part in enumerate(parts)
        ],
    )


def read(connection: Connection, board: Board, start: int, count: int) -> Standings | None:
    """So many places of a stored board."""
    first, skipped = divmod(start, PART_PLACES)
    parts = {0, *range(first, (start + count) // PART_PLACES + 1)}
    query = select(standings).filter_by(board=board.key).where(standings.c.part.in_(parts))
    rows = connection.execute(query.order_by(standings.c.part)).all()
    if not rows:
        return None
    places = [place for row in rows if row.part >= first for place in _decode(row.places)]
    return Standings(rows[0].made_from, rows[0].as_of_ms, places[skipped : skipped + count])


def stored(connection: Connection) -> dict[str, Standings]:
    """Each stored board by its key, without its places."""
    query = select(*standings.c["board", "made_from", "as_of_ms"]).filter_by(part=0)
    return {
        row.board: Standings(row.made_from, row.as_of_ms, []) for row in connection.execute(query)
    }


def _profits(connection: Connection, board: Board) -> tuple[Counter[str], Counter[str]]:
    chosen = select(markets)
    if board.tag:
        chosen = chosen.where(search.has_tag(board.tag))
    if board.from_ms is not None:
        chosen = chosen.where(markets.c.settled_ms >= board.from_ms)
    if board.to_ms is not None:
        chosen = chosen.where(markets.c.settled_ms < board.to_ms)
    terms = {
        market.id: (market.payout, chance_of(stats, market.payout))
        for market, stats in market_data.with_stats(connection, chosen)
    }

    held = tables.positions.c
    query = select(*held["user_id", "market", "settled", "yes", "no", "yes_cost", "no_cost"])
    query = query.add_columns(held.realized_pnl, held.fees_paid)
    if board.tag or board.from_ms is not None or board.to_ms is not None:
        query = query.where(held.market.in_(chosen.with_only_columns(markets.c.id)))
    profits: Counter[str] = Counter()
    settled: Counter[str] = Counter()
    rows = connection.execute(query.execution_options(yield_per=bulk.PAGE_ROWS))
    for user_id, market, is_settled, yes, no, yes_cost, no_cost, realized, fees in rows:
        profit = realized - fees
        payout, chance = terms[market]
        if is_settled:
            settled[user_id] += profit
        elif chance is not None:  # With none, what is held is worth what it cost.
            profit += no * payout + round((yes - no) * payout * chance) - yes_cost - no_cost
        profits[user_id] += profit
    return profits, settled
