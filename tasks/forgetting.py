"""Deletes past books that are older than the settings say to keep."""

import threading
import time

from persistence.sql import past_books
from persistence.store import STORE_ERRORS, Store
from tasks.monitoring import status

DAY_S = 86_400
LONGEST_PAUSE_S = 3600
SOURCE = "past books"


def start_forgetting(store: Store) -> None:
    if days := store.settings.book_history_days:
        args = store, days * DAY_S
        threading.Thread(target=_keep_forgetting, args=args, name=SOURCE, daemon=True).start()


def _keep_forgetting(store: Store, kept_s: float) -> None:
    while True:
        try:
            past_books.forget_before(store.database, store.clock.now_ms() - int(kept_s * 1000))
        except STORE_ERRORS:
            pass  # The chains report a store that is away.
        except Exception as error:
            status.report_failure(store, SOURCE, "Old books cannot be deleted", error)
        time.sleep(min(max(kept_s / 10, 1), LONGEST_PAUSE_S))
