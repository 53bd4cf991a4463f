"""The settings that stay as they were last told, since forgetting one would do harm.

They are in SQL, and so in backups. Redis has a copy, for while the database is away and for when
it is restored to an earlier time.
"""

from typing import NamedTuple

from sqlalchemy import Connection, select, update

from persistence.redis.redis_server import Redis
from persistence.sql import tables
from persistence.store import Store

KEY = "kept_settings"


class Kept(NamedTuple):
    members_only: bool
    demo: bool


def in_sql(connection: Connection) -> Kept:
    columns = (tables.exchange.c[name] for name in Kept._fields)
    return Kept(*connection.execute(select(*columns)).one())


def in_redis(redis: Redis) -> Kept:
    return Kept(*(value == b"1" for value in redis.hmget(KEY, Kept._fields)))


def in_force(store: Store, *copies: Kept) -> Kept:
    """Each is as the environment says. Where that is silent, it is on if any copy has it on."""
    told = (getattr(store.settings, name) for name in Kept._fields)
    return Kept(*(any(on) if now is None else now for now, *on in zip(told, *copies, strict=True)))


def keep(store: Store, sql_copy: Kept) -> Kept:
    """Make both copies say what is in force, and return that."""
    redis_copy = in_redis(store.redis)
    kept = in_force(store, sql_copy, redis_copy)
    if kept != redis_copy:
        store.redis.hset(KEY, mapping={name: int(on) for name, on in kept._asdict().items()})
    if kept != sql_copy:
        with store.database.writing() as connection:
            connection.execute(update(tables.exchange).values(kept._asdict()))
    return kept
