import pytest
from msgspec.structs import replace

from engine import receipts
from engine.receipts import fingerprint_of
from engine.rules.editing import EditMarket
from engine.rules.markets import CloseMarket, ResumeMarket
from engine.rules.orders import CreateOrder
from engine.rules.transfers import OffRamp, OnRamp
from tests.engine.venue import MARKET, START_MS, money

ORDER = CreateOrder("A", MARKET, "yes", 5, money(5), client_order_id="mine")
DEPOSIT = OnRamp("A", money(7), "wire")
WITHDRAWAL = OffRamp("A", money(7), "wire")


def send_from_inbox(venue, order):
    venue.begin([order])
    venue.exchange.reject(order, venue.exchange.apply(order).payload)
    venue.commit()
    return venue.changes.orders[-1]


@pytest.mark.parametrize("command", [ORDER, DEPOSIT, WITHDRAWAL])
def test_a_retry_gets_the_first_reply_in_the_same_message_and_after_a_restart(venue, command):
    venue.buy("B", 2, "no", 5)
    first, second = venue.send_all(command, command)
    venue.restart()
    assert second == venue.send(command) == first | {"duplicate": True}
    assert venue.changes is None


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (ORDER, replace(ORDER, quantity=6)),
        (ORDER, replace(ORDER, post_only=True)),
        (DEPOSIT, replace(DEPOSIT, user_id="B")),
        (DEPOSIT, replace(DEPOSIT, amount=1)),
        (DEPOSIT, WITHDRAWAL),
    ],
)
def test_an_id_cannot_be_used_for_other_content(venue, first, second):
    venue.send(first)
    assert venue.send(second)["code"] == "ID_REUSED"
    assert venue.changes is None


def test_a_retry_is_recognised_whatever_its_deadline_and_the_markets_status(venue):
    venue.send_all(ORDER, CloseMarket(MARKET))
    assert venue.send(replace(ORDER, deadline_ms=START_MS - 1))["duplicate"]


@pytest.mark.parametrize("field", ["action", "type", "time_in_force", "self_trade"])
def test_a_retry_may_spell_out_a_default(venue, field):
    venue.send(ORDER)
    equal_but_another_object = getattr(ORDER, field).upper().lower()
    assert venue.send(replace(ORDER, **{field: equal_but_another_object}))["duplicate"]


@pytest.mark.parametrize(
    ("command", "stored"), [(ORDER, 5260764349336379731), (DEPOSIT, 4741488715379828224)]
)
def test_fingerprints_stay_as_earlier_versions_stored_them(command, stored):
    assert receipts.fingerprint_of(command) == stored


def test_each_user_has_their_own_client_order_ids(venue):
    mine, theirs = venue.send_all(ORDER, replace(ORDER, user_id="B"))
    assert mine["orderId"] != theirs["orderId"]


def test_an_order_refused_on_the_spot_does_not_use_up_its_id(venue):
    assert venue.send(replace(ORDER, quantity=999))["code"] == "INSUFFICIENT_FUNDS"
    assert venue.send(ORDER)["status"] == "open"


def test_an_open_orders_id_is_not_accepted_again_once_its_receipt_is_forgotten(venue):
    venue.send(ORDER)
    venue.receipts.clear()
    venue.restart()
    assert venue.send(ORDER)["code"] == "ID_REUSED"


def test_a_queued_order_that_meets_a_closed_market_is_rejected_and_uses_up_its_id(venue):
    venue.send(EditMarket(MARKET, closes_ms=START_MS + 100))
    venue.now_ms += 100
    row = send_from_inbox(venue, ORDER)
    assert (row.status, row.reason) == ("rejected", "MARKET_NOT_OPEN: market rain is closed")
    venue.send(ResumeMarket(MARKET))
    retry = venue.send(ORDER)
    assert (retry["status"], retry["duplicate"]) == ("rejected", True)


def test_a_queued_order_that_reuses_an_id_leaves_the_first_reply_in_place(venue):
    first = venue.send(ORDER)
    assert send_from_inbox(venue, replace(ORDER, quantity=6)).status == "rejected"
    assert venue.send(ORDER) == first | {"duplicate": True}


def test_fingerprints_are_those_that_format_1_stored():
    def copy_of(text):
        return text.encode().decode()

    plain = CreateOrder("ann", "rain", "yes", 10, 60_000, client_order_id="a")
    spelt_out = replace(plain, action=copy_of("buy"), time_in_force=copy_of("gtc"), deadline_ms=9)
    full = CreateOrder(
        "ann", "rain", "no", 3, 0, "buy", "market", "fok", 70_000, False, "cancel_maker", 5, 9, "b"
    )
    assert list(map(fingerprint_of, (plain, spelt_out, full, OnRamp("ann", 10_000, "t")))) == [
        -3776936033163011416, -3776936033163011416, -3114664037135264138, -8087465685872551257,
    ]  # fmt: skip
