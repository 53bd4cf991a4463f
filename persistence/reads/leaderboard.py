"""A page of a leaderboard, and the upkeep of those that are stored."""

from datetime import datetime

import msgspec
from sqlalchemy import Connection, delete

from engine.money import cash_text
from engine.public.replies import Payload, moment
from persistence.accounts import users
from persistence.reads.paging import Page, Window
from persistence.sql import cursors, tables
from persistence.sql.projections import standings
from persistence.sql.projections.standings import Board, Standings
from persistence.store import Store

# The stored boards that people read, each scored by the minute in which it was last read.
WANTED_KEY = "leaderboards"
MOST_WANTED, WANTED_MINUTES = 20, 48 * 60


class Place(Payload):
    rank: int
    user_id: str
    name: str
    profit: str
    settled_profit: str


class Leaderboard(Page[Place]):
    as_of: datetime


def stored_page(store: Store, board: Board, window: Window) -> Leaderboard | None:
    with store.database.reading() as connection:
        saved = cursors.read_joined(connection, store.journal)["orders"]
        found = standings.read(connection, board, window.cursor or 0, window.limit + 1)
        if found is None:
            return None
        now_ms = store.clock.now_ms()
        is_current = found.made_from == standings.version(
            saved.lineage, store.journal.progress().head
        )
        if not _note_wanted(store, board) and not is_current:
            return None  # Nobody has been renewing it.
        return _page(connection, found.places, window, now_ms if is_current else found.as_of_ms)


def new_page(store: Store, board: Board, window: Window, as_of_ms: int) -> Leaderboard:
    """SQL must have everything that was acknowledged by `as_of_ms`."""
    start = window.cursor or 0
    with store.database.reading() as connection:
        cursors.read_joined(connection, store.journal)
        found, is_large = standings.work_out(connection, board), standings.is_large(connection)
        page = _page(connection, found.places[start : start + window.limit + 1], window, as_of_ms)
    if is_large:
        _note_wanted(store, board)
        _keep(store, board, found)
    return page


def renew_one(store: Store) -> bool:
    """Renew the stored board that is furthest behind. False if none is."""
    with store.database.reading() as connection:
        saved = cursors.read_joined(connection, store.journal)["orders"]
        kept, current = standings.stored(connection), standings.version(saved.lineage, saved.seq)
        wanted = _wanted(store) if standings.is_large(connection) else set()
        behind = [key for key in wanted if key not in kept or kept[key].made_from != current]
        if not behind:
            return False
        key = min(behind, key=lambda key: kept[key].as_of_ms if key in kept else 0)
        board = msgspec.json.decode(key, type=Board)
        found = standings.work_out(connection, board)
    _keep(store, board, found)
    return True


def _keep(store: Store, board: Board, found: Standings) -> None:
    table, wanted = tables.standings, _wanted(store)
    with store.database.writing() as connection:
        standings.keep(connection, board, found)
        connection.execute(delete(table).where(table.c.board.not_in(wanted)))


def _wanted(store: Store) -> set[str]:
    store.redis.zremrangebyscore(WANTED_KEY, 0, _minute(store) - WANTED_MINUTES)
    store.redis.zremrangebyrank(WANTED_KEY, 0, -MOST_WANTED - 1)
    return {Board().key, *(key.decode() for key in store.redis.zrange(WANTED_KEY, 0, -1))}


def _note_wanted(store: Store, board: Board) -> bool:
    """Whether it was wanted already. Redis syncs only a change, so most reads cost it no write."""
    is_new = store.redis.zadd(WANTED_KEY, {board.key: _minute(store)})
    return board == Board() or not is_new


def _minute(store: Store) -> int:
    return store.clock.now_ms() // 60_000


def _page(
    connection: Connection, places: list[standings.Place], window: Window, as_of_ms: int
) -> Leaderboard:
    shown = places[: window.limit]
    names = users.names_of(connection, (place.user_id for place in shown))
    items = [
        Place(rank, user_id, names[user_id], cash_text(profit), cash_text(settled))
        for rank, user_id, profit, settled in shown
    ]
    following = str((window.cursor or 0) + window.limit) if len(places) > len(shown) else None
    return Leaderboard(items, following, moment(as_of_ms))
