"""Keeps the stored leaderboards and calibration up to date, in time that trading does not need."""

import threading
import time

from persistence.reads import leaderboard
from persistence.sql.projections import calibration
from persistence.store import STORE_ERRORS, Store
from tasks.monitoring import status

INTERVAL_S = 1.0
# After renewing a board it rests so many times as long: little while nothing is being traded.
REST_WHEN_BUSY, REST_WHEN_QUIET = 50, 2
SOURCE = "rankings"


def start_renewing(store: Store) -> None:
    """In a thread, since as a task it would hold up the saving of the journal."""
    threading.Thread(target=_keep_renewing, args=(store,), name=SOURCE, daemon=True).start()


def _keep_renewing(store: Store) -> None:
    took_s, rested_s, last_head, done_at = 0.0, 0.0, None, None
    while True:
        time.sleep(INTERVAL_S)
        rested_s += INTERVAL_S
        try:
            progress = store.journal.progress()
            is_quiet, last_head = progress.head == last_head, progress.head
            rest_s = took_s * (REST_WHEN_QUIET if is_quiet else REST_WHEN_BUSY)
            if progress != done_at and rested_s >= rest_s:
                started = time.monotonic()
                calibration.store_missing(store.database)
                done_at = None if leaderboard.renew_one(store) else progress
                took_s, rested_s = time.monotonic() - started, 0
        except STORE_ERRORS:
            continue  # The chains report a store that is away.
        except Exception as error:
            status.report_failure(store, SOURCE, "The rankings cannot be renewed", error)
