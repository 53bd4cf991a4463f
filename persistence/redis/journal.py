"""The journal: a Redis stream of what each message changed, kept until SQL has it."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from engine.records import Changes, Totals, Trade
from persistence.redis import redis_server
from persistence.redis.lease import LEASE_MS
from persistence.redis.redis_server import Redis, Write
from persistence.settings import SetupError

# Later formats only add fields that have defaults, so one decoder reads every format up to this.
FORMAT = 2
STREAM = "journal"
STATE = "journal:state"
# Each entry is also published here, for the gateways' private streams.
CHANNEL = "entries"
PAGE_ENTRIES = 64
# Order ids are kept in two generations of this size, so at least this many are remembered.
RECEIPTS_PER_GENERATION = 500_000


class Fenced(Exception):
    """The commit was refused, because this matcher no longer leads. Nothing was written."""


class JournalState(NamedTuple):
    history: str | None  # Names this exchange's line of entries; SQL holds the same name.
    head: int  # The last entry written.
    saved: int  # The last entry that every table has.
    unsaved_rows: int
    writer: str | None  # The token that wrote the head.

    @property
    def lag(self) -> int:
        return self.head - self.saved


class TotalsOnly(msgspec.Struct):
    """An entry read without the cost of decoding its rows."""

    totals: Totals


class TradesOnly(TotalsOnly):
    trades: list[Trade]


encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(Changes).decode
decode_trades = msgspec.msgpack.Decoder(TradesOnly).decode
_decode_totals = msgspec.msgpack.Decoder(TotalsOnly).decode


class Journal:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._commit = redis_server.script(redis, "commit")
        self._trim = redis_server.script(redis, "trim_journal")

    def position(self) -> JournalState:
        names = ("history", "head", "saved", "rows", "saved_rows", "writer")
        history, head, saved, rows, saved_rows, writer = self._redis.hmget(STATE, names)
        return JournalState(
            history and history.decode(),
            int(head or 0),
            int(saved or 0),
            int(rows or 0) - int(saved_rows or 0),
            writer and writer.decode(),
        )

    def start(self, history: str, seq: int = 0, rows: int = 0) -> None:
        """Begin an empty journal whose next entry follows `seq`."""
        state = {"history": history, "head": seq, "saved": seq, "rows": rows, "saved_rows": rows}
        self._redis.pipeline().delete(STREAM, STATE).hset(STATE, mapping=state).execute()

    def commit(
        self, token: str, head: int, writes: list[Write], entry: bytes = b"", rows: int = 0
    ) -> None:
        """Make `writes` and append any entry after `head`, all or nothing."""
        words: list[str | bytes | int] = [
            token, LEASE_MS, head, entry, FORMAT, rows, RECEIPTS_PER_GENERATION,
        ]  # fmt: skip
        for write in writes:
            words.append(len(write))
            words += write
        if not self._commit(args=words):
            raise Fenced

    def entries(self, after: int, last: int | None = None) -> Iterator[tuple[int, bytes]]:
        """The entries that are still kept, from the one following `after`."""
        while last is None or after < last:
            page = self._redis.xrange(STREAM, after + 1, last or "+", count=PAGE_ENTRIES)
            for entry_id, fields in page:
                after = int(entry_id.partition(b"-")[0])
                ((entry_format, entry),) = fields.items()
                if int(entry_format) > FORMAT:
                    raise SetupError(
                        f"the journal is in format {int(entry_format)} and this version of "
                        f"Oddsmith reads up to format {FORMAT}; run the newer version"
                    )
                yield after, entry
            if len(page) < PAGE_ENTRIES:
                return

    def oldest_time_ms(self) -> int | None:
        """When the oldest entry that SQL lacks was written."""
        for _, fields in self._redis.xrange(STREAM, count=1):
            return _decode_totals(*fields.values()).totals.time_ms
        return None

    def wait_for_entry(self, timeout_ms: int) -> bool:
        """Whether the journal holds an entry, waiting for one if it is empty."""
        return bool(self._redis.xread({STREAM: 0}, count=1, block=timeout_ms))

    def trim(self, history: str, seq: int, rows: int) -> None:
        self._trim(args=[history, seq, rows])
