"""Keeps a web process aware of what Redis and SQL hold, so that no request need ask."""

import logging
import threading
import time
from contextlib import suppress

from redis import RedisError
from sqlalchemy.exc import SQLAlchemyError

from engine.errors import Refusal
from persistence import kept
from persistence.accounts import sync
from persistence.accounts.cache import SELECT_VERSION
from persistence.settings import SetupError
from persistence.sql import cursors, schema
from persistence.store import STORE_ERRORS, Store

INTERVAL_S = 0.5
CLOSED_INTERVAL_S = 0.1

NOT_JOINED = (
    "the exchange is closed, because its database and its journal do not join up; "
    "`oddsmith status` tells an operator what to do"
)

log = logging.getLogger(__name__)


class Lookout:
    """Owns whether the process may serve, and the settings that are kept in the stores."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._closed_because: str | None = "Redis cannot be reached; try again shortly"
        self._has_reached_sql = False
        self.kept = kept.Kept(members_only=True, demo=False)
        store.clock.keep_watch()
        self._look()
        threading.Thread(target=self._keep_looking, name="lookout", daemon=True).start()

    def require_open(self) -> None:
        if cause := self._closed_because:
            raise Refusal("UNAVAILABLE", cause)

    def _keep_looking(self) -> None:
        while True:
            time.sleep(CLOSED_INTERVAL_S if self._closed_because else INTERVAL_S)
            self._look()

    def _look(self) -> None:
        """While a store is only away, what was last seen still holds."""
        try:
            try:
                self._look_at_both()
            except SQLAlchemyError:
                self._look_without_sql()
        except SetupError as error:
            self._closed_because = NOT_JOINED
            self._store.problems.report_and_log("stores", f"The matcher cannot trade: {error}")
        except RedisError:
            pass
        except Exception:
            log.exception("Cannot check the stores")

    def _look_at_both(self) -> None:
        store = self._store
        with store.database.reading() as connection:
            cursors.read_joined(connection, store.journal)
            version = connection.execute(SELECT_VERSION).scalar_one()
            sql_copy = kept.in_sql(connection)
        self.kept = kept.in_force(store, sql_copy, kept.in_redis(store.redis))
        self._has_reached_sql = True
        store.clock.share()
        with suppress(*STORE_ERRORS):  # A store that is full can still be read.
            sync.check(store, version)
            kept.keep(store, sql_copy)
        if self._closed_because:
            store.problems.clear("stores")
        self._closed_because = None

    def _look_without_sql(self) -> None:
        store = self._store
        with suppress(SQLAlchemyError):  # If it answers after all, its tables are what is wrong.
            schema.require_current(store.database)
        if self._closed_because not in (None, NOT_JOINED) and not self._has_reached_sql:
            store.clock.share()
            sync.check_without_sql(store)
            self.kept = kept.in_force(store, kept.in_redis(store.redis))
            self._closed_because = None
