import json
from datetime import UTC, datetime, time
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from app.sheets.cells import Conventions
from app.sheets.table import Ignored
from oddsmith.sheets.markets import MarketSheet
from tests.harness import ROOT, unique

EXAMPLE = ROOT / "examples" / "markets.csv"
BERLIN = ZoneInfo("Europe/Berlin")


def sheet_with(column, cell, **conventions):
    return MarketSheet(f"market;title;{column}\nm;Title;{cell}\n", Conventions(**conventions))


def test_a_file_is_created_whole_and_a_dry_run_creates_nothing(run, operator, tmp_path):
    prefix, file = unique("sheet") + "-", tmp_path / "markets.csv"
    lines = (f"{prefix}{number};Größe {number}?;0,5" for number in range(30))
    file.write_text("\r\n".join(["Market;Title;Tick", *lines]), "cp1252")

    assert "--encoding" in run("markets", "import", file, code=1).stderr
    command = ("markets", "import", file, "--encoding", "cp1252")
    assert "would be created: 30" in run(*command, "--dry-run").stdout
    assert list(operator.markets(search=prefix)) == []
    run(*command)
    created = list(operator.markets(search=prefix))
    assert (len(created), created[0].title, created[0].tick) == (30, "Größe 29?", Decimal("0.5"))
    assert len(json.loads(run(*command, "--skip-existing", "--json").stdout)["skipped"]) == 30


def test_every_bad_row_is_named_and_no_market_is_created(run, operator, market, tmp_path):
    good, file = unique("good"), tmp_path / "markets.csv"
    file.write_text(
        "market,title,tick,closes at\n"
        f"{good},Fine,,\n\n{good.upper()},Twin,,\n{market},Old,,\n{market.upper()},Older,,\n"
        "a,Grid,0.3,\nb,Past,,2020-01-01T00:00Z\nc d,,,\ne,One,two,,three\n"
    )
    lines = run("markets", "import", file, code=1).stderr.splitlines()[1:]
    causes = [
        (4, "line 2 too"),
        (5, "exists"),
        (6, "letter case"),
        (7, "tick 0.3 must divide"),
        (8, "must be in the future"),
        (9, "market 'c d' must be"),
        (9, "title is required"),
        (10, "'three' is under no heading"),
    ]
    for line, (number, cause) in zip(lines, causes, strict=True):
        assert line.startswith(f"line {number}: ")
        assert cause in line
    assert list(operator.markets(search=good)) == []


def test_the_example_file_is_right():
    sheet = MarketSheet(EXAMPLE.read_text("utf-8"), Conventions())
    assert (len(sheet.markets), len(sheet.events), sheet.problems) == (9, 2, {})


