"""Looking up users and keys: in this process for a second, then in Redis, then in SQL."""

import hashlib
import time
from typing import Any, Literal, TypeVar

import msgspec
from sqlalchemy import Column, select

from engine.records import Record
from persistence import bulk, redis_server, tables
from persistence.database import Database
from persistence.redis_server import Redis

UserRole = Literal["trader", "operator"]
KeyKind = Literal["full", "read_only", "session"]

LOCAL_TTL_S = 1.0
MAX_LOCAL_RECORDS = 50_000
USER_PREFIX = "user:"
KEY_PREFIX = "key:"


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


Cached = TypeVar("Cached", User, Key)

SELECT_USERS = select(*(tables.users.c[name] for name in User.__struct_fields__))
SELECT_KEYS = select(tables.keys)


def digest_of(key: str) -> str:
    """Keys are long and random, so a fast hash protects them."""
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def cache_key(record: User | Key) -> str:
    return USER_PREFIX + record.id if isinstance(record, User) else KEY_PREFIX + record.digest


class Directory:
    def __init__(self, redis: Redis, database: Database) -> None:
        self._redis = redis
        self._database = database
        self._put = redis_server.script(redis, "cache")
        self._local: dict[str, tuple[float, Any]] = {}

    def user(self, user_id: str) -> User | None:
        return self._find(USER_PREFIX + user_id, User, tables.users.c.id, user_id)

    def key(self, digest: str) -> Key | None:
        return self._find(KEY_PREFIX + digest, Key, tables.keys.c.digest, digest)

    def remember(self, record: User | Key) -> None:
        """Cache a record that SQL has committed."""
        self._cache(record, msgspec.msgpack.encode(record))

    def forget(self, record: User | Key) -> None:
        """Call with the changed record before SQL commits it.

        The tombstone sends readers to SQL, and no older version can be cached over it.
        """
        self._cache(record, b"")

    def _cache(self, record: User | Key, encoded: bytes) -> None:
        name, expires_ms = cache_key(record), getattr(record, "expires_ms", None)
        self._put(args=[name, record.version, encoded, expires_ms or ""])
        self._local.pop(name, None)

    def _find(
        self, name: str, shape: type[Cached], column: Column[str], value: str
    ) -> Cached | None:
        now = time.monotonic()
        known: tuple[float, Cached | None] = self._local.get(name, (0.0, None))
        good_until, record = known
        if now < good_until:
            return record
        if encoded := self._redis.hget(name, "record"):
            record = msgspec.msgpack.decode(encoded, type=shape)
        else:
            query = SELECT_USERS if shape is User else SELECT_KEYS
            with self._database.reading() as connection:
                found = bulk.read(connection, shape, query.where(column == value))
            if not found:
                return None
            record = found[0]
            self.remember(record)
        if len(self._local) >= MAX_LOCAL_RECORDS:
            self._local.clear()
        self._local[name] = (now + LOCAL_TTL_S, record)
        return record
