"""Looking up users and keys: in this process, then in Redis, then in SQL.

SQL counts the changes to users and keys, and Redis holds the count that its cache has reached.
A Redis that is behind, as an older copy would be, is not believed. Redis also lists what the
latest changes were to, so a process forgets just those, and need ask only once a second.
"""

import hashlib
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, Literal

import msgspec
from sqlalchemy import select

from engine.records import Record
from persistence.clock import Clock
from persistence.redis import redis_server
from persistence.redis.redis_server import Redis
from persistence.sql import bulk, tables
from persistence.sql.database import Database

UserRole = Literal["trader", "operator"]
KeyKind = Literal["full", "read_only", "session"]

LOCAL_TTL_S = 1.0
MAX_LOCAL_RECORDS = 200_000
MAX_EARLY_MS = 60_000
USER_PREFIX = "user:"
KEY_PREFIX = "key:"
VERSION_KEY = "accounts:version"
# Changes whenever the cache is emptied, after which its version says nothing of what went before.
EPOCH_KEY = "accounts:epoch"
# The names of the records that the last so many versions changed, each scored by its version.
CHANGES_KEY, LISTED_VERSIONS = "accounts:changes", 1000


class User(Record):
    id: str
    role: UserRole
    suspended: bool
    created_ms: int
    version: int
    name: str = ""
    email: str | None = None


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


class NotInMemory(Exception):
    def __init__(self, name: str) -> None:
        self.name = name


class Accounts:
    """Users and keys, as some source has them."""

    def __init__(self, find: Callable[[str], Any], clock: Clock) -> None:
        self._find = find
        self._clock = clock

    def user(self, user_id: str) -> User | None:
        """In any letter case."""
        user: User | None = self._find(USER_PREFIX + user_id.lower())
        return user

    def key(self, digest: str) -> Key | None:
        """Only if it works: a revoked or expired key is not found."""
        key: Key | None = self._find(KEY_PREFIX + digest)
        return key if key and self._works(key) else None

    def _works(self, key: Key) -> bool:
        if key.revoked or not key.expires_ms:
            return not key.revoked
        # A session from a clock that was ahead would otherwise last until that time came.
        return key.created_ms - MAX_EARLY_MS < self._clock.now_ms() < key.expires_ms


class Directory(Accounts):
    """`user` and `key` may block. Whoever must not can take the three steps one at a time."""

    def __init__(self, redis: Redis, database: Database, clock: Clock) -> None:
        super().__init__(self._from_anywhere, clock)
        self._redis = redis
        self._database = database
        self._put = redis_server.script(redis, "cache")
        self._lock = threading.Lock()  # Keeps a record from being kept after news of its change.
        self._local: dict[str, User | Key] = {}
        self._epoch, self._version = b"", 0  # Of Redis, when `_local` was last checked.
        self._good_until = 0.0
        self.least_version: float = 0  # What this process knows SQL to have reached.

    def from_memory(self, name: str) -> User | Key:
        record = self._local.get(name)
        if record is None or time.monotonic() > self._good_until:
            raise NotInMemory(name)
        return record

    def from_redis(self, name: str) -> User | Key | None:
        with self._lock:
            asked_at = time.monotonic()
            if asked_at <= self._good_until and (record := self._local.get(name)):
                return record  # Another caller has just fetched it.
            epoch, version, encoded = self._redis.mget(EPOCH_KEY, VERSION_KEY, name)
            if not version or int(version) < self.least_version:
                self._local.clear()
                return None
            self._forget_changed(epoch, int(version))
            self._good_until = asked_at + LOCAL_TTL_S
            if not encoded:
                return None
            shape: Any = User if name.startswith(USER_PREFIX) else Key
            return self._keep(name, msgspec.msgpack.decode(encoded, type=shape))

    def from_sql(self, name: str) -> User | Key | None:
        """It goes to memory only by way of Redis, which knows whether it has changed since."""
        prefix, _, value = name.partition(":")
        with self._database.reading() as connection:
            found: Sequence[User | Key]
            if f"{prefix}:" == USER_PREFIX:
                found = bulk.read(connection, User, SELECT_USERS.filter_by(folded_id=value))
            else:
                found = bulk.read(connection, Key, SELECT_KEYS.filter_by(digest=value))
            if not found:
                return None
            version = connection.execute(SELECT_VERSION).scalar_one()
        self._share(found[0], version)
        return found[0]

    def remember(self, record: User | Key, version: int, pipeline: Any = None) -> None:
        """Cache what this process has just committed, and see the change at once."""
        with self._lock:
            self._local.pop(cache_key(record), None)
        self._share(record, version, pipeline)

    def remember_all(self, records: Sequence[User | Key], version: int) -> None:
        """In one round trip, which matters to an import of many."""
        pipeline = self._redis.pipeline(transaction=False)
        for record in records:
            self.remember(record, version, pipeline)
        pipeline.execute()

    def _from_anywhere(self, name: str) -> User | Key | None:
        try:
            return self.from_memory(name)
        except NotInMemory:
            return self.from_redis(name) or self.from_sql(name)

    def _share(self, record: User | Key, version: int, pipeline: Any = None) -> None:
        if isinstance(record, User) or self._works(record):
            expires_ms = getattr(record, "expires_ms", None)
            life_ms = expires_ms - self._clock.now_ms() if expires_ms else ""
            args = [version, cache_key(record), msgspec.msgpack.encode(record), life_ms]
            self._put(args=args, client=pipeline)

    def _forget_changed(self, epoch: bytes, version: int) -> None:
        # With a margin, since the list may be trimmed before it is read.
        if epoch != self._epoch or not 0 <= version - self._version < LISTED_VERSIONS // 2:
            self._local.clear()
        elif version > self._version:
            for name in self._redis.zrangebyscore(CHANGES_KEY, self._version + 1, "+inf"):
                self._local.pop(name.decode(), None)
        self._epoch, self._version = epoch, version

    def _keep(self, name: str, record: User | Key) -> User | Key:
        if len(self._local) >= MAX_LOCAL_RECORDS:
            self._local.clear()
        self._local[name] = record
        return record
