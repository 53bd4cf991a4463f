"""States that a random crowd seldom reaches. Each is set up by hand, and then handed to a crowd.

The engine is compared with the model throughout, so the assertions here say little more than that
the state was reached.
"""

from random import Random

import pytest

from engine.rules.conversion import Convert
from engine.rules.creation import CreateEvent, CreateMarket, NewOutcome
from engine.rules.markets import CloseMarket, PauseMarket, ResumeMarket
from engine.rules.orders import AmendOrder, CreateOrder
from engine.rules.settlement import CorrectMarket, SettleMarket
from engine.rules.subsidies import SubsidizeEvent, SubsidizeMarket
from engine.rules.transfers import OffRamp, OnRamp
from tests.engine import experiments
from tests.engine.crowd import USERS
from tests.engine.crowd_operator import Crowd
from tests.engine.lockstep import Lockstep
from tests.engine.venue import money


@pytest.fixture
def run():
    run = Lockstep(max_open_orders=300)
    run.send(*(OnRamp(user, money(10**11), user) for user in USERS))
    return run


def market(name="m", subsidy=1000, **terms):
    return CreateMarket(name, "Will it?", subsidy=subsidy and money(subsidy), **terms)


def event(count, subsidy=1000, **terms):
    outcomes = [NewOutcome(f"o{index}", f"Outcome {index}") for index in range(count)]
    return CreateEvent("e", "Which?", outcomes, subsidy=money(subsidy), **terms)


def buy(user, quantity, side, name, price=0, **terms):
    kind = "limit" if price else "market"
    return CreateOrder(user, name, side, quantity, money(price), type=kind, **terms)


def hand_to_a_crowd(run, messages=8):
    crowd = Crowd(run.model)
    crowd.dice = Random(len(run.log))
    for index in range(messages):
        if index % 4 == 0:
            run.restart()
        run.send(*(crowd.trading_command() for _ in range(5)))
    run.check_everything()
    experiments.refund_everything(run)


def test_the_house_stops_after_200_trades_and_quotes_a_tick_behind_the_rest(run):
    run.send(market(subsidy=10_000), *(buy(USERS[n % 2], 1, "yes", "m", 4) for n in range(230)))
    (reply,) = run.send(SubsidizeMarket("m", money(100), "more", chance=100_000))
    assert (reply["tradeCount"], reply["bestBid"], reply["bestAsk"]) == (200, 4, 4.1)
    assert (run.reached["house out of effort"], reply["chance"]) == (1, 0.4)
    hand_to_a_crowd(run)


def test_a_set_counts_against_the_house_as_one_trade_for_each_outcome(run):
    run.send(event(9, subsidy=10_000), *(buy("ann", 30, "yes", f"o{n}") for n in range(1, 9)))
    run.send(*(buy("ann", 1, "yes", "o0", 0.9) for _ in range(30)))
    chances = {f"o{n}": 124_000 if n else 8000 for n in range(9)}
    (reply,) = run.send(SubsidizeEvent("e", money(100), "more", chances))
    assert run.reached["house out of effort"]
    assert reply["markets"][0]["tradeCount"] <= 20
    hand_to_a_crowd(run)


@pytest.mark.parametrize(("side", "price"), [("yes", 6), ("no", 8)])
def test_huge_orders_that_cannot_all_be_met_get_three_passes(run, side, price):
    run.send(event(3))
    for index, user in enumerate(USERS[:3]):
        run.send(buy(user, 10**6, side, f"o{index}", price))
    assert run.reached["house out of passes"]
    assert run.reached["house takes the order that moved it"]
    assert run.reached["house a tick behind while open"]
    hand_to_a_crowd(run)


def test_an_order_that_holds_the_house_back_cannot_be_amended_through_its_curve_post_only(run):
    run.send(market(subsidy=10_000), *(buy("ann", 1, "yes", "m", 4.5) for _ in range(200)))
    (last,) = run.send(buy("bob", 5, "yes", "m", 4, post_only=True))
    run.send(SubsidizeMarket("m", money(100), "more", chance=100_000))
    (moved,) = run.send(AmendOrder("bob", last["orderId"], price=money(3.9)))
    (cut,) = run.send(AmendOrder("bob", last["orderId"], quantity=4))
    assert (moved["code"], cut["remainingQty"]) == ("WOULD_CROSS", 4)
    hand_to_a_crowd(run)


def test_a_house_behind_a_bid_at_the_top_price_offers_nothing_until_trading_resumes(run):
    run.send(market(subsidy=None), buy("ann", 50, "yes", "m", 9.9), PauseMarket("m"))
    (paused,) = run.send(SubsidizeMarket("m", money(1000), "first", chance=500_000))
    run.restart()
    (resumed,) = run.send(ResumeMarket("m"))
    assert (paused["bestAsk"], paused["volume"], resumed["volume"]) == (None, 0, 50)
    hand_to_a_crowd(run)


