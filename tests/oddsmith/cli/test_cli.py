import csv
import io
import json
import signal
import subprocess
from decimal import Decimal

import msgspec
import pytest

from oddsmith.cli.output import spell
from oddsmith.sheets.export import write_csv
from tests.harness import ok, unique
from tests.oddsmith.commands import PROGRAM, environment, oddsmith, rows
from tests.oddsmith.faulty_proxy import is_unavailable, runs_and_times_out


def test_an_operator_sets_up_a_user_who_then_trades_from_elsewhere(exchange, run):
    user, market = unique("ann"), unique("m")
    key = json.loads(run("users", "create", user, "--json").stdout)["apiKey"]
    run("deposit", user, "100.5")
    assert "100 available" in run("withdraw", user, "0.5").stdout
    run("markets", "create", market, "Rain?", "--tick", "0.5", "--closes-at", "2099-01-01T00:00Z")

    remote = {"ODDSMITH_URL": exchange.url(), "ODDSMITH_KEY": key, "XDG_DATA_HOME": "/nonexistent"}
    bought = run("buy", market, "YES", 4, "--price", "6.5", "--json", env=remote)
    order_id = json.loads(bought.stdout)["orderId"]
    assert ["4", "6.5"] in rows(run("book", market))
    assert rows(run("orders", "--user", user))[-1][:5] == [order_id, market, "buy", "yes", "6.5"]
    assert "74 available, 26 locked" in run("portfolio", env=remote).stdout
    assert "4 cancelled" in run("cancel", order_id, env=remote).stdout


def test_settling_shows_the_payouts_and_asks_first(run, operator, new_trader, market):
    ann, bob = new_trader(), new_trader()
    ann.buy(market, "yes", 6, 3)
    run("buy", market, "no", 3, "--at-market", "--user", bob.user_id)
    assert "markets close" in run("markets", "settle", market, "yes", code=1).stderr
    run("markets", "close", market)

    declined = run("markets", "settle", market, "yes", stdin="n\n", code=1)
    assert [ann.user_id, "3", "0", "30", "12", "1012"] in rows(declined)
    run("markets", "settle", market, "yes", "--json", code=2)
    assert operator.market(market).status == "closed"
    run("markets", "settle", market, "yes", stdin="y\n")
    assert ann.account().available == 1012


def test_the_portfolio_shows_settled_positions_and_their_total_profit(
    exchange, run, operator, new_trader, market
):
    ann, bob = new_trader(), new_trader()
    won, lost = exchange.market(feeRate="0.1"), exchange.market()
    for name in (won, lost, market):
        bob.buy(name, "no", 4, 5)
        ann.buy(name, "yes", 6, 5)
    for name, outcome in ((won, "yes"), (lost, "no")):
        operator.close_market(name)
        operator.settle_market(name, outcome)

    shown = run("portfolio", "--user", ann.user_id)
    assert [market, "5", "0", "30", "0", "0"] in rows(shown)
    assert [won, "20", "1.2", "18.8"] in rows(shown)
    assert [lost, "-30", "0", "-30"] in rows(shown)
    assert "after fees: -11.2." in shown.stdout
    found = json.loads(run("portfolio", "--user", ann.user_id, "--json").stdout)
    assert {held["market"] for held in found.pop("settledPositions")} == {won, lost}
    assert found.pop("settledProfit") == "-11.2000"
    assert found == json.loads(msgspec.json.encode(ann.account()))


def test_the_portfolio_shows_cash_and_open_positions_while_the_database_is_behind(new_exchange):
    exchange = new_exchange()
    ann, bob, market = exchange.user(), exchange.user(), exchange.market()
    exchange.kill("persistence")
    ok(ann.order(market, "yes", 6, 5))
    ok(bob.order(market, "no", 4, 5))
    command = ("portfolio", "--url", exchange.url(), "--key", ann.key)

    shown = oddsmith(*command)
    assert shown.returncode == 0
    assert "970 available" in shown.stdout
    assert [market, "5", "0", "30", "0", "0"] in rows(shown)
    assert "Settled positions cannot be shown" in shown.stderr
    found = json.loads(oddsmith(*command, "--json").stdout)
    assert (found["settledPositions"], found["settledProfit"]) == (None, None)


@pytest.mark.parametrize(
    ("result", "shown"), [({"outcome": "no"}, "no"), ({"yes_value": 0}, "YES pays 0")]
)
def test_the_list_of_markets_shows_results(run, operator, market, result, shown):
    operator.close_market(market)
    operator.settle_market(market, **result)
    listed = run("markets", "list", "--search", market).stdout
    assert f"{market} settled {shown} " in " ".join(listed.split())


