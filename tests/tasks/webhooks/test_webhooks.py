"""Webhooks, from a real worker to receivers on loopback."""

from contextlib import ExitStack
from typing import get_args

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from oddsmith.local.scratch import wait_for
from persistence.webhooks.outbox import Topic
from tests.app.steps import column, faulted, from_now, has, take
from tests.harness import Exchange, ok
from tests.tasks.webhooks.receiver import receiving

SETTINGS = {
    "ODDSMITH_WEBHOOK_HOSTS": "127.0.0.1",
    "ODDSMITH_WEBHOOK_RETRY_SECONDS": "0,1",
    "ODDSMITH_PUBLIC_URL": "https://odds.example",
}


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def exchange(request):
    with Exchange(request.param, SETTINGS) as running:
        yield running.run("web", "matcher", "persistence", "webhooks")


@pytest.fixture
def hook(exchange):
    """Makes a receiver with a webhook of its own."""
    with ExitStack() as exits:

        def make(*topics, **fields):
            receiver = exits.enter_context(receiving())
            body = {"url": receiver.url, "topics": topics or get_args(Topic)} | fields
            made = ok(exchange.operator.post("/v1/webhooks", body))
            receiver.secret, receiver.path = made["secret"], f"/v1/webhooks/{made['webhookId']}"
            exits.callback(exchange.operator.delete, receiver.path)
            return receiver

        yield make


def test_each_topic_arrives_signed_and_in_order(exchange, hook):
    exchange.market()
    receiver, only_results, user = hook(), hook("market.settled"), exchange.user()
    market = exchange.market(subsidy=1000, closesAt=from_now(1800))
    receiver.wait_for(2)
    for quantity in (30, 30, 30):  # About 5 points each time.
        take(user, market, "yes", quantity)
        exchange.wait_until_saved()
    exchange.settle(market, outcome="yes")
    ok(exchange.correct(market, outcome="no"))
    exchange.wait_until_saved()
    ok(user.post("/v1/proposals", {"title": "Next?"}))

    posts = receiver.wait_for(7)
    told = [Webhook(receiver.secret).verify(post.body, post.headers) for post in posts]
    steps = ("created", "closing_soon", "moved", "closed", "settled", "corrected")
    assert column(told, "type") == [*(f"market.{step}" for step in steps), "proposal.created"]
    assert {each["data"]["market"] for each in told[:6]} == {market}
    has(told[2]["data"], previousChance=0.5, chance=pytest.approx(0.6, abs=0.01))
    assert [each["data"]["outcome"] for each in told[3:6]] == [None, "yes", "no"]
    assert len({post.headers["webhook-id"] for post in posts}) == 7
    with pytest.raises(WebhookVerificationError):
        Webhook(only_results.secret).verify(posts[0].body, posts[0].headers)
    assert len(exchange.operator.items(f"{receiver.path}/deliveries")) == 7
    assert column(exchange.operator.items(f"{only_results.path}/deliveries"), "topic") == [
        "market.settled"
    ]


def test_slack_gets_one_escaped_message_for_an_event(exchange, hook):
    chat, plain = (
        hook("market.created", "market.settled", format=f) for f in ("slack", "standard")
    )
    event, markets = exchange.event([{}, {"title": "<@U1>"}], title="R&D <!channel>")
    exchange.settle(event, "events", winner=markets[1], note="<https://x.example|click>")
    plain.wait_for(4)
    created, settled = (post.json for post in chat.wait_for(2))
    title, link = "R&amp;D &lt;!channel&gt;", "<https://odds.example/#/markets/{}>"
    assert created == {"text": f"New question: {title}\n{link.format(markets[0])}"}
    assert settled["text"].split("\n") == [
        f"Settled: {title}", "Result: &lt;@U1&gt;", "&lt;https://x.example|click&gt;",
        link.format(markets[1]),
    ]  # fmt: skip
    assert len(exchange.operator.items(f"{chat.path}/deliveries")) == 2


def test_a_failure_is_retried_then_kept_and_can_be_sent_again(exchange, hook):
    receiver, operator = hook("market.created"), exchange.operator
    receiver.status = 307
    exchange.market()
    path = f"{receiver.path}/deliveries"
    (failed,) = wait_for(lambda: operator.items(path, status="failed"), "the last try")
    has(failed, attempts=3, lastError="status 307, and redirects are not followed")
    has(operator.items("/v1/webhooks")[0], failed=1, pending=0)

    receiver.status = 200
    assert ok(operator.post(f"{receiver.path}/resend")) == {"count": 1}
    wait_for(lambda: operator.items(path, status="delivered"), "the delivery")
    tries = [(post.path, post.headers["webhook-id"], post.body) for post in receiver.posts]
    assert tries == [("/hook", failed["deliveryId"], tries[0][2])] * 4


def test_in_a_chat_no_message_overtakes_one_that_failed(exchange, hook):
    chat, author = (
        hook("market.created", "proposal.created", format="slack"),
        exchange.user(userId="eve@example.com"),
    )
    chat.may_answer.clear()
    chat.status = 429
    exchange.market(title="First")
    chat.wait_for(1)
    ok(author.post("/v1/proposals", {"title": "Second"}))
    chat.may_answer.set()
    texts = [post.json["text"].split("\n")[0] for post in chat.wait_for(4)]
    assert texts == ["New question: First"] * 3 + ["eve@ proposes: Second"]


def test_a_slow_receiver_delays_no_other_and_no_crash_loses_a_delivery(exchange, hook):
    slow, quick = hook("market.created", "market.closed"), hook("market.created", "market.closed")
    slow.may_answer.clear()
    markets = [exchange.market() for _ in range(3)]
    quick.wait_for(3)
    (in_flight,) = slow.wait_for(1)
    assert len(slow.posts) == 1

    exchange.kill("webhooks", "persistence")
    for step in ("close", "resume"):  # Both are in the journal before SQL sees either.
        ok(exchange.operator.post(f"/v1/markets/{markets[0]}/{step}"))
    slow.may_answer.set()
    for lock in exchange.store.redis.keys("webhook:*"):
        exchange.store.redis.pexpire(lock, 1, xx=True, lt=True)  # In place of waiting 20 s.
    exchange.start("webhooks", "persistence")
    again, *rest = slow.wait_for(5)[1:]
    assert (again.headers["webhook-id"], again.body) == (
        in_flight.headers["webhook-id"],
        in_flight.body,
    )
    assert [(post.json["type"], post.json["data"]["market"]) for post in rest] == [
        ("market.created", markets[1]),
        ("market.created", markets[2]),
        ("market.closed", markets[0]),
    ]


def test_bad_addresses_are_refused_by_name(exchange):
    for url in (
        "http://127.0.0.2/",
        "http://[::1]/",
        "file:///x",
        "http://",
        "http://[",
        "http://127.0.0.1:0/",
        "http://127.0.0.1:99999/",
    ):
        body = {"url": url, "topics": ["market.created"]}
        assert faulted(exchange.operator.post("/v1/webhooks", body)) == ["url"], url
