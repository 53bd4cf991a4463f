"""Where each stream stands, for the gateways.

A report is published after the rest of its commit's updates. So it reaches a gateway in step with
the streams themselves, and the update that follows a snapshot is always the next in sequence.
"""

from contextlib import suppress

from engine.commands import Query
from engine.errors import Refusal
from engine.public import feed
from engine.rules import order_groups, queries
from engine.state import State

# Redis cuts off a subscriber that has 32 MB waiting, so a report stops soon after this.
REPORT_ROWS = 10_000


class ReportStreams(Query, tag="REPORT_STREAMS"):
    """For a gateway: publish on `channel` where streams stand, and snapshots of some of them."""

    reply_type = "TICKED"
    is_chore = True

    channel: str
    streams: list[str]
    snapshots: list[str]

    def run(self, state: State) -> None:
        state.touched.after_feed.append(self._publish)

    def _publish(self, state: State) -> None:
        """What cannot be given now is left out, and the gateway asks again."""
        seqs, snapshots = {}, {}
        for stream in self.streams:
            with suppress(Refusal):
                seqs[stream] = _seq(state, *stream.split("@", 1))
        rows = 0
        for stream in self.snapshots:
            with suppress(Refusal):
                snapshot = _snapshot(state, *stream.split("@", 1))
                snapshots[stream] = {**snapshot, "seq": seqs[stream], "snapshot": True}
                rows += sum(len(part) for part in snapshot.values() if isinstance(part, list))
                rows += len(getattr(snapshot.get("account"), "positions", ()))
            if rows >= REPORT_ROWS:
                break
        state.touched.feed.append((self.channel, {"seqs": seqs, "snapshots": snapshots}))


def _seq(state: State, kind: str, name: str = "") -> int:
    if kind == feed.MARKETS_STREAM:
        return feed.listings_seq(state)
    if kind == "user":
        return state.totals.seq_base + state.account(name).balance.seq
    return state.book(name).seq(kind)


def _snapshot(state: State, kind: str, name: str) -> dict[str, object]:
    if kind == "user":
        return {
            "e": "user",
            "account": queries.GetAccount(name, reader=name).run(state),
            "orders": queries.GetOpenOrders(name, reader=name).run(state),
            "groups": order_groups.GetOrderGroups(name, reader=name).run(state),
            "lastTradeId": str(state.totals.last_posting_id),
        }
    if kind == "depth":
        bids, asks = state.book(name).best_levels()
        return {"e": "depth", "b": bids, "a": asks, "T": state.totals.time_ms}
    book = state.book(name)
    return feed.ticker(book) if kind == "ticker" else feed.status(book)
