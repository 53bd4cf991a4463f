import pytest

from engine.money import MAX_CASH, MAX_STORED, UNIT
from engine.rules.queries import GetAccount
from engine.rules.transfers import FreezeWithdrawals, OffRamp, OnRamp
from tests.engine.venue import Venue


@pytest.mark.parametrize(("amount", "code"), [("950", None), ("950.0001", "INSUFFICIENT_FUNDS")])
def test_locked_cash_cannot_be_withdrawn(venue, amount, code):
    venue.buy("A", 10, "yes", 5)
    assert venue.withdraw("A", amount).get("code") == code


def test_the_exchange_holds_no_more_than_its_cap_until_some_is_withdrawn():
    venue = Venue()
    assert venue.deposit("A", MAX_CASH // UNIT)["available"] == "10000000000000.0000"
    assert venue.deposit("B", "0.0001")["code"] == "LIMIT_REACHED"
    venue.withdraw("A", "0.0001")
    assert venue.deposit("B", "0.0001")["available"] == "0.0001"


def test_deposits_stop_before_their_running_total_overflows():
    venue = Venue()
    for _ in range(MAX_STORED // MAX_CASH):
        venue.deposit("A", MAX_CASH // UNIT)
        venue.withdraw("A", MAX_CASH // UNIT)
    assert venue.deposit("A", MAX_CASH // UNIT)["code"] == "LIMIT_REACHED"
    assert MAX_STORED - MAX_CASH < venue.stored.totals.deposited <= MAX_STORED


def test_an_operators_transfer_is_recorded_once_with_who_made_it():
    venue, deposit = Venue(), OnRamp("A", 25_000, "wire")
    refused = OffRamp("A", 25_001, "back")
    venue.send_all(deposit, deposit, refused, GetAccount("A"), operator="olga")
    (action,) = venue.stored.actions
    assert (action.operator, action.type) == ("olga", "ON_RAMP")
    assert '"amount":"2.5"' in action.detail


def test_a_user_whose_withdrawals_are_frozen_can_still_deposit_and_trade(venue):
    venue.send(FreezeWithdrawals("A", True))
    venue.restart()
    assert venue.withdraw("A", 1)["code"] == "WITHDRAWALS_FROZEN"
    assert venue.deposit("A", 1)["available"] == "1001.0000"
    assert venue.buy("A", 1, "yes", 5)["status"] == "open"
    venue.send(FreezeWithdrawals("A", False))
    assert venue.withdraw("A", 1)["available"] == "995.0000"
