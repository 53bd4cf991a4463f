"""Events: one of several outcomes."""

from decimal import Decimal

import pytest

from tests.app.steps import available, column, has, position, take, trade
from tests.harness import ok, refusal, unique

RANGES = [{"below": -2.5}, {"below": 10}, {}]


def shown(exchange, event):
    return ok(exchange.nobody.get(f"/v1/events/{event}"))


def test_a_new_user_can_at_once_buy_and_sell_any_outcome(each_exchange):
    (event, markets), user = each_exchange.event(subsidy=1000), each_exchange.user()
    assert column(shown(each_exchange, event)["markets"], "event", "chance") == [(event, 0.2)] * 5
    for market in markets:
        assert take(user, market, "yes", 20)["executedQty"] == 20
        chances = {m["market"]: m["chance"] for m in shown(each_exchange, event)["markets"]}
        assert sum(chances.values()) == pytest.approx(1, abs=1e-5)
        assert [name for name, chance in chances.items() if chance > 0.2] == [market]
        assert take(user, market, "yes", 20, action="sell")["executedQty"] == 20
    assert 950 < available(user)[0] < 1000
    assert user.items("/v1/events", q=event)[0] == shown(each_exchange, event)
    assert column(user.items("/v1/markets", event=event), "market") == markets[::-1]


def test_no_in_every_outcome_comes_back_as_cash_at_once(exchange, alice, bob):
    event, markets = exchange.event()
    for market in markets:
        trade(market, bob, alice, 1.8, 10)
    positions = ok(alice.get("/v1/account"))["positions"]
    assert available(alice, bob) == [990, 1010]
    assert set(column(positions, "yes", "no", "cost")) == {(0, 0, "0.0000")}
    assert sum(map(Decimal, column(positions, "realizedPnl"))) == -10
    has(alice.items("/v1/statement")[0], kind="redemption", amount="400.0000", event=event)


def test_converting_no_in_two_outcomes_gives_cash_and_yes_in_the_rest(exchange, alice, bob):
    event, markets = exchange.event()
    for market in markets[:2]:
        trade(market, bob, alice, 2, 10)
    body = {"markets": markets[:2], "quantity": 10, "clientOrderId": "once"}
    first, again = (ok(alice.post(f"/v1/events/{event}/convert", body)) for _ in range(2))
    assert (first["amount"], again) == ("100.0000", first | {"duplicate": True})
    assert available(alice) == [1000 - 160 + 100]
    held = column([position(alice, market) for market in markets], "yes", "no", "cost")
    assert held == [(0, 0, "0.0000")] * 2 + [(10, 0, "20.0000")] * 3


@pytest.mark.parametrize(
    ("named", "quantity", "code", "cause"),
    [
        ([0], 11, "INSUFFICIENT_POSITION", "11 NO in"),
        ([0, 1], 1, "INSUFFICIENT_POSITION", "but 0 are held"),
        ([0, 0], 1, "INVALID", "repeat the market"),
        ([0, 2], 1, "INVALID", "not an outcome of event"),
        ([], 1, "INVALID", "a list of 1 to 100"),
    ],
)
def test_a_bad_conversion_changes_nothing(
    exchange, alice, bob, market, named, quantity, code, cause
):
    event, markets = exchange.event(2)
    trade(markets[0], bob, alice, 2, 10)
    before, known = ok(alice.get("/v1/account")), [*markets, market]
    body = {"markets": [known[index] for index in named], "quantity": quantity}
    response = alice.post(f"/v1/events/{event}/convert", body)
    assert refusal(response)[1] == code
    assert cause in response.text
    assert ok(alice.get("/v1/account")) == before


@pytest.mark.parametrize(
    ("outcomes", "cause"),
    [
        ([{"chance": 0.5}, {"chance": 0.22}], "add up to 0.72"),
        ([{"chance": 0.5}, {}], "need a chance each"),
        ([{"chance": 1}, {"chance": 0}], "item 1 is wrong: chance must be a probability"),
        ([{"market": "same"}, {"market": "SAME"}], "repeat the market SAME"),
        ([{"title": "Red"}, {"title": "red "}], "repeat the title"),
        ([{"below": 5}, {"below": "5.0"}, {}], "rising order"),
        ([{"below": 5}, {}, {}], "has none"),
        ([{"below": 5}, {"below": 6}], "must end in a range with no `below`"),
        ([{}, {"odds": 2}], "item 2 is wrong: odds is not a known field"),
        ([{}], "a list of 2 to 100"),
        ([{}] * 101, "a list of 2 to 100"),
        ([{}, {"market": "{taken}"}], "exists"),
    ],
)
def test_a_bad_event_makes_no_market(exchange, market, outcomes, cause):
    event = unique("bad")
    listed = [{"market": f"{event}-{n}", "title": str(n)} | own for n, own in enumerate(outcomes)]
    listed = [each | {"market": each["market"].format(taken=market)} for each in listed]
    body = {"event": event, "title": "Which?", "outcomes": listed, "subsidy": 100}
    response = exchange.operator.post("/v1/events", body)
    assert refusal(response)[0] in (409, 422)
    assert cause in response.text
    for path in (f"/v1/events/{event}", f"/v1/markets/{event}-0"):
        assert refusal(exchange.nobody.get(path)) == (404, "NOT_FOUND")


