"""Passes the matcher's feeds on to subscribers, and mends every gap with a snapshot."""

import asyncio
import secrets
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import msgspec

from app.access import Desk
from app.stream import user_feed
from app.stream.link import Link
from app.stream.outlet import Outlet, to_json
from app.stream.topic import Topic
from engine.errors import Refusal
from engine.public.snapshots import ReportStreams
from persistence.redis import journal

HEARTBEAT_S = 5.0
RETRY_S = 0.25
REPORT_WAIT_S = 2.0


class _Numbered(msgspec.Struct):
    seq: int


class _Update(msgspec.Struct):
    data: _Numbered


class _Report(msgspec.Struct):
    seqs: dict[str, int]
    snapshots: dict[str, msgspec.Raw]


class _PublishedReport(msgspec.Struct):
    data: _Report


_decode_update = msgspec.json.Decoder(_Update).decode
_decode_report = msgspec.json.Decoder(_PublishedReport).decode


class Hub:
    """Owns a gateway's topics, who subscribes to each, and its one Pub/Sub link.

    It works in rounds. Each asks the matcher for a report, which comes over the link in step with
    the updates, and holds the `seq`s and snapshots that are needed.
    """

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._channel = f"reports:{secrets.token_hex(8)}"
        self._link = Link(desk.settings.redis_url, self._on_message, self._doubt_all)
        self._topics: dict[str, Topic] = {}
        self._listening_users: set[str] = set()
        self.subscriptions: dict[Outlet, set[Topic]] = {}
        self._unsent: dict[Topic, None] = {}
        self._next_flush_at = 0.0
        self._doubts_all = False  # The link broke, so any topic may have missed updates.
        self._report_wanted = asyncio.Event()
        self._report_arrived = asyncio.Event()
        self._next_round: asyncio.Future[bool] = asyncio.Future()

    async def run(self) -> None:
        await self._link.listen_to({self._channel})
        await asyncio.gather(self._link.run(), self._keep_in_step())

    async def subscribe(self, outlet: Outlet, names: list[str], acknowledgement: object) -> None:
        """What happens after the acknowledgement is in the snapshots, or in later updates."""
        topics = [self._topics.get(n) or self._topics.setdefault(n, Topic(n)) for n in names]
        new = [topic for topic in topics if topic not in self.subscriptions[outlet]]
        for topic in new:
            topic.joining.add(outlet)
        self.subscriptions[outlet].update(new)
        reported = await self._next_report()
        if unknown := [topic.subject for topic in new if topic.seq is None]:
            self.unsubscribe(outlet, [topic.name for topic in new])
            if reported:
                raise Refusal("NOT_FOUND", f"there is no market {unknown[0]}")
            raise Refusal("UNAVAILABLE", "the matcher cannot be reached; subscribe again shortly")
        self._flush()
        outlet.send(acknowledgement)
        for topic in topics:
            topic.add(outlet)
        if any(topic.waiting for topic in topics):
            await self._next_report()

    def unsubscribe(self, outlet: Outlet, names: Iterable[str]) -> None:
        for name in names:
            if topic := self._topics.get(name):
                topic.discard(outlet)
                self.subscriptions[outlet].discard(topic)
                if not (topic.live or topic.waiting or topic.joining):
                    del self._topics[name]

    def leave(self, outlet: Outlet) -> None:
        self.unsubscribe(outlet, [topic.name for topic in self.subscriptions[outlet]])
        del self.subscriptions[outlet]

    def _want_report(self) -> None:
        self._report_wanted.set()

    def _doubt_all(self) -> None:
        self._doubts_all = True
        self._want_report()

    async def _next_report(self) -> bool:
        self._want_report()
        return await asyncio.shield(self._next_round)

    async def _keep_in_step(self) -> None:
        """Each round brings the channels, the snapshots and, when it is due, the heartbeat."""
        beat_at = time.monotonic() + HEARTBEAT_S
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._report_wanted.wait(), beat_at - time.monotonic())
            self._report_wanted.clear()
            this_round, self._next_round = self._next_round, asyncio.Future()
            is_beat = time.monotonic() >= beat_at - 0.01
            await self._listen()
            of_all, self._doubts_all = is_beat or self._doubts_all, False
            reported = not self.subscriptions or await self._get_report(of_all)
            self._doubts_all |= of_all and not reported
            this_round.set_result(reported)
            if is_beat and reported:
                beat_at = time.monotonic() + HEARTBEAT_S
                self._beat()
            if not reported or any(topic.waiting for topic in self._topics.values()):
                # Subscribers who joined meanwhile have asked already; the rest were left out.
                if not (reported and self._report_wanted.is_set()):
                    await asyncio.sleep(RETRY_S)
                self._want_report()

    async def _listen(self) -> None:
        topics = self._topics.values()
        self._listening_users = {topic.subject for topic in topics if topic.kind == "user"}
        channels = {journal.CHANNEL if topic.kind == "user" else topic.name for topic in topics}
        await self._link.listen_to({self._channel, *channels})

    async def _get_report(self, of_all: bool) -> bool:
        listed = [name for name, t in self._topics.items() if of_all or t.waiting or t.joining]
        wanted = [name for name, topic in self._topics.items() if topic.waiting]
        self._report_arrived.clear()
        try:
            report = ReportStreams(self._channel, listed, wanted)
            (await self._desk.sender.deliver([(report, None)]))[0].result()
            await asyncio.wait_for(self._report_arrived.wait(), REPORT_WAIT_S)
        except Refusal:
            return False
        except TimeoutError:
            await self._link.drop()
            return False
        return True

    def _beat(self) -> None:
        """Sent only after the matcher has answered, so silence means that the feed is dead."""
        self._flush()
        for outlet, topics in self.subscriptions.items():
            seqs = {topic.public_name: topic.seq for topic in topics if outlet in topic.live}
            data = {"e": "heartbeat", "seq": seqs, "T": self._desk.store.clock.now_ms()}
            outlet.send({"stream": "heartbeat", "data": data})

    def _on_message(self, channel: str, content: bytes) -> None:
        if channel == self._channel:
            self._on_report(_decode_report(content).data)
        elif channel == journal.CHANNEL:
            changes = journal.decode(content)
            for user_id, data in user_feed.updates(changes, self._listening_users).items():
                self._pass_on(
                    f"user@{user_id}", data["seq"], to_json({"stream": "user", "data": data})
                )
        else:
            self._pass_on(channel, _decode_update(content).data.seq, content)

    def _on_report(self, report: _Report) -> None:
        self._flush()
        for name, seq in report.seqs.items():
            if topic := self._topics.get(name):
                if topic.seq != seq:
                    topic.skip_to(seq)
                if name in report.snapshots:
                    topic.start_from(report.snapshots[name])
        self._report_arrived.set()

    def _pass_on(self, name: str, seq: int, update: bytes) -> None:
        topic = self._topics.get(name)
        if topic is None:
            return
        if topic.seq != seq - 1:
            self._flush()
            topic.skip_to(seq - 1)
            self._want_report()
        topic.pass_on(seq, update)
        if not self._unsent:
            wait_s = max(self._next_flush_at - time.monotonic(), 0)
            asyncio.get_running_loop().call_later(wait_s, self._flush)
        self._unsent[topic] = None

    def _flush(self) -> None:
        """One write for each connection, with all that has come for it since the last."""
        if not self._unsent:
            return
        started = time.monotonic()
        frames_for: defaultdict[Outlet, list[bytes]] = defaultdict(list)
        for topic in self._unsent:
            frames, topic.unsent = b"".join(topic.unsent), []
            for outlet in topic.live:
                frames_for[outlet].append(frames)
        self._unsent.clear()
        for outlet, pieces in frames_for.items():
            outlet.write(b"".join(pieces))
        # Rest as long as that took, so that a large audience cannot take a whole core.
        self._next_flush_at = 2 * time.monotonic() - started
