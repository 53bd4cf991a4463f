"""Running markets and events that have a house."""

import json
from decimal import Decimal

import click
import pytest

from tests.harness import unique
from tests.oddsmith.commands import rows

COLOURS = ("Red", "Blue", "Sea green", "Größe", "Gold")


def test_one_command_makes_an_event_that_a_newcomer_can_trade(call, operator, new_trader):
    vote, user = unique("vote"), ("--user", new_trader().user_id)
    call("events", "create", vote, "Which colour?", *COLOURS, "--subsidy", 1000, "--tag", vote)
    markets = [f"{vote}-{end}" for end in ("red", "blue", "sea-green", "grosse", "gold")]
    listed = rows(call("markets", "list", "--event", vote))
    assert [markets[0], "open", "20%", "1.9", "2.1", "0", vote, "Which"] == listed[-1][:8]

    for market in markets:
        assert "is filled" in call("buy", market, "yes", "--spend", 20, *user).stdout
        assert "is filled" in call("sell", market, "yes", 5, "--at-market", *user).stdout
    for market in markets[:2]:
        call("buy", market, "no", 30, "--at-market", *user)
    assert "to 100 in cash" in call("convert", vote, 10, "red", markets[1], *user).stdout
    assert "which has Red" in call("convert", vote, 1, "Pink", *user, code=1).stderr
    assert "conversion" in call("history", "statement", "--market", markets[0], *user).stdout

    subsidy = ("events", "subsidize", vote, 500, "--txn-id", vote, "--chances")
    assert "needs 5" in call(*subsidy, "50%,50%", code=2).stderr
    call(*subsidy, "10%,60%,10%,10%,0.1")
    assert "given already" in call(*subsidy, "10%,60%,10%,10%,0.1").stdout
    assert rows(call("events", "list", "--tag", vote))[-1][:5] == [vote, "open", "5", "Blue", "60%"]
    call("events", "edit", vote, "--title", "Which hue?", "--tags", "")
    assert "CHANGED" in call("events", "edit", vote, "--title", "X", "--revision", 1, code=1).stderr
    assert "Which colour?" in call("events", "revisions", vote).stdout
    assert operator.event(vote).tags == []

    call("events", "close", vote)
    tie = ("--share", "red=4", "--share", "Gold=6")
    assert "Red pays 4, Gold pays 6" in call("events", "settle", vote, *tie, stdin="y\n").stdout
    call("events", "correct", vote, "sea green", "--note", "Recount", stdin="y\n")
    assert "Result: refund" in call("events", "correct", vote, "refund", "--note=x", "--yes").stdout
    assert "from Sea green wins to refund: x" in call("events", "show", vote).stdout
    assert "has 1000 available" in call("portfolio", *user).stdout


def test_ranges_are_made_from_their_bounds_and_settled_by_a_value(call, operator):
    heat = unique("heat")
    call("events", "create", heat, "How warm?", "--below", "-5,5", "--below", 10.5)
    made = [(each.market.removeprefix(heat), each.below) for each in operator.event(heat).markets]
    assert made == [
        ("-under-minus-5", -5),
        ("-minus-5-to-under-5", 5),
        ("-5-to-under-10.5", Decimal("10.5")),
        ("-10.5-or-more", None),
    ]
    call("events", "close", heat)
    later = ("--pay-at", "2099-01-01T01:00+01:00")
    announced = call("events", "settle", heat, "--value", 5, *later, "--yes").stdout
    assert "5 to under 10.5 wins, to be paid at 2099-01-01 00:00:00Z" in announced


def test_a_correction_shows_who_loses_and_who_would_owe(call, operator, new_trader):
    rain, ann = unique("rain"), new_trader()
    call("markets", "create", rain, "Rain?", "--subsidy", 1000, "--chance", "50%", "--tags", "a,b")
    call("buy", rain, "yes", 60, "--at-market", "--user", ann.user_id)
    call("markets", "close", rain)
    assert "use refund" in call("markets", "settle", rain, "void", "--preview").stdout
    settled = call("markets", "settle", rain, "yes", "--note", "Wet", stdin="y\n")
    assert [ann.user_id, "60", "0", "600", "265.4", "1265.4"] in rows(settled)
    assert "The house loses 265.4 on a subsidy of 1000." in settled.stdout
    operator.withdraw(ann.user_id, "1265.4")

    correct = ("markets", "correct", rain, "no", "--note", "Dry")
    shown = call(*correct, stdin="n\n", code=1)
    assert [ann.user_id, "60", "0", "-600", "-334.6", "-600"] in rows(shown)
    assert f"unable to buy or withdraw: {ann.user_id} (-600)." in shown.stdout
    token = json.loads(call(*correct, "--preview", "--json").stdout)["token"]
    call(*correct, "--yes", "--token", token)
    assert [ann.user_id, "-600"] in rows(call("users", "overdrawn", "--limit", 0))
    details = rows(call("markets", "show", rain))
    assert ["Tags", "a,", "b"] in details
    assert details[-1][-5:] == ["from", "yes", "to", "no:", "Dry"]


def test_nothing_is_paid_if_holdings_change_while_it_asks(call, operator, new_trader, monkeypatch):
    market = operator.create_market(unique("m"), "Rain?", subsidy=100).market
    operator.close_market(market)

    def trade_meanwhile(*_, **__):
        operator.resume_market(market)
        new_trader().buy(market, "yes", type="market", max_cost=20)
        operator.close_market(market)

    monkeypatch.setattr(click, "confirm", trade_meanwhile)
    assert "CHANGED" in call("markets", "settle", market, "yes", code=1).stderr


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("markets create m T --chance 35", "write 35% or 0.35"),
        ("events create e T Only", "two or more outcomes"),
        ("events create e T --below 1,500", "one number or several"),
        ("events create e T A B --below 1,2", "each outcome but the last"),
        ("events settle e Red --value 1 --yes", "give one of"),
        ("markets correct m no", "say why with --note"),
        ("markets edit m", "say what to change"),
        ("buy m yes --user ann", "an amount with --spend"),
    ],
)
def test_a_wrong_command_line_says_what_to_write(call, command, advice):
    assert advice in call(*command.split(), code=2).stderr
