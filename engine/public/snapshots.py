"""Where each stream stands, for the gateways.

A report is published after the rest of its message's feed. So it reaches a gateway in step with
the streams themselves, and the message that follows a snapshot is always the next in sequence.
"""

from contextlib import suppress

from engine.commands import GetAccount, GetOpenOrders, ReportStreams
from engine.errors import Refusal
from engine.public import feed
from engine.rules import queries
from engine.state import State

# Redis cuts off a subscriber that has 32 MB waiting, so a report stops soon after this.
REPORT_ROWS = 10_000


def request_report(state: State, command: ReportStreams) -> None:
    state.touched.reports_wanted.append(command)


def publish_reports(state: State) -> None:
    """What cannot be given now is left out, and the gateway asks again."""
    for wanted in state.touched.reports_wanted:
        seqs, snapshots = {}, {}
        for stream in wanted.streams:
            with suppress(Refusal):
                seqs[stream] = _seq(state, *stream.split("@", 1))
        rows = 0
        for stream in wanted.snapshots:
            with suppress(Refusal):
                snapshot = _snapshot(state, *stream.split("@", 1))
                snapshots[stream] = {**snapshot, "seq": seqs[stream], "snapshot": True}
                rows += sum(len(part) for part in snapshot.values() if isinstance(part, list))
                rows += len(getattr(snapshot.get("account"), "positions", ()))
            if rows >= REPORT_ROWS:
                break
        state.touched.feed.append((wanted.channel, {"seqs": seqs, "snapshots": snapshots}))


def _seq(state: State, kind: str, name: str) -> int:
    if kind == "user":
        return state.totals.seq_base + state.account(name).balance.seq
    return state.book(name).seq(kind)


def _snapshot(state: State, kind: str, name: str) -> dict[str, object]:
    if kind == "user":
        return {
            "e": "user",
            "account": queries.get_account(state, GetAccount(name, reader=name)),
            "orders": queries.get_open_orders(state, GetOpenOrders(name, reader=name)),
        }
    if kind == "depth":
        depth = queries.depth_of(state.book(name))
        return {"e": "depth", "b": depth.bids, "a": depth.asks}
    book = state.book(name)
    return feed.ticker(book) if kind == "ticker" else feed.status(book)