@pytest.mark.parametrize(
    "text",
    [
        'market,title,feeRate\nm,"Rain, or not?",0.02',
        "\ufeffsep=;\nMARKET ; Title ;Fee Rate;;\n;;\n m ;Rain, or not?;0,02;;\n\n",
        "Markets for May\t\t\n\nfee_rate\tQuestion\tMarket ID\n2 %\tRain, or not?\tm\n",
        "market|title|fee-rate\nm|Rain, or not?|2E-02\nmarket|title|fee-rate\n",
    ],
)
def test_a_table_is_found_however_it_was_saved(text):
    sheet = MarketSheet(text, Conventions())
    found = [(market.market, market.title, market.fee_rate) for market in sheet.markets]
    assert (found, sheet.problems) == ([("m", "Rain, or not?", Decimal("0.02"))], {})


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "no header"),
        ("market,title\n", 1, "no market"),
        ("May\nmarket;name;tick\nm;T;1\n", 2, "lacks the column title; "),
        ("slug,Question\nm,T\n", 1, "lacks the column market; "),
        ("slug,name,payout\nm,T,1\n", 1, "lacks the columns market and title; "),
        ('[\n  {"market": "m", "title": "T"}\n]', 1, "this is JSON"),
        ('\ufeff{"market": "m"}\n{"market": "n"}\n', 1, "this is JSON"),
        ("\nmarket,title,closes att\nm,T,\n", 2, "--ignore-column 'closes att'"),
        ("market,title,Deadline\nm,T,1 May 2099\n", 1, "--ignore-column 'Deadline'"),
        ("market,title,Deadline\nm,T,1 May 2099\nn,T,TBD\n", 1, "--ignore-column 'Deadline'"),
        ("market,title,Fee rate (%)\nm,T,0.2\n", 1, "put one after each value"),
        ("market,id,title\nm,m,T\n", 1, "more than one column"),
        ('market,title\nm,T\nn,"Open quote\no,T\n', 3, "close each quote"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(text, line, cause):
    assert cause in MarketSheet(text, Conventions()).problems[line][0]


@pytest.mark.parametrize(
    ("columns", "row"),
    [
        ("description", "Will sales pass 1,000 units?,"),
        ("description", "Will Ann,Bob or Cy win?,"),
        ("description,,", "Will Ann,Bob or Cy win?,,,"),
        ("payout,tick", "Will it?,,1,"),
        ("description", "Will sales pass 1,000 units?"),
        ("description", "Will sales pass $12,500"),
        ("description,resolution source", "Will sales pass 1,000,000?"),
        ("description,resolution source", "Will it?,Above 2,500 units"),
        ("description", "Will inflation pass 2,5%?"),
        ("payout", "Sales pass 1,050"),
        ("payout,tick", "Sales pass 1,500"),
        ("payout,description", "Will it?,1,000"),
        ("description", "Will it rain, or snow?"),
        ("description", "Rain,  or snow"),
        ("notes", "Will it rain, or snow?"),
        ("description", "Will Paris, Texas flood?"),
        ("payout", "Rain on May 1, 2099"),
    ],
)
def test_a_row_with_a_cut_cell_is_refused_with_its_line_and_the_fix(columns, row):
    sheet = MarketSheet(f"market,title,{columns}\nfine,Fine?\nsales,{row}\n", Conventions())
    assert list(sheet.problems) == [3]
    assert "put quotes around" in sheet.problems[3][0]


@pytest.mark.parametrize(
    ("whole", "title", "cut"),
    [
        ("market,title,payout\nm,Mars by 2030,100", "Mars by 2030", "m,Mars by 1,030"),
        ("market,title,payout\nm,Rain on May 1,100", "Rain on May 1", "m,Rain on May 1,100,"),
        ("market,title,description\nm,Rain?,,,", "Rain?", "m,Rain,Snow?,,"),
        ("market,title,description\nq1,100 sold?,net", "100 sold?", "q2,Over 1,100 sold?"),
        ('market,title,description\nm,"Top 1","100 vote"', "Top 1", "m,Top 1,100 vote"),
        ("market, title, description\nm, Rain?, any rain", "Rain?", "m, Over 1,000 mm?"),
        ("market,title,description\nm,Rain?, Any rain", "Rain?", "m,Rain, any rain"),
        ("market;title;description\nm;Top 1;100 vote", "Top 1", "m;Rain; or snow?"),
    ],
)
def test_a_whole_row_is_told_from_a_cut_one_that_looks_like_it(whole, title, cut):
    sheet = MarketSheet(f"{whole}\nother-{cut}\n", Conventions())
    assert ([market.title for market in sheet.markets], list(sheet.problems)) == ([title], [3])


def test_unknown_columns_are_listed_at_once_and_one_option_passes_over_them(run, tmp_path):
    file = tmp_path / "export.csv"
    file.write_text(f"id,question,volume,liquidity,endDate\n{unique('m')},Rain?,1,2,2099-01-01\n")
    command = ("markets", "import", file, "--dry-run")

    refused = run(*command, code=1).stderr
    assert "'volume', 'liquidity' and 'endDate' are not known" in refused
    assert "--ignore-unknown-columns" in refused
    assert "'volume'" not in run(*command, "--ignore-column", "volume", code=1).stderr
    passed = run(*command, "--ignore-unknown-columns")
    assert "would be created: 1" in passed.stdout
    assert "'endDate' is not read" in passed.stderr


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (b"market,title\r\nm,Rain?\r\nn,Z\xfcrich?\r\n", "utf-8"),
        (b"\xef\xbb\xbfmarket,title\rm,Rain?\r\xfc", "utf-8-sig"),
        ("market,title\nm,\u010a?\nn,".encode("utf-16") + b"\xfc", "utf-16"),
    ],
)
def test_a_byte_that_cannot_be_decoded_is_named_with_its_line(run, tmp_path, content, encoding):
    (file := tmp_path / "markets.csv").write_bytes(content)
    refused = run("markets", "import", file, "--encoding", encoding, code=1)
    assert f"line 3: the byte 0xFC is not {encoding} text" in refused.stderr


