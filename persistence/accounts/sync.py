"""Keeps what Redis and the engine know of users and keys in step with SQL, which owns them.

A change is announced to Redis just before SQL commits it. If that commit fails, or either side is
put back to an earlier time, their versions differ, and Redis is told everything afresh.
"""

import secrets
from collections.abc import Iterable
from contextlib import suppress
from math import inf

from redis import ResponseError
from sqlalchemy import Connection, or_, select, update

from engine.rules.orders import SuspendUser
from engine.rules.transfers import OnRamp
from persistence.accounts import cache
from persistence.accounts.cache import SELECT_VERSION, VERSION_KEY, Key, User
from persistence.redis import inbox, redis_server
from persistence.sql import tables
from persistence.sql.tables import balances, users
from persistence.store import Store

# Every user whom the engine has been told to suspend or restore.
SUSPENSIONS_KEY = "accounts:suspensions"
# The run of the Redis server in which its version was last seen to be SQL's.
CHECKED_KEY = "accounts:checked"


def lock(store: Store, connection: Connection) -> int:
    """Hold off other changes until this transaction ends. Redis is then at the version returned."""
    version: int = connection.execute(SELECT_VERSION.with_for_update()).scalar_one()
    if store.redis.get(VERSION_KEY) != b"%d" % version:
        _start_afresh(store, connection, version)
    return version


def announce(
    store: Store,
    connection: Connection,
    changed: Iterable[User | Key],
    commands: Iterable[SuspendUser | OnRamp],
) -> None:
    """The last step of a transaction that began with `lock`. Readers now go to SQL for these."""
    counter = tables.exchange.c.accounts_version
    raised = update(tables.exchange).values({counter: counter + 1}).returning(counter)
    version, names = connection.execute(raised).scalar_one(), list(map(cache.cache_key, changed))
    step = store.redis.pipeline().incr(VERSION_KEY).delete(*names)
    step.zadd(cache.CHANGES_KEY, dict.fromkeys(names, version))
    step.zremrangebyscore(cache.CHANGES_KEY, 0, version - cache.LISTED_VERSIONS)
    _queue(step, commands)
    step.execute()


def check(store: Store, sql_version: int) -> None:
    """Mend Redis if it is not at a version that was just read from SQL."""
    store.directory.least_version = sql_version
    version, checked = store.redis.mget(VERSION_KEY, CHECKED_KEY)
    if version != b"%d" % sql_version:
        with store.database.writing() as connection:
            lock(store, connection)  # Most often a change was under way, and they now agree.
    if (run := _run_of(store)) != checked:
        store.redis.set(CHECKED_KEY, run)


def check_without_sql(store: Store) -> None:
    """For a process that has never reached SQL. A Redis that has restarted may be an old copy."""
    version, checked = store.redis.mget(VERSION_KEY, CHECKED_KEY)
    is_checked = version and checked and checked == _run_of(store)
    store.directory.least_version = int(version) if is_checked else inf


def reset(store: Store, connection: Connection) -> None:
    """For when SQL's past has been rewritten, so that equal versions would prove nothing."""
    store.redis.delete(VERSION_KEY)
    lock(store, connection)


def once_suspended(store: Store, connection: Connection) -> list[str]:
    """Users whom Redis has seen suspended, and who are not now."""
    query = select(users.c.id).where(users.c.id.in_(_told(store)), ~users.c.suspended)
    return sorted(connection.scalars(query))


def _told(store: Store) -> list[str]:
    return [user_id.decode() for user_id in store.redis.smembers(SUSPENSIONS_KEY)]


def _start_afresh(store: Store, connection: Connection, version: int) -> None:
    redis = store.redis
    redis.delete(VERSION_KEY)  # Until it is back, the cache is neither read nor written.
    redis_server.delete_matching(redis, f"{cache.USER_PREFIX}*", f"{cache.KEY_PREFIX}*")
    in_the_books = select(balances.c.user_id).where(balances.c.suspended)
    in_question = select(users.c.id, users.c.suspended).where(
        or_(users.c.suspended, users.c.id.in_(in_the_books), users.c.id.in_(_told(store)))
    )
    step = redis.pipeline().delete(cache.CHANGES_KEY)
    step.mset({VERSION_KEY: version, cache.EPOCH_KEY: secrets.token_hex(8)})
    _queue(step, [SuspendUser(*row) for row in connection.execute(in_question)])
    step.execute()


def _queue(step: redis_server.Redis, commands: Iterable[SuspendUser | OnRamp]) -> None:
    for command in commands:
        step.execute_command(*inbox.addition(command))
        if isinstance(command, SuspendUser):
            step.sadd(SUSPENSIONS_KEY, command.user_id)


def _run_of(store: Store) -> bytes:
    with suppress(ResponseError):  # Some hosted servers forbid INFO.
        return str(store.redis.info("server")["run_id"]).encode()
    return b""
