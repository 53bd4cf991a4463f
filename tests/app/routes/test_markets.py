"""A market's life until it closes, and what anyone can see of it."""

from datetime import datetime

from oddsmith.local.scratch import wait_for
from tests.app.steps import column, faulted, from_now, has, rest, shortly, trade
from tests.harness import ok, refusal, unique

NOT_OPEN = (409, "MARKET_NOT_OPEN")


def wait_until_listed(exchange, market, status):
    """The list comes from SQL, so asking for it does not prompt the matcher."""
    wait_for(lambda: exchange.nobody.items("/v1/markets", status=status, q=market), status)


def test_a_market_opens_and_closes_on_time(exchange, alice):
    market = exchange.market(market=unique("timed") + ".", opensAt=from_now(3600))
    path = f"/v1/markets/{market}"
    has(ok(alice.get(path)), status="scheduled")
    assert refusal(alice.order(market, "yes", 5, 1)) == NOT_OPEN
    assert refusal(exchange.operator.post(f"{path}/pause")) == NOT_OPEN

    shortly(lambda time: exchange.operator.patch(path, {"opensAt": time}))
    wait_until_listed(exchange, market, "open")
    order = rest(alice, market, "yes", 5, 1)

    shortly(lambda time: exchange.operator.patch(path, {"closesAt": time}))
    wait_until_listed(exchange, market, "closed")
    has(ok(alice.get(f"/v1/orders/{order}")), status="cancelled", reason="market_closed")
    assert refusal(alice.order(market, "yes", 5, 1)) == NOT_OPEN
    assert alice.cash() == (1000, 0)

    has(ok(exchange.operator.post(f"{path}/resume")), status="open", closesAt=None)
    rest(alice, market, "yes", 5, 1)


def test_a_paused_market_takes_cancels_and_no_new_orders(exchange, market, alice):
    first, second = rest(alice, market, "yes", 5, 2), rest(alice, market, "yes", 4, 1)
    has(ok(exchange.operator.post(f"/v1/markets/{market}/pause")), status="paused")
    assert refusal(alice.order(market, "yes", 5, 1)) == NOT_OPEN
    assert refusal(alice.patch(f"/v1/orders/{first}", {"quantity": 3})) == NOT_OPEN
    ok(alice.delete(f"/v1/orders/{second}"))
    has(ok(exchange.operator.post(f"/v1/markets/{market}/resume")), status="open")
    assert exchange.depth(market) == ([["5.0", "2"]], [])


def test_a_market_closed_by_hand_can_reopen_with_a_new_closing_time(exchange, market, alice):
    path = f"/v1/markets/{market}"
    rest(alice, market, "yes", 5, 2)
    has(ok(exchange.operator.post(f"{path}/close")), status="closed", bestBid=None)
    assert (exchange.depth(market), alice.cash()) == (([], []), (1000, 0))
    reopened = ok(exchange.operator.post(f"{path}/resume", {"closesAt": "2100-01-01T02:00+02:00"}))
    has(reopened, status="open", closesAt="2100-01-01T00:00:00Z")


def test_an_edit_changes_only_the_text_and_times_that_it_names(exchange):
    market = exchange.market(description="Two\nlines", closesAt="2100-01-01T00:00:00Z")
    path, operator = f"/v1/markets/{market}", exchange.operator
    before = ok(operator.get(path))
    changes = {"title": "Will it now?", "resolutionSource": "The almanac"}
    assert ok(operator.patch(path, changes)) == before | changes | {"revision": 2}
    assert faulted(operator.patch(path, {"payout": 1, "tick": 0.5})) == ["payout", "tick"]
    assert faulted(operator.patch(path, {"title": "No", "closesAt": from_now(-1)})) == ["closesAt"]
    assert faulted(operator.patch(path, {"opensAt": from_now(60)})) == ["opensAt"]
    assert ok(operator.get(path)) == before | changes | {"revision": 2}
    has(ok(operator.patch(path, {"closesAt": None})), closesAt=None, description="Two\nlines")


