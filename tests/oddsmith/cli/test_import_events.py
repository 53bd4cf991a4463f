"""Subsidies, chances, tags and events in an imported sheet."""

from decimal import Decimal

import pytest

from app.sheets.cells import Conventions
from oddsmith.sheets.markets import MarketSheet
from tasks.messages import names
from tests.harness import unique


def test_rows_that_share_an_event_make_one_and_only_once(call, operator, tmp_path):
    name, file = unique("cup"), tmp_path / "markets.csv"
    text = (
        "Market;Title;Event;Subsidy;Chance;Tags\n"
        f';Red;Who wins {name}?;1.000,00;33,333%;"Sport; {name}"\n'
        f"{name}-rain;Rain?;;200;0,35;{name}\n"
        f"{name}-b;Blue;who wins  {name}?;1000;0,333;\n"
        f";Green;Who wins {name}?;;33.4 %;{name}, sport\n"
    )
    file.write_text(text)
    assert "Subsidies in all: 1200." in call("markets", "import", file).stdout
    assert "exists; rename it, or pass --skip" in call("markets", "import", file, code=1).stderr
    assert "they exist: 4." in call("markets", "import", file, "--skip-existing").stdout

    (event,) = operator.events(tag=name)
    assert (event.event, event.title) == (f"who-wins-{name}", f"Who wins {name}?")
    assert (event.subsidy, event.tags) == (1000, ["Sport", name])
    assert [each.market for each in event.markets[:2]] == [f"{event.event}-red", f"{name}-b"]
    assert operator.market(f"{name}-rain").chance == Decimal("0.35")

    file.write_text(f"{text};Gold;Who wins {name}?;;;\n")
    refused = call("markets", "import", file, "--skip-existing", code=1).stderr
    assert f"line 6: event '{event.event}' exists without the outcome" in refused


@pytest.mark.parametrize(
    "text",
    [
        "event,outcome,below,chance\nHow warm,Low,-2.5,40%\nHow warm,High,,60%",
        "event,event title,title,below,chance\nhow-warm,,Low,-2.5,.4\nhow-warm,How warm,High,,.6",
        "event;question;outcome;upper bound;Chance (%)\n"
        "how-warm;How warm;Low;\u22122,5;40\nhow-warm;How warm;High;;60%",
    ],
)
def test_an_event_is_read_however_its_columns_are_laid_out(text):
    sheet = MarketSheet(text, Conventions())
    assert [(event.event, event.title) for event in sheet.events] == [("how-warm", "How warm")]
    assert [(each.market, each.below, each.chance) for each in sheet.markets] == [
        ("how-warm-low", Decimal("-2.5"), Decimal("0.4")),
        ("how-warm-high", None, Decimal("0.6")),
    ]


@pytest.mark.parametrize(
    ("column", "rows", "line", "cause"),
    [
        ("chance", "a,A,e,50% b,B,e,22%", 2, "(lines 2, 3) have chances that add up to 0.72"),
        ("chance", "a,A,e,50% b,B,e,", 3, "need a chance each"),
        ("chance", "a,A,e,65% b,B,e,35", 3, "chance '35' is ambiguous"),
        ("chance", "a,A,e,0% b,B,e,99.9%", 2, "chance '0%' must be a probability"),
        ("chance", "a,A,,likely", 2, "write it like 35% or 0.35"),
        ("chance", ",Red,e, ,B,e, ,RED,e,", 4, "'RED' is repeated; it is on line 2"),
        ("below", "a,A,e,20 b,B,e,10 c,C,e,", 3, "rising order"),
        ("below", "a,A,e,10 b,B,e,20", 3, "must end in a range with no"),
        ("below", "a,A,,10", 2, "needs an event"),
        ("subsidy", "a,A,e,500 b,B,e, c,C,e,600", 4, "'600' differs from '500' on line 2"),
        ("subsidy", "a,A,e, b,B,e,5", 3, "subsidy '5' must be at least 10 payouts"),
        ("max exposure", "a,A,e,$50 b,B,e,50.0 c,C,e,60", 4, "'60' differs from '$50' on line 2"),
        ("max exposure", "a,A,,1.000", 2, "could be 1 (--decimal point) or 1000"),
        ("max exposure", "a,A,,-5", 2, "maxExposure '-5'"),
        ("tags", "a,A,e,x b,B,e,y", 3, "tags 'y' differs"),
        ("tags", "a,A,Who?, b,B,Who!,", 3, "spell it the same"),
        ("tags", "a,A,e, b,B,,", 2, "on this row only"),
        ("tags", "a,A,e, b,B,e, B,C,,", 4, "line 3 too"),
    ],
)
def test_a_fault_in_an_event_is_named_once_with_its_line(column, rows, line, cause):
    text = "\n".join([f"market,title,event,{column}", *rows.split()])
    problems = MarketSheet(text, Conventions()).problems
    assert list(problems) == [line], problems
    (problem,) = problems[line]
    assert cause in problem


def test_titles_that_are_much_alike_get_ids_of_their_own():
    long = "a very long title " * 5
    titles = ["<10", ">10", "10+", "10", "-10", "Yes!", "Yes?", "???", f"{long}1", f"{long}2"]
    ids = names.outcome_ids(names.event_id(long), titles)
    assert len(set(ids)) == len(titles)
    assert all(names.event_id(each) == each and len(each) <= 64 for each in ids)
