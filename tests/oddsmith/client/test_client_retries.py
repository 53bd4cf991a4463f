import pytest

from oddsmith.client import errors, messages
from oddsmith.local import ports
from tests.harness import unique
from tests.oddsmith.faulty_proxy import (
    is_unavailable,
    is_unavailable_for,
    passes,
    refuses,
    runs_and_hangs_up,
    runs_and_times_out,
    times_out,
)

UNTIL_IT_GIVES_UP = 100


@pytest.fixture
def ann(either_trader, proxy):
    return either_trader(proxy.url)


def bid(market, price=5):
    return messages.order("buy", market, "yes", price, 1)


def proxy_error(forward):
    forward()
    return 503, b"<html>Service Unavailable</html>", {}


@pytest.mark.parametrize("fault", [runs_and_times_out, runs_and_hangs_up, proxy_error])
def test_an_order_whose_answer_is_lost_is_placed_once(ann, proxy, market, fault):
    proxy.faults = [fault, is_unavailable]
    placed = ann.buy(market, "yes", 5, 1)
    assert placed.duplicate
    assert [order.order_id for order in ann.orders()] == [placed.order_id]


def test_a_deposit_whose_answer_is_lost_is_made_once(exchange, connect, proxy, ann):
    proxy.faults = [runs_and_hangs_up, runs_and_times_out]
    connect(proxy.url, exchange.operator_key).deposit(ann.user_id, 5)
    assert ann.account().available == 1005


def test_a_retry_waits_as_long_as_it_is_told_to(ann, proxy, market):
    proxy.faults = [refuses(429, "RATE_LIMITED", retry_after=1)]
    ann.buy(market, "yes", 5, 1)
    (first_at, _, first_body), (second_at, _, second_body) = proxy.seen
    assert second_at - first_at >= 1
    assert first_body == second_body


def test_a_wait_that_is_too_long_is_left_to_the_caller(ann, proxy, market):
    proxy.faults = [refuses(429, "RATE_LIMITED", retry_after=300)]
    with pytest.raises(errors.RateLimited) as limited:
        ann.buy(market, "yes", 5, 1)
    assert (limited.value.retry_after_s, len(proxy.seen)) == (300, 1)


def test_an_exchange_that_cannot_be_reached_has_done_nothing(connect):
    client = connect(f"http://127.0.0.1:{ports.free()}", "key", retry_for_s=0.2)
    with pytest.raises(errors.Unavailable):
        client.buy("rain", "yes", 5, 1)


@pytest.mark.parametrize(
    "then", [refuses(503, "UNAVAILABLE", retry_after=300), refuses(401, "UNAUTHENTICATED")]
)
def test_a_failure_after_a_timeout_leaves_the_outcome_unknown(ann, proxy, market, then):
    proxy.faults = [runs_and_times_out, then]
    with pytest.raises(errors.OutcomeUnknown) as unknown:
        ann.buy(market, "yes", 5, 1)
    assert ann.buy(market, "yes", 5, 1, client_order_id=unknown.value.retry_id).duplicate


def test_the_matchers_refusal_after_a_timeout_is_final(ann, proxy, market):
    proxy.faults = [times_out]
    with pytest.raises(errors.InsufficientFunds):
        ann.buy(market, "yes", 5, 1000)


def test_a_refusal_is_not_believed_while_a_lost_try_could_still_arrive(
    ann, proxy, operator, market, monkeypatch
):
    monkeypatch.setattr(errors.NoAnswer, "STARTS_WITHIN_S", 2.0)
    delayed = []

    def refused_and_then_overtaken(forward):
        answer = passes(forward)
        operator.resume_market(market)
        delayed[0]()
        return answer

    operator.pause_market(market)
    proxy.faults = [delayed.append, refused_and_then_overtaken]
    assert ann.buy(market, "yes", 5, 1).duplicate


def test_a_read_that_keeps_timing_out_is_only_unavailable(either_trader, proxy):
    proxy.faults = [times_out] * UNTIL_IT_GIVES_UP
    with pytest.raises(errors.Unavailable):
        either_trader(proxy.url, retry_for_s=0.2).account()


