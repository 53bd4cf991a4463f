import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal
from typing import get_args

import pytest

from engine.errors import Code
from engine.public import listings, replies
from engine.rules import previews
from oddsmith import AsyncClient, Client
from oddsmith.client import errors, messages, models
from oddsmith.client.request import Request
from persistence.reads import cash, history
from tests.harness import unique

SERVER = {"app", "tasks", "persistence", "engine", "flask", "celery", "sqlalchemy", "redis"}


def packages_loaded_by(code):
    program = f"import sys; {code}; print(*sys.modules)"
    names = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    return {name.partition(".")[0] for name in names}


def test_the_client_loads_no_server_code():
    assert not packages_loaded_by("from oddsmith import Client") & SERVER


def test_both_clients_have_the_same_calls():
    sync, awaited = (
        {name for name in dir(kind) if name[0] != "_"} for kind in (Client, AsyncClient)
    )
    assert sync == awaited


def test_the_help_loads_neither_the_server_nor_the_client():
    code = "from oddsmith.cli import main; main(['--help'], standalone_mode=False)"
    assert not packages_loaded_by(code) & {*SERVER, "httpx", "websockets", "rich"}


def test_each_error_code_has_an_exception_of_its_own():
    kinds = {type(errors.from_payload({"code": code, "message": ""})) for code in get_args(Code)}
    assert {kind.code for kind in kinds} == set(get_args(Code))


def test_the_models_have_every_field_that_the_exchange_sends():
    sent = {**vars(history), **vars(cash), **vars(previews), **vars(replies), **vars(listings)}
    sent = {
        name: kind for name, kind in sent.items() if replies.Payload in getattr(kind, "__mro__", ())
    }
    shared = [name for name in sent if hasattr(vars(models).get(name), "__struct_fields__")]
    assert {"Order", "Market", "Event", "EventPreview", "StatementLine"} <= set(shared)
    for name in shared:
        fields = {*sent[name].__struct_fields__, *(["time"] if name == "Depth" else [])}  # If past.
        assert fields == set(vars(models)[name].__struct_fields__), name


def test_a_trade_shows_in_exact_decimals_everywhere(operator, new_trader):
    market = operator.create_market(unique("m"), "Exact?", payout=1, tick="0.0001", fee_rate="0.1")
    name, ann, bob, price = market.market, new_trader(), new_trader(), Decimal("0.3001")
    resting = ann.buy(name, "yes", price, 10)
    taken = bob.buy(name, "no", None, 4, type="market")

    assert [(fill.price, fill.qty) for fill in taken.fills] == [(1 - price, 4)]
    assert ann.depth(name).bids == [(price, 6)]
    assert ann.account().locked == 6 * price
    assert [fill.price for fill in ann.order(resting.order_id).fills] == [price]
    assert [trade.price for trade in ann.trades(name)] == [price]
    assert [candle.close for candle in ann.candles(name)] == [price]
    assert [position.yes for position in ann.positions()] == [4]
    assert sum(line.amount for line in bob.statement()) == bob.account().available
    assert operator.fees().by_market[name] == taken.fills[0].fee > 0
    taken_out = operator.withdraw_fees(taken.fills[0].fee)
    assert taken_out.txn_id in [line.txn_id for line in operator.fee_withdrawals()]


def test_an_order_can_be_amended_and_cancelled_by_either_id(new_trader, market):
    ann = new_trader()
    first, second, third = (ann.buy(market, "yes", price, 5) for price in (1, 2, 3))
    ann.amend(client_order_id=first.client_order_id, price="1.5", quantity=7)
    assert ann.cancel(second.order_id).remaining_qty == 5
    ann.cancel(client_order_id=third.client_order_id)
    assert [(order.price, order.quantity) for order in ann.open_orders()] == [(Decimal("1.5"), 7)]
    assert ann.cancel_all(market) == [first.order_id]


