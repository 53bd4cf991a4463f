"""Houses, events and results through the client, also when answers are lost."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from oddsmith.client import errors, events, questions, updates
from tests.harness import unique
from tests.oddsmith.faulty_proxy import passes, runs_and_times_out, times_out

LATER = datetime(2099, 1, 1, tzinfo=UTC)


@pytest.fixture
def remote(exchange, connect, proxy):
    """An operator behind the proxy."""
    return connect(proxy.url, exchange.operator_key)


def then(action, fault=runs_and_times_out):
    """A fault, right after which someone else does something."""

    def fault_and_action(forward):
        answer = fault(forward)
        action()
        return answer

    return fault_and_action


def test_an_event_runs_from_creation_to_correction(operator, new_trader, event):
    name, ann, tag = event.event, new_trader(), unique("tag")
    red, blue, green = (market.market for market in event.markets)
    chances = {red: 0.5, blue: "0.3", green: Decimal("0.2")}
    deepened = operator.subsidize_event(name, 500, chances=chances)
    assert (deepened.subsidy, deepened.markets[0].chance) == (1500, Decimal("0.5"))
    for market in (red, blue):
        ann.buy(market, "no", quantity=10, type="market")
    assert ann.convert(name, [red, blue], 10).amount == 100
    assert next(ann.statement()).event == name

    assert operator.edit_event(name, "New?", tags=[tag], revision=1).revision == 2
    assert [old.title for old in ann.event_revisions(name)] == [event.title]
    assert [old.event_title for old in ann.market_revisions(red)] == [event.title]
    assert [found.event for found in ann.events(tag=tag)] == [name]
    assert len(list(ann.markets(tag=tag, event=name))) == 3
    with pytest.raises(errors.PartOfEvent):
        operator.close_market(red)
    with pytest.raises(errors.NotSettled):
        operator.correct_event(name, red, note="Too soon")
    assert operator.pause_event(name).status == "paused"
    assert operator.resume_event(name, LATER).closes_at == LATER
    operator.close_event(name)

    tie = {red: 5, green: 5}
    preview = operator.preview_event_settlement(name, yes_values=tie)
    assert preview.yes_values == {red: 5, blue: 0, green: 5}
    assert [item.amount for item in preview.items if not item.is_house] == [50]
    operator.settle_event(name, yes_values=tie, token=preview.token)
    token = operator.preview_event_correction(name, green).token
    assert operator.correct_event(name, green, note="Recount", token=token).winner == green
    assert operator.correct_event(name, outcome="refund", note="Called off").refunded
    assert ann.account().available == 1000


def test_a_wrong_result_is_corrected_and_the_streams_tell_of_it(operator, new_trader):
    market, ann = unique("m"), new_trader()
    operator.create_market(market, "Rain?", subsidy=1000, chance=0.35)

    with ann.stream("user", f"status@{market}", f"ticker@{market}") as stream:

        def wait_for(kind, condition):
            coming = iter(lambda: stream.get(30), None)
            return next(each for each in coming if isinstance(each, kind) and condition(each))

        wait_for(updates.TickerUpdate, lambda ticker: ticker.chance == Decimal("0.35"))
        assert ann.buy(market, "yes", type="market", max_cost=50).executed_qty == 13
        operator.close_market(market)
        operator.settle_market(market, "no", pay_at=LATER, note="Dry")
        assert wait_for(updates.StatusUpdate, lambda it: it.pending).pending.pay_at == LATER
        operator.settle_market(market, "yes")
        operator.withdraw(ann.user_id, ann.account().available)
        assert operator.preview_correction(market, "refund").yes_value is None
        corrected = operator.correct_market(market, "no", note="It was dry")
        assert corrected.corrections[0].previous.outcome == "yes"
        news = wait_for(events.UserUpdate, lambda it: it.corrections)  # As 0.1 names it.
        assert news.corrections[0].amount == news.balance.available == -130
    assert {debt.user_id: debt.available for debt in operator.overdrawn()}[ann.user_id] == -130


def test_a_subsidy_and_a_conversion_whose_answers_are_lost_run_once(
    remote, proxy, new_trader, event, market
):
    ann, red = remote.as_user(new_trader().user_id), event.markets[0].market
    ann.buy(red, "no", None, 4, type="market")
    proxy.faults = [runs_and_times_out, passes] * 3
    assert remote.subsidize_market(market, 100).subsidy == 100
    assert remote.subsidize_event(event.event, 100).subsidy == 1100
    assert ann.convert(event.event, [red], 2).duplicate
    assert {held.market: held.no for held in ann.account().positions}[red] == 2


def test_a_retried_event_is_told_from_anothers(remote, proxy):
    name = unique("heat")
    outcomes = [
        {"market": f"{name}-low", "title": "Low", "below": "0.1", "chance": 0.3},
        {"market": f"{name}-high", "title": "High", "chance": 0.7},
    ]
    terms = {"subsidy": "100.0", "tags": [" A", "a"]}
    proxy.faults = [runs_and_times_out]
    assert remote.create_event(name, "Warm?", iter(outcomes), **terms).event == name
    outcomes[0]["below"] = 2
    proxy.faults = [runs_and_times_out]
    with pytest.raises(errors.AlreadyExists):
        remote.create_event(name, "Warm?", outcomes, **terms)


def test_a_retried_edit_is_told_from_anothers(remote, operator, proxy, market):
    def edit_to(title):
        return lambda: operator.edit_market(market, title)

    proxy.faults = [runs_and_times_out]
    assert remote.edit_market(market, "Mine", closes_at=None, revision=1).revision == 2
    proxy.faults = [then(edit_to("Theirs"), times_out)]
    with pytest.raises(errors.Changed):
        remote.edit_market(market, "Mine", revision=2)
    proxy.faults = [then(edit_to("Theirs again"))]
    with pytest.raises(errors.OutcomeUnknown):
        remote.edit_market(market, "Mine", revision=3)


def test_a_retried_result_never_undoes_a_later_one(remote, operator, proxy, market):
    def token(outcome):
        return operator.preview_correction(market, outcome).token

    operator.close_market(market)
    proxy.faults = [times_out]
    with pytest.raises(errors.Changed):
        remote.settle_market(market, "yes", token="stale")
    proxy.faults = [runs_and_times_out]
    remote.settle_market(market, "yes", token=operator.preview_settlement(market, "yes").token)
    proxy.faults = [runs_and_times_out]
    assert len(remote.correct_market(market, "no", note="One", token=token("no")).corrections) == 1

    proxy.faults = [then(lambda: operator.correct_market(market, "void", note="Theirs"))]
    with pytest.raises(errors.OutcomeUnknown):
        remote.correct_market(market, "yes", note="Two", token=token("yes"))
    assert operator.market(market).outcome == "void"


def test_a_preview_never_mixes_pages_from_before_and_after_a_trade(
    remote, proxy, new_trader, monkeypatch
):
    monkeypatch.setattr(questions, "FURTHER_PAGES", 1)
    market, ann = remote.create_market(unique("m"), "Rain?", subsidy=1000).market, new_trader()
    trade = then(lambda: ann.buy(market, "yes", None, 1, type="market"), passes)
    ann.buy(market, "yes", None, 1, type="market")

    proxy.faults = [trade]
    house, holder = remote.preview_settlement(market, "yes").items
    assert house.no == holder.yes == 2
    proxy.faults = [trade, passes] * questions.PREVIEW_TRIES
    with pytest.raises(errors.Changed):
        remote.preview_settlement(market, "yes")
