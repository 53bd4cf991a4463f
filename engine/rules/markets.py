"""Pausing, resuming and closing a market or an event, and pausing the whole exchange."""

from engine import house_trades
from engine.commands import Command, Query
from engine.public import listings, replies
from engine.rules import lifecycle
from engine.rules.lifecycle import lone_market
from engine.state import State


class MarketCommand(Command):
    reply_type = "MARKET"

    market: str

    def reply(self, state: State) -> listings.Market:
        return listings.market_of(state.book(self.market))


class EventCommand(Command):
    reply_type = "EVENT"

    event: str

    def reply(self, state: State) -> listings.Event:
        return listings.event_of(state.event(self.event))


class PauseMarket(MarketCommand, tag="PAUSE_MARKET"):
    def run(self, state: State) -> listings.Market:
        lifecycle.pause(state, lone_market(state, self.market))
        return self.reply(state)


class PauseEvent(EventCommand, tag="PAUSE_EVENT"):
    def run(self, state: State) -> listings.Event:
        lifecycle.pause(state, state.event(self.event))
        return self.reply(state)


class ResumeMarket(MarketCommand, tag="RESUME_MARKET"):
    closes_ms: int | None = None

    def run(self, state: State) -> listings.Market:
        lifecycle.resume(state, lone_market(state, self.market), self.closes_ms)
        return self.reply(state)


class ResumeEvent(EventCommand, tag="RESUME_EVENT"):
    closes_ms: int | None = None

    def run(self, state: State) -> listings.Event:
        lifecycle.resume(state, state.event(self.event), self.closes_ms)
        return self.reply(state)


class CloseMarket(MarketCommand, tag="CLOSE_MARKET"):
    def run(self, state: State) -> listings.Market:
        lifecycle.close(state, lone_market(state, self.market))
        return self.reply(state)


class CloseEvent(EventCommand, tag="CLOSE_EVENT"):
    def run(self, state: State) -> listings.Event:
        lifecycle.close(state, state.event(self.event))
        return self.reply(state)


class GetExchangeStatus(Query, tag="GET_EXCHANGE_STATUS"):
    reply_type = "EXCHANGE_STATUS"

    def run(self, state: State) -> replies.ExchangeStatus:
        since_ms = state.pause.since_ms
        return replies.ExchangeStatus(since_ms is not None, replies.moment_or_none(since_ms))


class PauseExchange(Command, tag="PAUSE_EXCHANGE"):
    reply_type = "EXCHANGE_STATUS"

    def run(self, state: State) -> replies.ExchangeStatus:
        if state.pause.since_ms is None:
            state.pause.since_ms = state.totals.time_ms
            state.touched.add(state.pause)
            for question in state.questions():
                if question.first.status == "open":
                    lifecycle.pause_with_exchange(state, question)
        return GetExchangeStatus().run(state)


class ResumeExchange(Command, tag="RESUME_EXCHANGE"):
    reply_type = "EXCHANGE_STATUS"

    def run(self, state: State) -> replies.ExchangeStatus:
        if state.pause.since_ms is not None:
            state.pause.since_ms = None
            state.touched.add(state.pause)
            for question in state.questions():
                if question.first.paused_with_exchange:
                    lifecycle.change_all(state, question, status="open")
                    house_trades.take_passed_orders(state, question)
        return GetExchangeStatus().run(state)
