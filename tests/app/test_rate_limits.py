"""Limits for each user, and for each address that sends no key."""

from types import SimpleNamespace

import pytest

from app import limits, passwords
from app.routes.users import MAX_SIGN_UPS_BY_ADDRESS
from engine.errors import Refusal
from tests.app.steps import PASSWORD, another_web, buy, message, outcomes
from tests.harness import Caller, ok, refusal, unique

LIMITED = (429, "RATE_LIMITED")


@pytest.fixture(scope="module")
def strict(shared_exchange):
    settings = {"RATE_LIMIT": 2, "PUBLIC_RATE_LIMIT": 1, "TRUSTED_PROXIES": 1, "SIGN_UP": "on"}
    with another_web(shared_exchange("sqlite"), **settings) as http:
        yield http


def until_limited(send):
    for count in range(60):
        if (reply := send(count)).status_code == 429:
            assert refusal(reply) == LIMITED
            assert int(reply.headers["Retry-After"]) > 0
            return count
    pytest.fail("no request was limited")


def forwarded(*lines):
    return [("X-Forwarded-For", line) for line in lines]


def test_orders_past_the_limit_are_refused_and_do_nothing(strict, market, alice):
    hasty = Caller(strict, alice.key)
    placed = until_limited(lambda _: hasty.order(market, "yes", 1, 1))
    assert placed >= 2
    assert alice.cash() == (1000 - placed, placed)


def test_a_full_batch_fits_any_limit_and_is_then_paid_off(exchange, strict, market, alice, bob):
    hasty, order = Caller(strict, alice.key), buy(market, "yes", 1, 1)
    assert outcomes(hasty.post("/v1/batch", [order] * 500)) == ["ORDER_PLACED"] * 500
    mixed = [order, *[message("CANCEL_ALL")] * 499]
    for reply in (hasty.order(market, "yes", 1, 1), hasty.post("/v1/batch", mixed)):
        assert refusal(reply) == LIMITED
        assert 100 < int(reply.headers["Retry-After"]) <= 250

    ok(Caller(strict, bob.key).order(market, "yes", 1, 1))
    assert len(ok(hasty.delete("/v1/orders"))["orderIds"]) == 500
    operator = Caller(strict, exchange.operator_key)
    for _ in range(10):
        ok(operator.get("/v1/account", userId=alice.id))


def test_a_batch_refused_for_its_cancels_costs_no_other_allowance(strict, market, alice):
    hasty, order = Caller(strict, alice.key), buy(market, "yes", 1, 1)
    ok(hasty.post("/v1/batch", [message("cancel_all")] * 500))
    assert refusal(hasty.post("/v1/batch", [*[order] * 499, message("CANCEL_ALL")])) == LIMITED
    ok(hasty.order(market, "yes", 1, 1))


@pytest.mark.parametrize("body", [b"[", b"{}", b"[" + b"0," * 500 + b"0]"], ids=len)
def test_batches_that_cannot_be_read_count_too(strict, alice, body):
    until_limited(lambda _: Caller(strict, alice.key).request("POST", "/v1/batch", content=body))


def test_behind_a_proxy_each_address_has_its_own_limit(strict, alice):
    def get(address, path="/v1/exchange", key=None):
        return Caller(strict, key).request("GET", path, headers={"X-Forwarded-For": address})

    until_limited(lambda count: get(f"198.51.100.{count}, 192.0.2.1"))
    ok(get("192.0.2.1, 192.0.2.2"))
    ok(get("192.0.2.1", key=alice.key))
    ok(get("192.0.2.1", "/healthz"))
    until_limited(lambda count: get("192.0.2.3", "/v1/account", key=f"wrong{count}"))


def test_a_proxy_may_add_a_header_of_its_own_and_a_port(strict):
    def get(*lines):
        return strict.get("/v1/exchange", headers=forwarded(*lines))

    until_limited(lambda count: get(f"198.51.100.{count}", "192.0.2.4"))
    until_limited(lambda count: get(f"192.0.2.5:{5000 + count}"))
    until_limited(lambda count: get(f"[2001:db8::1]:{5000 + count}"))
    ok(get("2001:db8:0:1::1"))


def test_an_ipv6_caller_is_counted_by_its_network(strict):
    def get(address):
        return strict.get("/v1/exchange", headers=forwarded(address))

    until_limited(lambda count: get(f"2001:db8:0:2::{count + 1}"))
    until_limited(lambda count: get("::ffff:192.0.2.20"))
    ok(get("::ffff:192.0.2.21"))


@pytest.mark.parametrize(
    ("address", "order"),
    [("192.0.2.22", 1), ("192.0.2.23", -1)],
)
def test_a_forwarding_header_with_underscores_is_not_the_proxys(strict, address, order):
    def get(count):
        headers = [*forwarded(address), ("X_Forwarded_For", f"198.51.100.{count}")]
        return strict.get("/v1/exchange", headers=headers[::order])

    until_limited(get)


def test_with_no_proxy_the_forwarding_header_is_not_believed(exchange):
    with another_web(exchange, RATE_LIMIT=1000, PUBLIC_RATE_LIMIT=1) as http:
        until_limited(lambda n: http.get("/v1/exchange", headers=forwarded(f"198.51.100.{n}")))


def test_a_guesser_at_one_address_does_not_lock_the_owner_out(exchange, strict):
    user = exchange.user(password=PASSWORD)
    exchange.store.redis.set(f"tries:{user.id} 192.0.2.6", passwords.MAX_FAILURES_BY_PAIR, ex=300)
    for address, status in (("192.0.2.6", 429), ("192.0.2.7", 201)):
        body = {"userId": user.id, "password": PASSWORD}
        reply = strict.post("/v1/sessions", json=body, headers=forwarded(address))
        assert reply.status_code == status


def test_one_address_can_sign_up_only_so_many_users(exchange, strict):
    def sign_up():
        body = {"userId": unique("guest")}
        return strict.post("/v1/users", json=body, headers=forwarded("192.0.2.8"))

    exchange.store.redis.set("sign_ups:192.0.2.8", MAX_SIGN_UPS_BY_ADDRESS - 1, ex=300)
    ok(sign_up())
    assert "too many sign-ups" in sign_up().json()["error"]["message"]


@pytest.mark.parametrize("rate", [1, 3, 1000])
def test_an_allowance_returns_at_its_rate_and_when_retry_after_says(monkeypatch, rate):
    clock = SimpleNamespace(monotonic_ns=lambda: now * 10**9)
    monkeypatch.setattr(limits, "time", clock)
    now, limit = 12345, limits.RateLimit(rate, rate, "commands")
    for _ in range(rate):
        limit.spend("a")
    with pytest.raises(Refusal):
        limit.spend("a")
    now += 1
    limit.spend("a", 500 + rate)
    with pytest.raises(Refusal) as refused:
        limit.spend("a")
    now += refused.value.retry_after_s - 1
    with pytest.raises(Refusal):
        limit.spend("a")
    now += 1
    limit.spend("a")