def test_the_house_converts_when_it_has_sold_yes_in_most_outcomes(run):
    run.send(event(5, subsidy=100))
    for index in (0, 1, 2, 3) * 2:
        run.send(buy(USERS[index], 12 + index, "yes", f"o{index}"))
    assert run.reached["house converts"]
    hand_to_a_crowd(run)


def test_an_outcome_whose_chance_is_too_small_for_a_float_survives_a_further_subsidy(run):
    run.send(event(3, subsidy=100, tick=money("0.01")))
    for _ in range(3):
        run.send(*(buy(USERS[n % 2], 1000, "yes", f"o{n % 2}") for n in range(60)))
    assert run.model.events["e"].house.log_chances()[2] < -750
    run.send(SubsidizeEvent("e", money(100), "more"))
    hand_to_a_crowd(run, messages=2)


def test_a_house_moved_to_the_side_where_it_has_little_left_is_shallow_but_never_short(run):
    run.send(market(subsidy=100), buy("ann", 10**6, "yes", "m"))
    for index, chance in enumerate((10_000, 990_000, 10_000)):
        run.send(SubsidizeMarket("m", 1, f"crumb{index}", chance), buy("bob", 99, "yes", "m"))
    hand_to_a_crowd(run)


def test_the_deepest_house_quotes_what_the_formula_gives(run):
    run.send(market(subsidy=500_000_000, chance=700_000), buy("ann", 10**9, "no", "m"))
    run.send(buy("bob", 123_456_789, "yes", "m"))
    hand_to_a_crowd(run, messages=4)


def test_an_event_of_100_outcomes_converts_and_redeems(run):
    run.send(event(100, subsidy=5000, tick=money("0.5")))
    run.send(buy("ann", 300, "yes", "o7"), buy("bob", 5, "no", "o7"))
    run.send(Convert("bob", "e", ["o7"], 5), buy("bob", 3, "yes", "o7"))
    assert run.reached["set of yes"]
    hand_to_a_crowd(run, messages=1)


def test_a_debtor_loses_open_buys_and_can_only_sell_and_convert_until_the_debt_is_paid(run):
    run.send(market(), event(3), OffRamp("ann", money(10**11 - 900), "out"))
    run.send(buy("ann", 100, "yes", "m"), buy("ann", 9, "no", "o0"), buy("ann", 9, "no", "o1"))
    run.send(CloseMarket("m"), SettleMarket("m", "yes"))
    run.send(buy("ann", 5, "yes", "o2", 1), buy("ann", 2, "no", "o0", 9, action="sell"))
    run.send(OffRamp("ann", run.model.available("ann"), "all"))
    run.restart()
    run.send(CorrectMarket("m", "no", note="Recounted"))
    assert (run.reached["overdrawn"], len(run.model.resting)) == (1, 1)

    answers = run.send(
        buy("ann", 1, "yes", "o2"),
        buy("ann", 1, "yes", "o2", 1),
        OffRamp("ann", 1, "more"),
        buy("ann", 1, "no", "o1", action="sell"),
        Convert("ann", "e", ["o0", "o1"], 3),
        OnRamp("ann", money(1000), "repaid"),
        buy("ann", 1, "yes", "o2"),
    )
    assert [answer.get("code") for answer in answers] == ["INSUFFICIENT_FUNDS"] * 3 + [None] * 4
    hand_to_a_crowd(run)


def test_a_refund_paid_by_the_clock_cancels_the_buys_of_one_who_cannot_give_profit_back(run):
    run.send(market(), market("other"), buy("ann", 50, "yes", "m"), buy("bob", 200, "yes", "m"))
    run.send(buy("ann", 50, "yes", "m", action="sell"), buy("ann", 1, "yes", "other", 1))
    run.send(OffRamp("ann", run.model.available("ann"), "all"), CloseMarket("m"))
    run.send(SettleMarket("m", "refund", pay_ms=run.venue.now_ms + 50))
    run.restart()
    run.venue.now_ms += 50
    run.send()
    assert run.reached["debt from a refund"] == run.reached["overdrawn"] == 1
    hand_to_a_crowd(run)


def test_a_result_is_corrected_at_most_100_times(run):
    run.send(market(), buy("ann", 30, "yes", "m"), CloseMarket("m"), SettleMarket("m", "yes"))
    answers = run.send(*(CorrectMarket("m", yes_value=n, note="Again") for n in range(101)))
    assert [answer.get("code") for answer in answers] == [None] * 100 + ["LIMIT_REACHED"]
    run.check_everything()