@pytest.mark.parametrize("name", ["order_id", "client_order_id"])
def test_a_cancel_that_finds_its_own_first_try_has_succeeded(ann, proxy, market, name):
    placed = ann.buy(market, "yes", 5, 3)
    proxy.faults = [runs_and_hangs_up]
    cancelled = ann.cancel(**{name: getattr(placed, name)})
    assert (cancelled.order_id, cancelled.remaining_qty) == (placed.order_id, 3)


def test_a_retried_cancel_of_an_order_that_filled_is_refused(ann, proxy, new_trader, market):
    placed = ann.buy(market, "yes", 5, 3)
    new_trader().buy(market, "no", 5, 3)
    proxy.faults = [runs_and_times_out]
    with pytest.raises(errors.OrderNotOpen):
        ann.cancel(placed.order_id)


def test_a_retried_cancel_that_cannot_be_looked_up_is_unknown(ann, proxy, market):
    placed = ann.buy(market, "yes", 5, 3)
    proxy.faults = [runs_and_times_out, passes, refuses(503, "UNAVAILABLE", retry_after=300)]
    with pytest.raises(errors.OutcomeUnknown):
        ann.cancel(placed.order_id)


def test_an_amendment_that_filled_on_its_first_try_has_succeeded(ann, proxy, new_trader, market):
    placed = ann.buy(market, "yes", 4, 3)
    new_trader().buy(market, "no", 5, 3)
    proxy.faults = [runs_and_times_out]
    amended = ann.amend(placed.order_id, price=5)
    assert (amended.status, amended.executed_qty) == ("filled", 3)


def test_a_retried_creation_tells_its_own_market_from_anothers(exchange, connect, proxy, market):
    operator, name = connect(proxy.url, exchange.operator_key), unique("m")
    proxy.faults = [runs_and_times_out]
    assert operator.create_market(name, "Mine", tick="0.50").market == name
    proxy.faults = [runs_and_times_out]
    with pytest.raises(errors.AlreadyExists):
        operator.create_market(market, "Mine")


def test_a_key_whose_answer_is_lost_is_not_made_twice(ann, proxy):
    proxy.faults = [runs_and_hangs_up]
    with pytest.raises(errors.OutcomeUnknown):
        ann.create_key("bot")
    assert [key.label for key in ann.list_keys()].count("bot") == 1


def test_only_the_unavailable_part_of_a_batch_is_sent_again(ann, proxy, market):
    old = ann.buy(market, "yes", 1, 1)
    proxy.faults = [is_unavailable_for(1)]
    results = ann.batch([messages.cancel(old.order_id), bid(market, 2), bid(market, 3)])
    assert results[0].order_id == old.order_id
    assert [result.duplicate for result in results[1:]] == [False, False]
    assert ann.depth(market).bids == [(3, 1), (2, 1)]


def test_an_unavailable_order_is_not_sent_after_the_cancel_that_followed_it(ann, proxy, market):
    proxy.faults = [is_unavailable_for(0)]
    unsent, _ = ann.batch([bid(market), messages.cancel_all()])
    assert isinstance(unsent, errors.Unavailable)
    assert ann.open_orders() == []


def test_a_batch_that_would_cancel_its_own_orders_is_not_sent_again(ann, proxy, market):
    proxy.faults = [runs_and_times_out]
    with pytest.raises(errors.OutcomeUnknown):
        ann.batch([messages.cancel_all(), bid(market)])
    assert len(ann.open_orders()) == 1


def test_a_batch_whose_answer_is_lost_reports_what_its_first_try_did(ann, proxy, market):
    old = ann.buy(market, "yes", 1, 1)
    proxy.faults = [runs_and_times_out]
    cancelled, placed = ann.batch([messages.cancel(old.order_id), bid(market)])
    assert cancelled.remaining_qty == 1
    assert [order.order_id for order in ann.open_orders()] == [placed.order_id]
