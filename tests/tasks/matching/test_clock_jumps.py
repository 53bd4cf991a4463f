"""Every process's wall clock jumps, for a moment or for good."""

from datetime import UTC, datetime, timedelta

import pytest

from oddsmith.local.scratch import wait_for
from persistence.redis import lease
from tests.app.steps import PASSWORD, from_now, has, initiate, rest, sign_in
from tests.harness import ok, refusal

YEAR_S = 365 * 86_400


def problems(exchange):
    return " ".join(ok(exchange.operator.get("/v1/status"))["problems"])


def seconds_ahead(user, market):
    """Of the time that the exchange gives a new order."""
    placed = wait_for(lambda: user.order(market, "yes", 1, 1).json().get("orderId"), "trading")
    created = datetime.fromisoformat(ok(user.get(f"/v1/orders/{placed}"))["createdAt"])
    return (created - datetime.now(UTC)) / timedelta(seconds=1)


@pytest.mark.parametrize("jump_s", [YEAR_S, -YEAR_S], ids=["ahead", "back"])
def test_a_brief_jump_leaves_no_trace(new_exchange, jump_s):
    exchange = new_exchange(steppable_clock=True, CLOCK_HOLD_SECONDS=600)
    market, user = exchange.market(closesAt=from_now(3600)), exchange.user(password=PASSWORD)
    session = sign_in(exchange, user)
    expiring = rest(user, market, "yes", 2, 1, expiresAt=from_now(3600))
    unwanted = rest(user, market, "yes", 3, 1)

    exchange.step_clock(jump_s)
    assert refusal(session.order(market, "yes", 4, 1)) == (503, "UNAVAILABLE")
    assert "the clock has jumped" in problems(exchange)
    ok(session.delete(f"/v1/orders/{unwanted}"))
    ok(initiate(user, market, "yes", 5, 1))
    exchange.stop("matcher")
    exchange.start("matcher", "web")  # Processes that never saw the true time hold too.
    wait_for(lambda: "on hold" in user.order(market, "yes", 4, 1).text, "the new matcher")

    exchange.step_clock(0)
    exchange.wait_until_ready()
    has(ok(session.get(f"/v1/markets/{market}")), status="open")
    has(ok(session.get(f"/v1/orders/{expiring}")), status="open")
    ok(user.order(market, "yes", 1, 1, deadline=from_now(60)))
    for order in user.items("/v1/orders"):
        age = datetime.now(UTC) - datetime.fromisoformat(order["updatedAt"])
        assert timedelta(seconds=-1) < age < timedelta(minutes=5)
    assert [order["price"] for order in user.items("/v1/orders")] == [1, 5, 3, 2]
    assert problems(exchange) == ""


def test_a_jump_that_lasts_is_accepted_and_so_is_its_correction(new_exchange):
    exchange = new_exchange(steppable_clock=True, CLOCK_HOLD_SECONDS=1)
    market, closing = exchange.market(), exchange.market(closesAt=from_now(3600))
    user = exchange.user(password=PASSWORD)
    exchange.step_clock(YEAR_S)
    assert seconds_ahead(user, market) == pytest.approx(YEAR_S, abs=60)
    has(ok(user.get(f"/v1/markets/{closing}")), status="closed")
    from_the_future = sign_in(exchange, user)
    ok(from_the_future.get("/v1/account"))

    exchange.step_clock(0)
    assert seconds_ahead(user, market) == pytest.approx(0, abs=60)
    assert refusal(from_the_future.get("/v1/account")) == (401, "UNAUTHENTICATED")
    ok(user.order(market, "yes", 1, 1, deadline=from_now(60)))


def test_a_dead_leaders_lease_does_not_outlast_a_clock_that_redis_turned_back(new_exchange):
    exchange = new_exchange()
    exchange.processes["matcher"].freeze()
    assert exchange.store.redis.pexpire(lease.KEY, YEAR_S * 1000)
    exchange.run("matcher")
