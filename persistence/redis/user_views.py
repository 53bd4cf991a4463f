"""Per-user views in Redis: trades that SQL does not have yet, and markets with open orders."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from engine.public.replies import Role
from engine.records import HOUSE_ORDER_ID, Trade
from persistence.redis import redis_server
from persistence.redis.redis_server import Redis, Write

# The lists that are not empty, each scored by the last trade id in its oldest item.
FILL_LISTS = "fill_lists"
FILL_LIST_PREFIXES: dict[Role, str] = {"maker": "filled:", "taker": "filler:"}
ACTIVE_MARKETS_PREFIX = "active_markets:"

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(list[Trade]).decode


class UserViews(NamedTuple):
    active_markets: dict[str, int]
    trades: list[Trade]


def fill_writes(trades: list[Trade]) -> list[Write]:
    """One item for each user and role: the id of its last trade, a space, and the trades."""
    lists: defaultdict[str, list[Trade]] = defaultdict(list)
    as_maker, as_taker = FILL_LIST_PREFIXES.values()
    for trade in trades:
        if trade.maker_order_id != HOUSE_ORDER_ID:
            lists[as_maker + trade.maker_user_id].append(trade)
        if trade.taker_order_id != HOUSE_ORDER_ID:
            lists[as_taker + trade.taker_user_id].append(trade)
    writes: list[Write] = []
    scores: list[int | str] = []
    for key, items in lists.items():
        writes.append(("RPUSH", key, b"%d %b" % (items[-1].id, _encode(items))))
        scores += items[-1].id, key
    return writes + redis_server.in_pieces(("ZADD", FILL_LISTS, "NX"), scores)


def active_market_writes(open_order_counts: dict[tuple[str, str], int]) -> list[Write]:
    return [
        ("ZADD", ACTIVE_MARKETS_PREFIX + user_id, count, market)
        if count
        else ("ZREM", ACTIVE_MARKETS_PREFIX + user_id, market)
        for (user_id, market), count in open_order_counts.items()
    ]


def unsaved_trades(redis: Redis, user_id: str) -> dict[Role, Iterator[Trade]]:
    """The user's listed trades in each role as of one moment, newest first."""
    pipeline = redis.pipeline()
    for prefix in FILL_LIST_PREFIXES.values():
        pipeline.lrange(prefix + user_id, 0, -1)
    return dict(zip(FILL_LIST_PREFIXES, map(newest_first, pipeline.execute()), strict=True))


def read_all(redis: Redis, user_id: str) -> UserViews:
    counts = redis.zrange(ACTIVE_MARKETS_PREFIX + user_id, 0, -1, withscores=True)
    return UserViews(
        {market.decode(): int(count) for market, count in counts},
        [trade for trades in unsaved_trades(redis, user_id).values() for trade in trades],
    )


def newest_first(items: list[bytes]) -> Iterator[Trade]:
    for item in reversed(items):
        yield from reversed(_decode(item.partition(b" ")[2]))


def trim_fills(redis: Redis, lineage: str, last_saved_trade_id: int) -> None:
    trim = redis_server.script(redis, "trim_fills")
    while trim(args=[lineage, last_saved_trade_id]):
        pass
