"""The positions of a settled question, which a matcher does not keep and a correction needs."""

from collections import defaultdict

from sqlalchemy import Connection, func, select, text

from engine.records import Market, Position
from engine.rows import KINDS
from persistence.redis import journal
from persistence.sql import bulk, cursors, tables
from persistence.store import Store

TRIES = 3

_POSITIONS = KINDS[Position]
_decode = journal.decoder_of(_POSITIONS)


def settled_positions(store: Store, markets: list[Market], head: int) -> list[Position] | None:
    """As of the journal's head, for the matcher that holds it. None if SQL must first catch up."""
    ids, first = {market.id for market in markets}, markets[0]
    table = tables.positions
    for _ in range(TRIES):
        with store.database.reading() as connection:
            saved_to = cursors.read_joined(connection, store.journal)["orders"].seq
            found = bulk.read(connection, Market, select(tables.markets).filter_by(id=first.id))
            newer = []
            if not found or found[0].seq != first.seq:
                entries = [entry for _, entry in store.journal.entries(saved_to, head)]
                if len(entries) < head - saved_to:
                    continue  # SQL has moved on meanwhile, and the journal has been trimmed.
                newer = [
                    row for row in _POSITIONS.latest(map(_decode, entries)) if row.market in ids
                ]
            query = select(table).where(table.c.market.in_(ids), text("settled"))
            rows = [*bulk.stream(connection, Position, query), *newer]
            rows = list({(row.user_id, row.market): row for row in rows}.values())
            if format_1 := [row for row in rows if row.settled_net is None]:
                if not found or found[0].status != "settled":
                    return None
                _fill_from_trades(connection, first, format_1)
            return rows
    return None


def _fill_from_trades(connection: Connection, market: Market, positions: list[Position]) -> None:
    """Without events, every contract came from a trade, and those not settled went in pairs."""
    held: defaultdict[tuple[str, str], int] = defaultdict(int)
    paid: defaultdict[str, int] = defaultdict(int)
    trades = tables.trades.c
    for role in ("maker", "taker"):
        party = trades[f"{role}_user_id"], trades[f"{role}_side"], trades[f"{role}_action"]
        sums = func.sum(trades.quantity), func.sum(trades.quantity * trades[f"{role}_price"])
        query = select(*party, *sums).where(trades.market == market.id).group_by(*party)
        for user_id, side, action, quantity, value in connection.execute(query):
            sign = 1 if action == "buy" else -1
            held[user_id, side] += sign * int(quantity)
            paid[user_id] += sign * int(value)
    for position in positions:
        yes, no = held[position.user_id, "yes"], held[position.user_id, "no"]
        position.settled_net = yes - no
        position.settled_stake = paid[position.user_id] - min(yes, no) * market.payout
