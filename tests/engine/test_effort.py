import pytest

from engine.exchange import Exchange
from engine.rules.creation import CreateMarket
from engine.rules.orders import CreateOrder
from engine.rules.queries import GetDepth, GetOpenOrders
from engine.rules.transfers import OnRamp
from persistence.accounts.cache import User
from tasks.messages.admission import Caller, admit
from tasks.messages.catalog import MESSAGES


@pytest.fixture
def exchange():
    """A book of 5,000 asks on as many levels, all one user's."""
    exchange = Exchange()
    exchange.apply(CreateMarket("m", "Deep", tick=10))
    for user in ("maker", "taker"):
        exchange.apply(OnRamp(user, 10**12, user))
    for level in range(1, 5001):
        exchange.apply(CreateOrder("maker", "m", "no", 1, 10 * level))
    return exchange


@pytest.mark.parametrize(
    "large",
    [
        GetOpenOrders("maker"),
        GetDepth("m"),
        CreateOrder("taker", "m", "yes", 5001, 99_990, time_in_force="fok"),
    ],
    ids=["open orders", "depth", "fok in vain"],
)
def test_large_work_that_changes_nothing_is_bounded_and_holds_up_nobody(exchange, large):
    answers = [exchange.apply(large) for _ in range(60)]
    assert answers[5].type != "ERROR"
    assert answers[-1].payload.code == "UNAVAILABLE"
    for small in (
        GetDepth("m", levels=10),
        GetOpenOrders("taker"),
        CreateOrder("taker", "m", "yes", 1, 10),
    ):
        assert exchange.apply(small).type != "ERROR"
    exchange.begin(now_ms=1000)
    assert exchange.apply(large).type != "ERROR"


@pytest.mark.parametrize(
    ("name", "data"), [("GET_DEPTH", {"market": "m"}), ("GET_OPEN_ORDERS", {"userId": "maker"})]
)
def test_deep_reads_are_charged_to_whoever_asks(exchange, name, data):
    def read_as(operator):
        caller = Caller(operator, None, is_operator=True)
        command, _ = admit(
            caller, MESSAGES[name], data, lambda user_id: User(user_id, "trader", False, 0, 1)
        )
        return exchange.apply(command).type

    assert [read_as("greedy") for _ in range(60)][-1] == "ERROR"
    assert read_as("other") != "ERROR"
