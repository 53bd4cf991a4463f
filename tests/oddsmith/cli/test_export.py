"""A market's past from the command line: lists, past books and `markets export`."""

import sys
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import groupby
from operator import itemgetter

from pyarrow import parquet

from oddsmith.client import Client
from oddsmith.client.errors import Unavailable
from oddsmith.sheets import history
from persistence.sql import tables
from tests.oddsmith.commands import csv_rows, next_millisecond, printed, rows


def exported(folder):
    return {file.stem: csv_rows(file.read_text()) for file in folder.iterdir()}


def books(changes):
    """Each seq and its book, rebuilt as the docs say."""
    book = {}
    for seq, group in groupby(changes, itemgetter("seq")):
        levels = list(group)
        if levels[0]["snapshot"] == "True":
            book = {}
        book |= {(r["side"], Decimal(r["price"])): int(r["quantity"]) for r in levels if r["side"]}
        yield int(seq), {level: size for level, size in book.items() if size}


def as_levels(depth):
    sides = {"bid": depth.bids, "ask": depth.asks}
    return {(side, price): size for side, levels in sides.items() for price, size in levels}


def test_every_book_is_rebuilt_from_the_export(call, new_trader, market, tmp_path):
    ann, bob = new_trader(), new_trader()
    seen = [ann.depth(market)]
    for step in (
        lambda: ann.buy(market, "yes", 4, 5),
        lambda: ann.buy(market, "no", "3.5", 2),
        lambda: bob.buy(market, "no", 6, 3),
        lambda: ann.cancel_all(market),
    ):
        before_last = next_millisecond()
        step()
        seen.append(ann.depth(market))
    expected = [(depth.seq, as_levels(depth)) for depth in seen]

    call("markets", "export", market, "--out", tmp_path / "all")
    changes = exported(tmp_path / "all")["book"]
    assert (changes[0]["snapshot"], changes[0]["side"]) == ("True", "")
    assert list(books(changes)) == expected
    call("markets", "export", market, "--out", tmp_path / "late", "--from", before_last)
    assert list(books(exported(tmp_path / "late")["book"])) == expected[-2:]

    assert ["5", "4", "6.5", "2"] in rows(call("book", market, "--seq", seen[2].seq))
    last = changes[-1]["time"]
    assert printed(call("book", market, "--at", last, "--json"))["seq"] == seen[-1].seq
    assert "NOT_FOUND" in call("book", market, "--at", "2001-01-01", code=1).stderr
    call("book", market, "--live", "--seq", 0, code=2)


def test_an_events_files_keep_to_the_period_and_agree(call, new_trader, event, tmp_path):
    ann, (red, blue, green) = new_trader(), (each.market for each in event.markets)
    ann.buy(red, "yes", 9, 1)
    start = next_millisecond()
    for market, quantity in ((red, 20), (blue, 30), (red, 10)):
        ann.buy(market, "yes", 9, quantity)
    period = ("--from", start, "--to", next_millisecond())
    ann.buy(red, "yes", 9, 2)

    for form in ("csv", "parquet"):
        options = ("--event", event.event, *period, "--format", form, "--out", tmp_path / form)
        call("markets", "export", red, *options)
    tables = exported(tmp_path / "csv")
    assert sum(int(row["quantity"]) for row in tables["trades"]) == 60
    assert sum(int(row["volume"]) for row in tables["candles"]) == 60
    assert {row["market"] for row in tables["chances"]} == {red, blue, green}
    for name, found in tables.items():
        times = [row.get("time") or row["start"] for row in found]
        assert times == sorted(times)
        assert parquet.read_table(tmp_path / "parquet" / f"{name}.parquet").num_rows == len(found)
    for name, column in (("trades", "price"), ("chances", "chance")):
        typed = parquet.read_table(tmp_path / "parquet" / f"{name}.parquet")[column].to_pylist()
        assert typed == [Decimal(row[column]) for row in tables[name]]
        assert {type(value) for value in typed} == {Decimal}

    listed = printed(call("markets", "trades", red, *period, "--json"))
    assert sum(trade["quantity"] for trade in listed) == 30
    fills = printed(call("history", "--user", ann.user_id, *period, "--json"))
    assert sum(fill["qty"] for fill in fills) == 60
    orders = call("orders", "--user", ann.user_id, "--status", "all", *period, "--json")
    assert [order["quantity"] for order in printed(orders)] == [10, 30, 20]
    assert "%" in call("markets", "chances", green, *period).stdout
    candles = csv_rows(call("markets", "candles", red, "--interval", "1d", "--csv").stdout)
    assert sum(int(candle["Volume"]) for candle in candles) == 33


def test_a_candle_made_again_from_trades_is_the_exchanges_own(operator, new_trader, event):
    ann, market = new_trader(), event.markets[0].market
    for side in ("yes", "no", "no", "yes"):
        ann.buy(market, side, 9, 15)

    def candles(end):
        scope = history.Scope(None, end, "1d")
        return list(history.read(operator, "candles", [market], scope))

    next_millisecond()
    now = datetime.now(UTC)
    assert candles(now) == candles(now + timedelta(days=2)) != []


def test_a_failed_export_leaves_no_file_and_replaces_none(call, market, tmp_path, monkeypatch):
    def fail(*_, **__):
        raise Unavailable("gone")

    folder = tmp_path / "out"
    command = ("markets", "export", market, "--out", folder)
    call(*command, "--only", "trades")
    (mine := folder / "trades.csv").write_text("mine")
    assert "--overwrite" in call(*command, code=1).stderr
    with monkeypatch.context() as patch:
        patch.setattr(Client, "depth_changes", fail)
        call(*command, "--overwrite", code=3)
    assert (list(folder.iterdir()), mine.read_text()) == ([mine], "mine")
    assert len(printed(call(*command, "--overwrite", "--json"))["files"]) == 4
    assert exported(folder)["trades"] == []


def test_an_export_that_cannot_start_says_why(call, market, tmp_path, monkeypatch):
    command = ("markets", "export", "--out", tmp_path / "out")
    assert "--event" in call(*command, code=2).stderr
    assert "NOT_FOUND" in call(*command, market, "no-such-market", code=1).stderr
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "oddsmith.sheets.parquet", raising=False)
    assert '".[parquet]"' in call(*command, market, "--format", "parquet", code=1).stderr
    assert not (tmp_path / "out").exists()


def test_a_period_before_a_market_began_is_exported_empty(call, market, tmp_path):
    call("markets", "export", market, "--to", "2001-01-01", "--out", tmp_path / "out")
    assert exported(tmp_path / "out") == {name: [] for name in history.TABLES}


def test_an_export_says_when_the_books_of_its_period_are_gone(exchange, call, market, tmp_path):
    next_millisecond()
    assert "Warning" not in call("markets", "export", market, "--out", tmp_path / "whole").stderr
    with exchange.store.database.writing() as connection:
        connection.execute(tables.past_books.delete().filter_by(market=market))
    warning = call("markets", "export", market, "--out", tmp_path / "gone").stderr
    assert f"{market} has no book on record in this period" in warning
