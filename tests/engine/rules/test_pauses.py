import pytest

from engine.rules.markets import PauseExchange, PauseMarket, ResumeExchange
from engine.rules.queries import GetMarket
from tests.engine.venue import MARKET, START_MS


@pytest.mark.parametrize("pause", [PauseMarket(MARKET), PauseExchange()])
def test_a_pause_cancels_only_the_orders_that_asked_for_it(venue, pause):
    orders = [venue.buy("A", 1, "yes", 5, cancel_on_pause=asks) for asks in (True, False)]
    venue.send(pause)
    assert [venue.stored_order(placed).reason for placed in orders] == ["market_paused", None]


def test_resuming_the_exchange_opens_just_the_markets_that_were_paused_with_it(venue):
    def statuses():
        names = (MARKET, "due", "new", "before", "during")
        return [venue.send(GetMarket(name))["status"] for name in names]

    venue.open_market(market="due", opens_ms=START_MS + 10)
    venue.open_market(market="before")
    venue.open_market(market="during")
    venue.send_all(PauseMarket("before"), PauseExchange(), PauseMarket("during"))
    venue.open_market(market="new")
    venue.wait(10)
    venue.restart()
    assert statuses() == ["paused"] * 5
    venue.send(ResumeExchange())
    assert statuses() == ["open", "open", "open", "paused", "paused"]
