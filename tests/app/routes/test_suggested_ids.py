"""Ids for new questions, and accepting a proposal as another kind of question."""

from tests.harness import ok, refusal, unique


def suggest(exchange, **words):
    return exchange.operator.post("/v1/suggested-ids", words)


def test_an_id_avoids_markets_events_and_outcomes_in_any_letter_case(each_exchange):
    stem = unique("cafe")
    each_exchange.market(market=stem.upper())
    each_exchange.event(2, event=f"{stem}-2")
    each_exchange.market(market=f"{stem}-3-tea")
    title = stem.replace("e", "é")
    assert ok(suggest(each_exchange, title=title)) == {"id": f"{stem}-3", "outcomes": []}
    assert ok(suggest(each_exchange, title=title, outcomes=["Tea", "茶"]))["outcomes"] == [
        {"market": f"{stem}-4-tea", "title": "Tea"},
        {"market": f"{stem}-4-cha", "title": "茶"},
    ]


def test_ranges_are_named_from_rising_bounds(exchange):
    named = ok(suggest(exchange, title="How hot?", market="hot", below=["1.50"]))
    assert named["outcomes"] == [
        {"market": "hot-under-1.5", "title": "Under 1.5"},
        {"market": "hot-1.5-or-more", "title": "1.5 or more"},
    ]
    for wrong in (
        {"below": [2, 2]},
        {"below": [1], "outcomes": ["a", "b"]},
        {"outcomes": ["a", "A"]},
    ):
        assert refusal(suggest(exchange, title="How hot?", **wrong)) == (422, "INVALID")


def test_a_proposed_event_can_be_accepted_as_a_lone_market(exchange, alice):
    proposal = ok(alice.post("/v1/proposals", {"title": unique("Which"), "outcomes": ["a", "b"]}))
    path = f"/v1/proposals/{proposal['proposalId']}/accept"
    accepted = ok(exchange.operator.post(path, {"outcomes": None}))
    assert (bool(accepted["market"]), accepted["event"]) == (True, None)
