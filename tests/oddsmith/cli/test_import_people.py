from decimal import Decimal

import pytest
from msgspec.structs import replace

from app.sheets.cells import Conventions
from app.sheets.people import Members, PeopleSheet
from oddsmith import Client
from oddsmith.client.errors import Unavailable
from oddsmith.client.invitations import split_link
from oddsmith.client.models import User
from tests.harness import ROOT, unique
from tests.oddsmith.commands import csv_rows, in_process, printed

ANN = "ann.o'neil@example.com"


def people_in(text, members=None):
    sheet = PeopleSheet(text, Conventions(), members=members)
    assert not sheet.problems
    return [(person.user_id, person.name, person.email) for person in sheet.people]


def user(user_id, email=None, joined=False):
    return User(user_id, "trader", False, None, email=email, joined=joined)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (f"Email;;\n{ANN.upper()};;", ""),
        ("E-mail address\nmailto:ann.o%27neil@example.com?subject=Hi", ""),
        (f"id\n\u200b{ANN};", ""),
        (f"email\n{ANN} <mailto:{ANN}>", ""),
        ("Name,Email\nAnn O\u2019Neil, ann.o\u2019neil@example.com", "Ann O\u2019Neil"),
        (f"email\n'Ann O'Neil' <{ANN}>;", "Ann O'Neil"),
        (f'email\n"""Neil, Ann"" <{ANN}>"', "Neil, Ann"),
        (f"Surname;First name;Email\nvan Neil;Zoe\u0308;{ANN}", "Zoë van Neil"),
        (f"Name,First name,Email\nNeil,Ann,{ANN}", "Ann Neil"),
        (f"Name,First name,Email\nAnn Neil,Ann,{ANN}", "Ann Neil"),
        (f"name,email\n,{ANN}\n安,{ANN.title()}", "安"),
    ],
)
def test_a_person_is_read_as_people_save_them(text, name):
    assert people_in(text) == [(ANN, name, ANN)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("email\nann@example", "is not an address"),
        ("email\nzoë@example.com", "has an accent"),
        ('email\n"a@example.com; b@example.com"', "several addresses"),
        (f"email\n{'a' * 60}@example.com", "give one in a column id"),
        ("id\n1.23457E+11", "cut short"),
        ("name,email\nAnn,", "neither an email address nor an id"),
        ("id,Courriel\nann,a@example.com", "'Courriel' is not known"),
        ("id,balance\nann,-5", "balance '-5' must be"),
        ('id,balance\nann,"1,000"', "--decimal"),
        ("id,balance,name\nann,1,000", "is a number"),
        ("id,name\nann,Ann\nANN,Anna", "line 2 has the same id or address, but the name"),
        ("id,email\nann,a@example.com\nbob,A@example.com", "but the id"),
        ("id,email\nnew,kim@example.com", "belongs to user Kim"),
        ("id,email\nkim,other@example.com", "exists with the address kim@example.com"),
        ("email\nlee@example.com", "--match-by-id"),
        ("id\nMal", "--match-by-id"),
        ("email\n", "no person"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(text, cause):
    known = user("Kim", "kim@example.com"), user("lee@example.com", joined=True)
    members = Members([*known, replace(user("mal"), chose_id=True)])
    ((problem,),) = PeopleSheet(text, Conventions(), members=members).problems.values()
    assert cause in problem


def test_a_person_is_found_among_the_users_by_id_or_by_address():
    members = Members([user("Kim", "k@example.com"), user("Lee", joined=True)], match_by_id=True)
    found = people_in("id,email\n,K@example.com\nlee,l@example.com", members)
    assert found == [("Kim", "", "k@example.com"), ("Lee", "", "l@example.com")]


def test_the_example_is_right():
    assert len(people_in((ROOT / "examples" / "people.csv").read_text("utf-8"))) == 5


@pytest.fixture
def sheet(tmp_path):
    """The ids of three new people, the command that imports them, and its file of links."""
    ids = [f"{unique('person')}@example.com" for _ in range(3)]
    file, links = tmp_path / "people.csv", tmp_path / "links.csv"
    file.write_text(f"name,email,balance\n=Zoë,{ids[0]},\nB,{ids[1]},7.5\nC,{ids[2]},0", "utf-8")
    return ids, ("users", "import", file, "--balance", 100, "--links", links), links


def cash(operator, ids):
    return [operator.as_user(each).account().available for each in ids]


def test_a_second_import_gives_nothing_twice_and_keeps_the_links_that_work(call, operator, sheet):
    ids, command, links = sheet
    assert "would be created: 3" in call(*command, "--dry-run").stderr
    assert not links.exists()
    assert "ODDSMITH_PUBLIC_URL" in call(*command).stderr
    assert (links.stat().st_mode & 0o777, links.read_bytes()[:3]) == (0o600, b"\xef\xbb\xbf")
    joins, is_revoked, waits = csv_rows(links.read_text("utf-8"))
    assert (joins["Name"], operator.user(ids[0]).email) == ("'=Zoë", ids[0])
    assert list(operator.as_user(ids[0]).list_keys()) == []

    operator.create_user(ids[0], "a password", invitation=split_link(joins["Link"])[1])
    operator.revoke_invitation(is_revoked["Invitation"])
    again = call(*command, "--balance", 200, "--json")
    assert [printed(again)[n] for n in ("created", "existing", "funded", "invited")] == [0, 3, 0, 1]
    assert "keep the different balance" in again.stderr
    kept, renewed = csv_rows(links.read_text("utf-8"))
    assert (kept, renewed["User"]) == (waits, ids[1])
    assert cash(operator, ids) == [100, Decimal("7.5"), 0]


@pytest.mark.parametrize("step", ["create_user", "invite"])
def test_an_import_that_was_cut_off_is_finished_by_the_next(
    call, operator, sheet, monkeypatch, step
):
    (ids, command, links), real = sheet, getattr(Client, step)

    def lose_the_second_reply(client, user_id, **fields):
        reply = real(client, user_id, **fields)
        if user_id == ids[1]:
            raise Unavailable("cut off")
        return reply

    with monkeypatch.context() as patch:
        patch.setattr(Client, step, lose_the_second_reply)
        assert "run the same command" in call(*command, code=3).stderr
    call(*command)
    tokens = [split_link(row["Link"])[1] for row in csv_rows(links.read_text("utf-8"))]
    assert [operator.look_up_invitation(token).user_id for token in tokens] == ids
    assert cash(operator, ids) == [100, Decimal("7.5"), 0]


def test_nothing_changes_if_a_row_is_bad_or_the_links_have_no_safe_place(call, operator, sheet):
    ids, command, links = sheet
    foreign = "User,Name,Email,Link,Expires,Invitation\na,,,https://example.com/#/join/x,,1\n"
    for content in ("My notes\n", foreign):
        links.write_text(content)
        assert "name another with --links" in call(*command, code=1).stderr
        assert links.read_text() == content
    assert "cannot be used" in call(*command, "--links", links.parent / "no/such", code=1).stderr
    with command[2].open("a") as file:
        file.write("\nD,nobody,\nE,e@example.com,lots")
    lines = call(*command, "--no-links", code=1).stderr.splitlines()[1:]
    assert [line[:6] for line in lines] == ["line 5", "line 6"]
    assert list(operator.users(ids[0])) == []


def test_it_says_when_the_exchange_adds_a_balance_of_its_own(new_exchange, connect, sheet):
    ids, command, links = sheet
    exchange = new_exchange(STARTING_BALANCE=5, PUBLIC_URL="https://cup.example.com")
    call = in_process({"ODDSMITH_URL": exchange.url(), "ODDSMITH_KEY": exchange.operator_key})
    assert call(*command).stderr == "ODDSMITH_STARTING_BALANCE adds 5 to each new user's balance.\n"
    assert cash(connect(exchange.url(), exchange.operator_key), ids[:1]) == [105]
    assert "https://cup.example.com/#/join/" in links.read_text("utf-8")
