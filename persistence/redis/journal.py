"""The journal: a Redis stream of what each commit changed, kept until SQL has it."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import msgspec

from engine.records import Changes, Totals
from engine.rows import Kind
from persistence.redis import redis_server
from persistence.redis.lease import LEASE_MS
from persistence.redis.redis_server import Redis, Write
from persistence.settings import SetupError

# Later formats only add fields that have defaults, so one decoder reads every format up to this.
FORMAT = 2
STREAM = "journal"
STATE = "journal:state"  # A hash, in which the lineage is the field "history".
# Each entry is also published here, for the gateways' private streams.
CHANNEL = "entries"
PAGE_ENTRIES = 64
# Order ids are kept in two generations of this size, so at least this many are remembered.
RECEIPTS_PER_GENERATION = 500_000


class Fenced(Exception):
    """The commit was refused, because this matcher no longer leads. Nothing was written."""


class Progress(NamedTuple):
    lineage: str | None  # Names this exchange's line of entries; SQL holds the same name.
    head: int  # The last entry written.
    saved: int  # The last entry that every table has.
    unsaved_rows: int
    writer: str | None  # The token that wrote the head.

    @property
    def lag(self) -> int:
        return self.head - self.saved


def decoder_of(*kinds: Kind, **others: type) -> Callable[[bytes], Any]:
    """Reads an entry's totals and these kinds of row, without the cost of decoding the rest."""
    items = {kind.name: kind.record for kind in kinds} | others
    lists: list[Any] = [(name, list[item], []) for name, item in items.items()]  # type: ignore[valid-type]
    return msgspec.msgpack.Decoder(msgspec.defstruct("Entry", [("totals", Totals), *lists])).decode


encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(Changes).decode
_decode_totals = decoder_of()


class Journal:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._commit = redis_server.script(redis, "commit")
        self._trim = redis_server.script(redis, "trim_journal")

    def progress(self) -> Progress:
        names = ("history", "head", "saved", "rows", "saved_rows", "writer")
        lineage, head, saved, rows, saved_rows, writer = self._redis.hmget(STATE, names)
        return Progress(
            lineage and lineage.decode(),
            int(head or 0),
            int(saved or 0),
            int(rows or 0) - int(saved_rows or 0),
            writer and writer.decode(),
        )

    def start(self, lineage: str, seq: int = 0, rows: int = 0) -> None:
        """Begin an empty journal whose next entry follows `seq`."""
        state = {"history": lineage, "head": seq, "saved": seq, "rows": rows, "saved_rows": rows}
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
            return int(_decode_totals(*fields.values()).totals.time_ms)
        return None

    def wait_for_entry(self, timeout_ms: int) -> bool:
        """Whether the journal holds an entry, waiting for one if it is empty."""
        return bool(self._redis.xread({STREAM: 0}, count=1, block=timeout_ms))

    def trim(self, lineage: str, seq: int, rows: int) -> None:
        self._trim(args=[lineage, seq, rows])