def test_its_markets_are_run_only_as_one(exchange):
    (event, markets), operator = exchange.event(2), exchange.operator
    path = f"/v1/markets/{markets[0]}"
    for response in (
        *(operator.post(f"{path}/{step}") for step in ("pause", "resume", "close")),
        operator.post(f"{path}/settle", {"outcome": "yes"}),
        operator.post(f"{path}/subsidy", {"amount": 100, "txnId": event}),
        operator.get(f"{path}/settlement-preview", outcome="yes"),
        operator.patch(path, {"closesAt": None}),
        exchange.correct(markets[0], outcome="yes"),
    ):
        assert refusal(response) == (409, "PART_OF_EVENT")
    assert ok(operator.patch(path, {"title": "Red"}))["title"] == "Red"
    assert "another outcome" in operator.patch(f"/v1/markets/{markets[1]}", {"title": "red"}).text
    for step, status in (("pause", "paused"), ("resume", "open"), ("close", "closed")):
        reply = ok(operator.post(f"/v1/events/{event}/{step}"))
        assert {reply["status"], *column(reply["markets"], "status")} == {status}


@pytest.mark.parametrize(("value", "winner"), [(-2.51, 0), (-2.5, 1), ("9.999999999", 1), (10, 2)])
def test_a_value_settles_the_range_that_holds_it(exchange, value, winner):
    event, markets = exchange.event(RANGES)
    settled = exchange.settle(event, "events", value=value)
    assert column(settled["markets"], "below") == [-2.5, 10, None]
    assert settled["winner"] == markets[winner]
    assert sorted(column(settled["markets"], "outcome")) == ["no", "no", "yes"]


def test_an_event_owes_the_same_whatever_the_result(exchange, alice, bob):
    (event, markets), operator = exchange.event(3, subsidy=300), exchange.operator
    take(alice, markets[0], "yes", 30)
    take(bob, markets[1], "no", 12)
    ok(bob.post(f"/v1/events/{event}/convert", {"markets": [markets[1]], "quantity": 5}))
    path, shares = f"/v1/events/{event}", f'{{"{markets[0]}": 7.5, "{markets[1]}": 2.5}}'
    results = [*({"winner": m} for m in markets), {"outcome": "refund"}, {"yesValues": shares}]
    previews = [ok(operator.get(f"{path}/settlement-preview", **result)) for result in results]
    assert len(set(column(previews, "total"))) == 1

    ok(operator.post(f"{path}/close"))
    for bad in (
        {"yesValues": {markets[0]: 9}},
        {"winner": "x"},
        {"value": 1},
        {"outcome": "yes"},
        {},
    ):
        assert refusal(operator.post(f"{path}/settle", bad)) == (422, "INVALID")
    ok(operator.post(f"{path}/settle", {"yesValues": {markets[0]: 7.5, markets[1]: 2.5}}))
    after = {item["userId"]: Decimal(item["availableAfter"]) for item in previews[-1]["items"]}
    assert available(alice, bob) == [after[alice.id], after[bob.id]]


def test_tags_filter_both_lists(each_exchange):
    tag, nobody = unique("Größe "), each_exchange.nobody
    event, markets = each_exchange.event(2, tags=[f" {tag}", "50%", tag.lower()])
    lone = each_exchange.market(tags=[f"{tag}0"])
    assert shown(each_exchange, event)["tags"] == [tag, "50%"]
    assert column(nobody.items("/v1/events", tag=tag.upper()), "event") == [event]
    assert column(nobody.items("/v1/markets", tag=tag), "market") == markets[::-1]
    ok(each_exchange.operator.patch(f"/v1/markets/{lone}", {"tags": [tag]}))
    assert column(nobody.items("/v1/markets", tag=tag), "market")[0] == lone