def test_statistics_trades_and_candles_agree(each_exchange):
    exchange, market = each_exchange, each_exchange.market(market=unique("busy") + ".")
    alice, bob, path = exchange.user(), exchange.user(), f"/v1/markets/{market}"
    for price, quantity in ((5, 1), (7.5, 2), (2, 3)):
        trade(market, alice, bob, price, quantity)
    rest(bob, market, "no", 6, 5)
    ok(alice.order(market, "yes", 4, 4))
    rest(alice, market, "yes", 1, 1)

    shown = ok(exchange.nobody.get(path))
    has(shown, bestBid=1, bestAsk=4, lastPrice=4, volume=10, openInterest=10)
    has(shown, orderCount=9, tradeCount=4)
    assert exchange.nobody.items("/v1/markets", q=market) == [shown]
    trades = exchange.nobody.items(f"{path}/trades", limit=3)
    assert column(trades, "price", "quantity", "isBuyerMaker") == [
        (4, 4, False), (2, 3, True), (7.5, 2, True), (5, 1, True),
    ]  # fmt: skip

    for interval, length_ms in (("1m", 60_000), ("1H", 3_600_000), ("1d", 86_400_000)):
        periods = {}  # The trades may straddle the end of one.
        for one in trades:
            periods.setdefault(one["timestamp"] // length_ms * length_ms, []).append(one)
        candles = exchange.nobody.items(f"{path}/candles", interval=interval, limit=1)
        for candle, (start_ms, inside) in zip(candles, periods.items(), strict=True):
            prices = column(inside, "price")
            assert datetime.fromisoformat(candle["start"]).timestamp() * 1000 == start_ms
            has(candle, open=prices[-1], high=max(prices), low=min(prices), close=prices[0])
            assert candle["volume"] == sum(column(inside, "quantity"))


def test_an_unknown_market_has_no_history(exchange):
    for tail in ("", "/trades", "/candles"):
        assert refusal(exchange.nobody.get(f"/v1/markets/nowhere{tail}")) == (404, "NOT_FOUND")


def test_markets_are_listed_newest_first_by_status_and_by_words(each_exchange):
    exchange, tag = each_exchange, unique("tag") + "x"
    rain = exchange.market(title=f"Rain in ZÜRICH? {tag}")
    rates = exchange.market(title="Rates above 5%?", description=f"{tag} in_time")
    later = exchange.market(market=f"{tag}-later", opensAt=from_now(3600))
    ok(exchange.operator.post(f"/v1/markets/{rates}/close"))

    def found(words="", **filters):
        markets = exchange.nobody.items("/v1/markets", q=f"{tag} {words}", limit=1, **filters)
        return column(markets, "market")

    assert found() == [later, rates, rain]
    assert [found(status=s) for s in ("OPEN", "closed", "scheduled", "paused")] == [
        [rain], [rates], [later], [],
    ]  # fmt: skip
    assert found("%") == found("_") == [rates]
    assert found("rain rates") == found("\\") == found("'") == []
    assert found("ZÜRICH") == found("zürich RAIN") == [rain]


def test_search_sees_through_accents_letter_case_and_punctuation(each_exchange):
    exchange, tag = each_exchange, unique("tag") + "x"
    title = f"Will Zürich\u2019s Großmünster, in Łódź or ΑΘΉΝΑ, get 1,000 U.S. visitors? {tag}"
    market, plain = exchange.market(title=title), exchange.market(title=f"Zurich's turn {tag}")

    def found(words):
        return column(exchange.nobody.items("/v1/markets", q=f"{tag} {words}"), "market")

    for words in ("zurich", "ZÜRICH", "Zu\u0308rich", "zurich's", "Zürich\u2019s", "zurichs"):
        assert found(words) == [plain, market], words
    for words in ("grossmunster", "lodz", "αθηνα", "1000 us", '"visitors"'):
        assert found(words) == [market], words
    rates = exchange.market(title=f"C++ at 2.5% by year end, for Fed / ECB? {tag}")
    exchange.market(title=f"Cuts of 25% {tag}")
    assert [found(words) for words in ("2.5%", "c++", "year-end", "fed/ecb")] == [[rates]] * 4
    ok(exchange.operator.patch(f"/v1/markets/{plain}", {"title": f"Genève {tag}"}))
    assert (found("zurich"), found("geneve")) == ([market], [plain])