def test_an_initiated_order_is_found_by_its_id(new_trader, market):
    ann = new_trader()
    name = ann.initiate(market, "no", 4, 2)
    assert [(order.side, order.price) for order in ann.orders(client_order_id=name)] == [("no", 4)]


def test_a_refusal_is_raised_with_its_fields(new_trader, market):
    ann = new_trader()
    with pytest.raises(errors.InsufficientFunds):
        ann.buy(market, "yes", 5, 1000)
    with pytest.raises(errors.Invalid) as refused:
        ann.buy(market, "yes", "5.55", 1)
    assert list(refused.value.fields) == ["price"]


def test_a_batch_gives_each_message_its_reply_or_its_error(new_trader, market):
    sale = messages.order("sell", market, "yes", 5, 1)
    refusal, placed, depth = new_trader().batch(
        [sale, messages.order("buy", market, "yes", 5, 1), messages.depth(market)]
    )
    assert isinstance(refusal, errors.InsufficientPosition)
    assert (placed.status, depth.best_bid) == ("open", 5)


def test_history_is_read_across_pages_newest_first(new_trader, market):
    ann = new_trader()
    placed = ann.batch(messages.order("buy", market, "yes", 1, 1) for _ in range(250))
    assert [order.order_id for order in ann.orders()] == [order.order_id for order in placed[::-1]]


def test_an_operator_runs_a_market_from_creation_to_settlement(operator, new_trader):
    name, closes = unique("m"), datetime(2099, 1, 1, tzinfo=UTC)
    assert operator.create_market(name, "Old", closes_at=closes).closes_at == closes
    assert operator.edit_market(name, "New").closes_at == closes
    assert operator.edit_market(name, closes_at=None).closes_at is None
    ann, bob = (operator.as_user(new_trader().user_id) for _ in range(2))
    ann.buy(name, "yes", 6, 3)
    bob.buy(name, "no", 4, 3)
    assert operator.pause_market(name).status == "paused"
    assert operator.resume_market(name).status == "open"
    operator.close_market(name)
    assert name in [found.market for found in operator.markets(status="closed", search="new")]
    paid = {item.user_id: item.amount for item in operator.preview_settlement(name, "yes").items}
    assert paid == {ann.user_id: 30, bob.user_id: 0}
    operator.settle_market(name, "yes")
    assert next(operator.operator_actions()).type == "SETTLE_MARKET"
    assert operator.withdraw(ann.user_id, 12).available == 1000
    assert operator.status()["leader"]


def test_users_sign_in_and_look_after_their_keys(exchange, operator, connect):
    name = unique("ann+bot@")
    operator.create_user(name, "first password")
    operator.set_password(name, "second password")
    session = connect(exchange.url(), connect(exchange.url()).sign_in(name, "second password").key)
    key = session.create_key("watcher", read_only=True)
    assert connect(exchange.url(), key.api_key).who_am_i().read_only
    session.revoke_key(key.key_id)
    assert key.key_id not in [kept.key_id for kept in session.list_keys()]
    assert session.sign_out().kind == "session"
    operator.change_user(name, role="operator")
    assert [user.role for user in operator.users(name)] == ["operator"]


@pytest.mark.parametrize(
    ("url", "key"), [("127.0.0.1:8000", "secret"), ("http://127.0.0.1:8000", "secret\n")]
)
def test_an_unusable_url_or_key_is_refused_at_once_without_showing_the_key(url, key):
    with pytest.raises(ValueError, match="must") as refused:
        Client(url, key)
    assert "secret" not in str(refused.value)


def test_self_trade_can_be_read_back(new_trader, market):
    trader = new_trader()
    trader.buy(market, "yes", 1, 1, self_trade="cancel_maker")
    assert [order.self_trade for order in trader.open_orders()] == ["cancel_maker"]


def test_a_field_that_begins_with_event_is_spelt_like_any_other(operator):
    with pytest.raises(errors.Invalid, match="eventName is not a known field"):
        operator.send(Request("GET /v1/fees", dict, {"event_name": "final"}))