def test_columns_of_notes_and_those_named_are_passed_over():
    text = 'Row,market,Notes,title\n1,m,ask Bob,"Two\nlines"\n'
    sheet = MarketSheet(text, Conventions(), Ignored(["row"]))
    assert [market.title for market in sheet.markets] == ["Two lines"]
    assert sheet.unread_columns == ["Row", "Notes"]


@pytest.mark.parametrize(
    ("cell", "conventions", "payout"),
    [
        ("2,5", {}, "2.5"),
        ("$1,000.50", {}, "1000.5"),
        ("1.000,50 €", {}, "1000.5"),
        ("1\u00a0000", {}, "1000"),
        ("1,000,000", {}, "1000000"),
        ("1,000", {"decimal": "point"}, "1000"),
        ("1,000", {"decimal": "comma"}, "1"),
    ],
)
def test_numbers_are_read_as_spreadsheets_spell_them(cell, conventions, payout):
    sheet = sheet_with("payout;tick", f"{cell};{Decimal(payout) * 10:.0f}E-2", **conventions)
    assert [market.payout for market in sheet.markets] == [Decimal(payout)], sheet.problems


@pytest.mark.parametrize(
    ("cell", "conventions"),
    [
        ("2099-02-01T18:00:00+01:00", {}),
        ("2099/2/1 17:00 UTC", {}),
        ("Sunday, February 1st, 2099 at 12 PM GMT-5", {}),
        ("1-Feb-2099 18:00", {"zone": BERLIN}),
        ("01.02.2099 18:00", {"zone": BERLIN, "date_order": "dmy"}),
        ("2/1/99 5:00:00 pm", {"zone": UTC, "date_order": "mdy"}),
        ("2099-02-01", {"zone": BERLIN, "time_of_day": time(18), "date_order": "dmy"}),
    ],
)
def test_times_are_read_as_spreadsheets_spell_them(cell, conventions):
    sheet = sheet_with("closes at", cell, **conventions)
    closing = [market.closes_at for market in sheet.markets]
    assert closing == [datetime(2099, 2, 1, 17, tzinfo=UTC)], sheet.problems


@pytest.mark.parametrize(
    ("column", "cell", "conventions", "fix"),
    [
        ("payout", "1,000", {}, "1000 (--decimal point) or 1 (--decimal comma)"),
        ("payout", "1.000", {}, "--decimal"),
        ("payout", "2.5", {"decimal": "comma"}, "not a number with a decimal comma"),
        ("feeRate", "2", {}, "from 0 to 0.25"),
        ("closesAt", "01/02/2099 18:00Z", {}, "01 February 2099 (--date-order dmy) or"),
        ("closesAt", "31/01/2099 18:00Z", {"date_order": "mdy"}, "not a date in the order mdy"),
        ("closesAt", "31/01/99 18:00Z", {}, "two-digit year"),
        ("closesAt", "2099-02-01 18:00", {}, "--timezone"),
        ("closesAt", "2099-02-01", {"zone": UTC}, "--time-of-day"),
        ("closesAt", "2099-02-01 18:00 CST", {"zone": UTC}, "offset like"),
        ("closesAt", "2099-10-25 02:30", {"zone": BERLIN}, "clock change"),
        ("closesAt", "72717.75", {}, "format the column as dates"),
        ("closesAt", "2099-02-30 18:00Z", {}, "not a date"),
    ],
)
def test_a_doubtful_cell_is_refused_with_its_line_value_and_fix(column, cell, conventions, fix):
    (problem,) = sheet_with(column, cell, **conventions).problems[2]
    assert problem.startswith(f"{column} {cell!r} ")
    assert fix in problem
