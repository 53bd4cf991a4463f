"""The one list of markets and events, and its tags."""

from oddsmith.local.scratch import wait_for
from tests.harness import ok, refusal, unique


def listed(exchange, **query):
    items = exchange.nobody.items("/v1/questions", limit=1, **query)
    return [(item["market"] or {}).get("market") or item["event"]["event"] for item in items]


def test_an_event_is_one_question_and_each_order_holds_across_pages(each_exchange):
    exchange, tag = each_exchange, unique("tag")
    late = exchange.market(tags=[tag], closesAt="2199-01-01T00:00:00Z")
    event, markets = exchange.event(3, tags=[tag], closesAt="2198-01-01T00:00:00Z")
    endless = exchange.market(tags=[tag])

    assert listed(exchange, tag=tag) == [endless, event, late]
    assert listed(exchange, tag=tag, sort="activity") == [endless, event, late]
    assert listed(exchange, tag=tag, sort="closing") == [event, late, endless]
    assert ok(exchange.nobody.get("/v1/questions", q=markets[1], tag=tag))["items"] == [
        {"market": None, "event": ok(exchange.nobody.get(f"/v1/events/{event}"))}
    ]
    assert refusal(exchange.nobody.get("/v1/questions", sort="best")) == (422, "INVALID")


def test_a_trade_in_any_outcome_brings_its_event_to_the_top(new_exchange):
    exchange = new_exchange(steppable_clock=True, CLOCK_HOLD_SECONDS=1)
    event, markets = exchange.event(3, subsidy=1000)
    quiet, user = exchange.market(), exchange.user()
    exchange.step_clock(120)
    wait_for(lambda: user.order(markets[2], "yes", 9, 1).is_success, "trading")
    assert listed(exchange, sort="activity") == [event, quiet]


def test_tags_count_an_event_once_in_any_letter_case(each_exchange):
    exchange, tag = each_exchange, unique("Tag")
    exchange.event(3, tags=[tag])
    ok(exchange.operator.post(f"/v1/markets/{exchange.market(tags=[tag.lower()])}/close"))
    assert {"tag": tag, "questions": 2} in ok(exchange.nobody.get("/v1/tags"))
    assert {"tag": tag, "questions": 1} in ok(exchange.nobody.get("/v1/tags", status="open"))
