"""One process's connections to Redis and SQL, and what is built on them."""

from redis import RedisError
from sqlalchemy.exc import SQLAlchemyError

from persistence.accounts.cache import Directory
from persistence.clock import Clock
from persistence.redis import redis_server
from persistence.redis.counters import Counters
from persistence.redis.inbox import Inbox
from persistence.redis.journal import Journal
from persistence.redis.problems import Problems
from persistence.settings import Settings, SetupError
from persistence.sql.database import Database

# What using a store can raise when Redis or the database is away or is not what it should be.
STORE_ERRORS = (RedisError, SQLAlchemyError, SetupError)


class Store:
    def __init__(self, settings: Settings, redis_timeout_s: float = redis_server.TIMEOUT_S) -> None:
        self.settings = settings
        self.redis = redis_server.connect(settings.redis_url, redis_timeout_s)
        self.database = Database(settings.database_url)
        self.clock = Clock(self.redis, settings.clock_hold_seconds)
        self.journal = Journal(self.redis)
        self.inbox = Inbox(self.redis, settings)
        self.directory = Directory(self.redis, self.database, self.clock)
        self.problems = Problems(self.redis)
        self.counters = Counters(self.redis)

    def close(self) -> None:
        self.redis.close()
        self.database.engine.dispose()
