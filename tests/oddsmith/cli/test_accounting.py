"""The ledger, past balances and periods, from the command line."""

import sys
import time
from collections import Counter
from datetime import UTC, datetime
from decimal import Decimal

import click
import pytest

from oddsmith.cli import output
from oddsmith.cli.periods import moment_option
from oddsmith.client.errors import Unavailable
from tests.oddsmith.commands import csv_rows, in_process, next_millisecond, printed


def test_opening_balances_plus_the_ledger_are_the_closing_balances(each_exchange, connect):
    exchange = each_exchange
    call = in_process({"ODDSMITH_URL": exchange.url(), "ODDSMITH_KEY": exchange.operator_key})
    ann, bob = (connect(exchange.url(), exchange.user().key) for _ in range(2))
    market = exchange.market(subsidy=500, feeRate="0.07")
    ann.buy(market, "yes", 7, 20)
    start = next_millisecond()
    ann.sell(market, "yes", 1, 5)
    ann.buy(market, "no", 9, 3)
    bob.buy(market, "no", 9, 30)
    bob.buy(exchange.market(), "yes", 2, 10)  # Its cash is still locked at the end.
    call("withdraw", exchange.user().id, "10.5")
    exchange.settle(market, outcome="yes")
    exchange.correct(market, outcome="no").raise_for_status()
    end = next_millisecond()
    exchange.user()

    def balances(at):
        found = csv_rows(call("balances", "--at", at, "--csv").stdout)
        return Counter({row["Account"]: Decimal(row["Balance"]) for row in found})

    running = balances(start)
    lines = csv_rows(call("ledger", "--from", start, "--to", end, "--csv").stdout)
    for line in lines:
        running[line["Account"]] += Decimal(line["Amount"])
        assert running[line["Account"]] == Decimal(line["Balance after"]), line
    assert running == balances(end)
    kinds = {"deposit", "withdrawal", "fill", "fee", "redemption", "payout", "correction"}
    assert {line["Kind"] for line in lines} >= kinds
    assert {line["Account"] for line in lines} >= {"(fees)", f"(house of market {market})"}


def test_a_memo_stays_text_and_a_negative_amount_a_number(call, new_trader, market):
    ann, start = new_trader(), next_millisecond()
    call("withdraw", ann.user_id, 5, "--memo", '=1+1, "é"')
    ann.buy(market, "no", 4, 2)
    new_trader().buy(market, "yes", 6, 2)
    next_millisecond()
    ledger = csv_rows(call("ledger", "--from", start, "--csv").stdout)
    statement = call("history", "statement", "--user", ann.user_id, "--from", start, "--csv")
    mine = [line for line in ledger if line["Account"] == ann.user_id]
    for withdrawal, fill in (mine, csv_rows(statement.stdout)[::-1]):
        assert (withdrawal["Amount"], withdrawal["Memo"]) == ("-5.0000", '\'=1+1, "é"')
        assert (fill["Side"], Decimal(fill["Price"])) == ("no", 4)
        assert fill["Balance after"] == "987.0000"
    assert len(printed(call("ledger", "--from", start, "--json"))) == len(ledger)
    assert "Balance after" in call("ledger", "--from", start).stdout


def test_a_terminal_is_not_sent_control_characters_in_csv(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    output.stream_list(["\x1b[2J"], {"Memo": str}, False, None, True)
    assert capsys.readouterr().out == "Memo\n\\x1b[2J\n"


def test_a_list_that_is_cut_short_says_so(capsys):
    def lines():
        yield from "ab"
        raise Unavailable("gone")

    with pytest.raises(Unavailable) as raised:
        output.stream_list(lines(), {"Line": str}, False, None, True)
    assert capsys.readouterr().out == "Line\na\nb\n"
    assert "cut short" in raised.value.message


def test_a_refused_ledger_prints_nothing(call, alice):
    assert call("ledger", "--csv", "--key", alice.key, code=5).stdout == ""
    same_day = ("--from", "2020-01-31", "--to", "2020-01-31")
    assert "give the next day" in call("ledger", *same_day, code=2).stderr
    assert "in the future" in call("ledger", "--from", "2999-01-01", code=2).stderr


@pytest.fixture
def read_in_zone():
    @click.command()
    @moment_option("--at", "")
    def command(at):
        return at

    def read(zone, text):
        patch.setenv("TZ", zone)
        time.tzset()
        return command.main(["--at", text], standalone_mode=False)

    with pytest.MonkeyPatch.context() as patch:
        yield read
    time.tzset()


@pytest.mark.parametrize(
    ("zone", "text", "in_utc"),
    [
        ("Europe/Berlin", "2030-01-31", "2030-01-30 23:00"),
        ("Europe/Berlin", "31 July 2030", "2030-07-30 22:00"),
        ("Europe/Berlin", "Jan 31 2030 6pm", "2030-01-31 17:00"),
        ("Europe/Berlin", "31.01.2030 18:00 UTC", "2030-01-31 18:00"),
        ("Europe/Berlin", "2030-01-31T18:00-05:00", "2030-01-31 23:00"),
        ("America/Havana", "2024-03-10", "2024-03-10 05:00"),  # Its midnight was skipped.
        ("America/Havana", "2024-11-03", "2024-11-03 04:00"),  # Its midnight came twice.
    ],
)
def test_a_time_with_no_zone_is_local(read_in_zone, zone, text, in_utc):
    assert read_in_zone(zone, text) == datetime.fromisoformat(in_utc).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2030", "the day or the month first"),
        ("2030-10-27 02:30", "clock change"),
        ("2030-02-30", "is not a date"),
        ("", "is not a date"),
        ("0001-01-01", "out of range"),
    ],
)
def test_a_time_that_is_unclear_is_refused(read_in_zone, text, cause):
    with pytest.raises(click.BadParameter, match=cause):
        read_in_zone("Europe/Berlin", text)
