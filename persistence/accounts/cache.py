"""Looking up users and keys: in this process for a second, then in Redis, then in SQL.

SQL counts the changes to users and keys, and Redis holds the count that its cache has reached.
A Redis that is behind, as an older copy would be, is not believed.
"""

import hashlib
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Literal, TypeVar

import msgspec
from sqlalchemy import Column, select

from engine.records import Record
from persistence.clock import Clock
from persistence.redis import redis_server
from persistence.redis.redis_server import Redis
from persistence.sql import bulk, tables
from persistence.sql.database import Database

UserRole = Literal["trader", "operator"]
KeyKind = Literal["full", "read_only", "session"]

LOCAL_TTL_S = 1.0
MAX_LOCAL_RECORDS = 50_000
LOOKUP_THREADS = 16
USER_PREFIX = "user:"
KEY_PREFIX = "key:"
VERSION_KEY = "accounts:version"


class User(Record):
    id: str
    role: UserRole
    suspended: bool
    created_ms: int
    version: int


class Key(Record):
    id: int
    digest: str
    user_id: str
    kind: KeyKind
    label: str
    created_ms: int
    expires_ms: int | None
    revoked: bool
    version: int


T = TypeVar("T")
Cached = TypeVar("Cached", User, Key)

SELECT_USERS = select(*(tables.users.c[name] for name in User.__struct_fields__))
SELECT_KEYS = select(tables.keys)
SELECT_VERSION = select(tables.exchange.c.accounts_version)


def digest_of(key: str) -> str:
    """Keys are long and random, so a fast hash protects them."""
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def cache_key(record: User | Key) -> str:
    if isinstance(record, User):
        return USER_PREFIX + record.id.lower()
    return KEY_PREFIX + record.digest


class Directory:
    def __init__(self, redis: Redis, database: Database, clock: Clock) -> None:
        self._redis = redis
        self._database = database
        self._clock = clock
        self._put = redis_server.script(redis, "cache")
        self._local: dict[str, tuple[float, Any]] = {}
        self._threads = ThreadPoolExecutor(LOOKUP_THREADS, "lookup")
        self.least_version: float = 0  # What this process knows SQL to have reached.

    def user(self, user_id: str) -> User | None:
        """In any letter case."""
        folded = user_id.lower()
        return self._find(USER_PREFIX + folded, User, tables.users.c.folded_id, folded)

    def key(self, digest: str) -> Key | None:
        """Only if it works: a revoked or expired key is not found."""
        key = self._find(KEY_PREFIX + digest, Key, tables.keys.c.digest, digest)
        return key if key and self._works(key) else None

    def in_background(self, find: Callable[..., T], *args: object) -> Future[T]:
        """For a caller who cannot wait long: a database that hangs keeps only these threads."""
        return self._threads.submit(find, *args)

    def remember(self, record: User | Key, version: int) -> None:
        """Cache a record as SQL had it at this version."""
        name, expires_ms = cache_key(record), getattr(record, "expires_ms", None)
        self._local.pop(name, None)
        if isinstance(record, User) or self._works(record):
            life_ms = expires_ms - self._clock.now_ms() if expires_ms else ""
            self._put(args=[version, name, msgspec.msgpack.encode(record), life_ms])

    def _works(self, key: Key) -> bool:
        return not key.revoked and (not key.expires_ms or key.expires_ms > self._clock.now_ms())

    def _find(
        self, name: str, shape: type[Cached], column: Column[str], value: str
    ) -> Cached | None:
        now = time.monotonic()
        known: tuple[float, Cached | None] = self._local.get(name, (0.0, None))
        good_until, record = known
        if now < good_until:
            return record
        version, encoded = self._redis.mget(VERSION_KEY, name)
        if encoded and version and int(version) >= self.least_version:
            record = msgspec.msgpack.decode(encoded, type=shape)
        else:
            query = SELECT_USERS if shape is User else SELECT_KEYS
            with self._database.reading() as connection:
                found = bulk.read(connection, shape, query.where(column == value))
                if not found:
                    return None
                record, version = found[0], connection.execute(SELECT_VERSION).scalar_one()
            self.remember(record, version)
        if len(self._local) >= MAX_LOCAL_RECORDS:
            self._local.clear()
        self._local[name] = (now + LOCAL_TTL_S, record)
        return record
