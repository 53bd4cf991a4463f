"""Comments and proposals."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.app.steps import column, faulted, from_now, has
from tests.harness import ok, refusal, unique

ODD_TEXT = "<b>=1+1</b> '); DROP TABLE comments; --\n\u05e9\u05dc\u05d5\u05dd %s \\ \U0001f600"


def propose(user, **fields):
    return user.post("/v1/proposals", {"title": unique("Will it snow on day ")} | fields)


def test_comments_come_back_as_they_were_sent_newest_first(each_exchange):
    exchange = each_exchange
    user = exchange.user(userId=unique("ann") + "@example.com", name="Änn")
    for path in (f"/v1/markets/{exchange.market()}", f"/v1/events/{exchange.event(2)[0]}"):
        for text in ("First", ODD_TEXT, "Last"):
            has(ok(user.post(f"{path}/comments", {"text": text})), userId=user.id, name="Änn")
        assert column(user.items(f"{path}/comments", limit=2), "text") == [
            "Last",
            ODD_TEXT,
            "First",
        ]
        for_strangers = exchange.nobody.items(f"{path}/comments")
        assert "example.com" not in str(for_strangers)
        assert refusal(user.post(f"{path}x/comments", {"text": "Hm"})) == (404, "NOT_FOUND")
        for text in ("", " \n", "x" * 2001, "\0"):
            assert faulted(user.post(f"{path}/comments", {"text": text})) == ["text"]


@pytest.mark.parametrize("kind", ["comment", "proposal"])
def test_a_post_is_made_once_and_removed_by_its_author_or_an_operator(
    exchange, market, alice, bob, kind
):
    path = f"/v1/markets/{market}/comments" if kind == "comment" else "/v1/proposals"
    field = "text" if kind == "comment" else "title"
    first, again = (ok(alice.post(path, {field: "One", "clientId": "1"})) for _ in range(2))
    assert first == again
    assert refusal(alice.post(path, {field: "Two", "clientId": "1"})) == (409, "ID_REUSED")
    second = ok(alice.post(path, {field: "Two"}))
    own, other = (f"/v1/{kind}s/{post[f'{kind}Id']}" for post in (first, second))

    ok(exchange.operator.patch(f"/v1/users/{alice.id}", {"suspended": True}))
    assert refusal(alice.post(path, {field: "Three"})) == (403, "FORBIDDEN")
    assert refusal(bob.delete(own)) == (403, "FORBIDDEN")
    ok(alice.delete(own))
    ok(exchange.operator.delete(other))
    assert refusal(alice.delete(own)) == (404, "NOT_FOUND")
    assert refusal(alice.post(path, {field: "One", "clientId": "1"})) == (409, "ID_REUSED")
    assert alice.items(path) == []
    action = ok(exchange.operator.get("/v1/operator-actions"))["items"][0]
    assert (action["type"], action["detail"]["userId"]) == (f"REMOVE_{kind.upper()}", alice.id)


def test_posts_obey_members_only_and_their_rates(new_exchange):
    exchange = new_exchange(MEMBERS_ONLY="on", RATE_LIMIT=1000, LEADERBOARD="on")
    path, user = f"/v1/markets/{exchange.market()}/comments", exchange.user()
    for private in (path, "/v1/leaderboard", "/v1/calibration", "/v1/events"):
        assert refusal(exchange.nobody.get(private))[0] == 401
        ok(user.get(private))
    assert [user.post(path, {"text": "Hm"}).status_code for _ in range(31)] == [201] * 30 + [429]
    assert [propose(user).status_code for _ in range(11)] == [201] * 10 + [429]
    assert (len(user.items(path)), len(user.items("/v1/proposals"))) == (30, 10)


def test_accepting_makes_one_market_and_credits_its_author(each_exchange):
    exchange, operator = each_exchange, each_exchange.operator
    author, other = exchange.user(name="Änn"), exchange.user()
    proposal = ok(propose(author, description=ODD_TEXT, tags=["snow"], closesAt=from_now(3600)))
    assert other.items("/v1/proposals") == []
    assert operator.items("/v1/proposals", status="open")[0] == proposal

    path = f"/v1/proposals/{proposal['proposalId']}"
    assert faulted(operator.post(f"{path}/accept", {"subsidy": 5})) == ["subsidy"]
    tries = [{"market": unique("snow"), "subsidy": 100, "chance": 0.2} for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda body: operator.post(f"{path}/accept", body), tries))
    (market,) = {ok(reply)["market"] for reply in replies}
    assert sum(other.get(f"/v1/markets/{body['market']}").is_success for body in tries) == 1

    shown = ok(other.get(f"/v1/markets/{market}"))
    has(shown, proposedBy=author.id, proposerName="Änn", chance=0.2)
    has(shown, **{name: proposal[name] for name in ("title", "description", "tags", "closesAt")})
    assert author.items("/v1/proposals") == [proposal | {"status": "accepted", "market": market}]
    assert refusal(operator.post(f"{path}/decline")) == (409, "ALREADY_EXISTS")


def test_a_declined_event_can_still_be_accepted(exchange, alice):
    proposal = ok(propose(alice, title=unique("Which côlour "), outcomes=["Red", "Blue"]))
    path = f"/v1/proposals/{proposal['proposalId']}"
    ok(exchange.operator.post(f"{path}/decline", {"reason": "Too vague"}))
    has(alice.items("/v1/proposals")[0], status="declined", reason="Too vague")
    event = ok(exchange.operator.post(f"{path}/accept", {"subsidy": 100}))["event"]
    assert event.startswith("which-colour-")
    assert column(ok(alice.get(f"/v1/events/{event}"))["markets"], "title") == ["Red", "Blue"]
    has(alice.items("/v1/proposals")[0], status="accepted", event=event, market=None, reason=None)


def test_bad_proposals_and_too_many_are_refused(alice):
    assert faulted(propose(alice, outcomes=["Red", "red"])) == ["outcomes"]
    assert faulted(propose(alice, closesAt=from_now(-1))) == ["closesAt"]
    assert [propose(alice).status_code for _ in range(21)] == [201] * 20 + [409]


def test_an_events_comments_include_those_on_its_outcomes(exchange, market, alice):
    event, (outcome, _) = exchange.event(2)
    for path in (f"events/{event}", f"markets/{outcome}", f"markets/{market}"):
        ok(alice.post(f"/v1/{path}/comments", {"text": path}))
    listed = alice.items(f"/v1/events/{event}/comments")
    assert [each["text"] for each in listed] == [f"markets/{outcome}", f"events/{event}"]