@pytest.mark.parametrize("status", ["open", "all"])
def test_orders_are_exported(run, new_trader, market, status):
    ann = new_trader()
    placed = ann.buy(market, "yes", "6.5", 2)
    exported = run("orders", "--user", ann.user_id, "--status", status, "--csv").stdout
    (order,) = csv.DictReader(io.StringIO(exported))
    assert (order["Order"], order["Price"], order["Quantity"]) == (placed.order_id, "6.5", "2")


def test_a_statement_is_filtered_only_by_a_market_that_exists(run, new_trader, market):
    ann = new_trader()
    ann.buy(market, "yes", 6, 2)
    new_trader().buy(market, "no", 4, 2)
    command = ("history", "statement", "--user", ann.user_id, "--json", "--market")

    assert [line["market"] for line in json.loads(run(*command, market).stdout)] == [market]
    assert "NOT_FOUND" in run(*command, "no-such-market", code=1).stderr
    assert "INVALID" in run(*command, "", code=1).stderr


def test_the_exit_code_says_what_became_of_a_command(exchange, run, proxy, market):
    user = exchange.user()
    buy = ("buy", market, "yes", 1, "--price", 5, "--retry-for", 0, "--json")
    through_proxy = (*buy, "--url", proxy.url, "--key", user.key)
    refused = run("sell", *through_proxy[1:], code=1)
    assert json.loads(refused.stderr)["error"]["code"] == "INSUFFICIENT_POSITION"
    assert "--user" in run(*buy, code=2).stderr
    proxy.faults = [is_unavailable, runs_and_times_out]
    run(*through_proxy, code=3)
    retry_id = json.loads(run(*through_proxy, code=4).stderr)["error"]["retryId"]
    assert json.loads(run(*through_proxy, "--client-order-id", retry_id).stdout)["duplicate"]
    run("users", "list", "--key", user.key, code=5)


def test_with_no_exchange_running_a_command_says_what_to_do():
    done = oddsmith("markets", "list")
    assert done.returncode == 3
    assert "oddsmith up" in done.stderr


def test_the_local_operator_key_never_goes_to_a_named_url(exchange, run, proxy):
    exported = {"ODDSMITH_OPERATOR_KEY": exchange.operator_key}
    run("users", "list", "--url", proxy.url, env=exported, code=5)
    run("users", "list", env={"ODDSMITH_URL": proxy.url}, code=5)
    assert [key for _, key, _ in proxy.seen] == [None, None]


def test_what_users_wrote_is_shown_as_text(exchange, run):
    market = exchange.market(title="[red]:smile:[/bold] \u202eevil")
    listed = run("markets", "list", "--search", market).stdout
    assert r"[red]:smile:[/bold] \u202eevil" in listed
    assert spell("a\x1b[2J\nb é") == r"a\x1b[2J\nb é"


def test_a_statement_and_trades_are_exported_whole(run, operator, new_trader, market):
    ann, formula = new_trader(), f"=SUM({unique('A')})"
    operator.deposit(ann.user_id, 1, formula)
    ann.buy(market, "yes", "6.5", 2)
    new_trader().buy(market, "no", "3.5", 2)

    def export(*args):
        return list(csv.DictReader(io.StringIO(run(*args, "--csv").stdout)))

    statement = export("history", "statement", "--user", ann.user_id)
    assert [line["Amount"] for line in statement] == ["-13.0000", "1.0000", "1000.0000"]
    assert statement[1]["Transfer"] == f"'{formula}"
    assert [fill["Price"] for fill in export("history", "--user", ann.user_id)] == ["6.5"]
    assert [trade["Quantity"] for trade in export("markets", "trades", market)] == ["2"]


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("+1", "'+1"),
        ("-market", "'-market"),
        ("@ann", "'@ann"),
        (" =1", "' =1"),
        ("a;=1", "a;'=1"),
        ("a-b", "a-b"),
        (Decimal("-1.50"), "-1.50"),
    ],
)
def test_exported_text_cannot_become_a_formula(value, cell):
    file = io.StringIO()
    write_csv(file, ["heading"], [[value]])
    assert file.getvalue() == f"heading\n{cell}\n"


def test_a_live_book_prints_each_change_until_it_is_interrupted(local_folder, new_trader, market):
    with subprocess.Popen(
        [*PROGRAM, "book", market, "--live", "--json"],
        env=environment(local_folder),
        stdout=subprocess.PIPE,
        # A test run in the background ignores Ctrl-C, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as live:
        try:
            assert json.loads(live.stdout.readline())["bids"] == []
            new_trader().buy(market, "yes", 4, 2)
            assert json.loads(live.stdout.readline())["bids"] == [["4.0", 2]]
        finally:
            live.send_signal(signal.SIGINT)
    assert live.returncode == 0
