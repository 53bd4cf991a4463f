"""Keeps a large exchange's stored leaderboards up to date, in time that trading does not need."""

import threading
import time

from persistence.reads import leaderboard
from persistence.store import STORE_ERRORS, Store
from tasks.monitoring import status

INTERVAL_S = 1.0
# After renewing a board it rests so many times as long: little while nothing is being traded.
REST_WHEN_BUSY, REST_WHEN_QUIET = 50, 2
SOURCE = "leaderboard"


def start_renewing(store: Store) -> None:
    """In a thread, since as a task it would hold up the saving of the journal."""
    threading.Thread(target=_keep_renewing, args=(store,), name="leaderboards", daemon=True).start()


def _keep_renewing(store: Store) -> None:
    took_s, rested_s, last_head = 0.0, 0.0, None
    while True:
        time.sleep(INTERVAL_S)
        rested_s += INTERVAL_S
        try:
            head = store.journal.progress().head
            is_quiet, last_head = head == last_head, head
            if rested_s >= took_s * (REST_WHEN_QUIET if is_quiet else REST_WHEN_BUSY):
                started = time.monotonic()
                if leaderboard.renew_one(store):
                    took_s, rested_s = time.monotonic() - started, 0
        except STORE_ERRORS:
            continue  # The chains report a store that is away.
        except Exception as error:
            status.report_failure(store, SOURCE, "The leaderboard cannot be renewed", error)
