import pytest

from oddsmith.client import errors, messages
from oddsmith.client.questions import MARKET
from tests.harness import unique
from tests.oddsmith.faulty_proxy import runs_and_times_out


def test_a_group_trips_is_reset_and_is_deleted(new_trader, market):
    ann = new_trader()
    assert ann.create_order_group("quotes", 2, 60.5).window_seconds == 60.5
    quote = ann.buy(market, "yes", 5, 3, group="quotes", cancel_on_pause=True)
    other = ann.buy(market, "yes", 5, 1)
    assert ann.queue_place(other.order_id).ahead == 3
    assert [order.cancel_on_pause for order in ann.open_orders(group="quotes")] == [True]
    new_trader().buy(market, "no", 5, 2)

    assert [group.tripped for group in ann.order_groups()] == [True]
    with pytest.raises(errors.GroupTripped):
        ann.buy(market, "yes", 5, 1, group="quotes")
    with pytest.raises(errors.OrderNotOpen) as ended:
        ann.cancel(quote.order_id)
    assert (ended.value.order.reason, ended.value.order.filled) == ("group_tripped", 2)

    assert not ann.reset_order_group("quotes").tripped
    for end_them in (lambda group: ann.cancel_all(group=group), ann.delete_order_group):
        placed = ann.buy(market, "yes", 1, 1, group="quotes")
        assert end_them("quotes") == [placed.order_id]
    assert len(list(ann.orders(group="quotes"))) == 3


def test_a_deletion_whose_answer_is_lost_has_succeeded(new_trader, proxy):
    ann = new_trader(proxy.url)
    ann.create_order_group("quotes")
    proxy.faults = [runs_and_times_out]
    assert ann.delete_order_group("quotes") == []


def test_a_batch_that_would_clear_its_own_trip_is_not_sent_again(new_trader, proxy, market):
    ann = new_trader(proxy.url)
    ann.create_order_group("quotes", 1)
    new_trader().buy(market, "no", 5, 1)
    order = messages.order("buy", market, "yes", 5, 1, group="quotes")
    proxy.faults = [runs_and_times_out]
    with pytest.raises(errors.OutcomeUnknown):
        ann.batch([messages.reset_order_group("quotes"), order])
    assert ann.order_group("quotes").tripped


def test_an_operator_limits_stakes_and_freezes_withdrawals(operator, new_trader):
    ann, name = new_trader(), unique("m")
    assert operator.create_market(name, "Bounded?", max_exposure=10).max_exposure == 10
    with pytest.raises(errors.LimitReached):
        ann.buy(name, "yes", 6, 2)
    assert operator.edit_market(name, max_exposure=None).max_exposure is None
    assert operator.freeze_withdrawals(ann.user_id).frozen
    assert ann.account().withdrawals_frozen
    with pytest.raises(errors.WithdrawalsFrozen):
        operator.withdraw(ann.user_id, 1)


def test_an_operator_pauses_the_exchange_and_resumes_it(operator, market):
    paused = messages.pause_exchange(), MARKET.get(market), messages.resume_exchange()
    # In one batch, so that no other test finds the shared exchange paused.
    status, found, _ = operator.batch(paused)
    assert status.paused
    assert found.paused_with_exchange
    assert not operator.exchange_status().paused


def test_a_limit_that_is_not_a_number_is_refused_and_not_left_out(new_trader, market):
    with pytest.raises(errors.Invalid):
        new_trader().buy(market, "yes", 1, 1, max_cost=float("nan"))
