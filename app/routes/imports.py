"""Importing people from a CSV file, by the same reader and plan as `oddsmith users import`."""

import base64
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Any

import msgspec

from app.http.routing import Call, Routes
from app.limits import MAX_BATCH
from app.routes.invitations import join_link
from app.routes.users import User, show_user
from app.sheets.cells import Conventions
from app.sheets.people import Members, PeopleSheet
from app.sheets.person import Person
from app.sheets.table import BadLine, Ignored, decode
from engine import money
from engine.errors import Refusal, invalid
from engine.public.replies import Payload, Transferred, moment
from persistence.accounts import invitations, users
from persistence.reads.paging import Window
from tasks.messages import admission
from tasks.messages.catalog import MESSAGES
from tasks.messages.fields import Choice, Flag, Moment, Money, Pattern
from tasks.messages.parsing import Schema

MAX_FILE_BYTES = 500_000
MAX_PEOPLE = 1000
# With these, no file takes long to read. Spreadsheets save many rows and columns that are empty.
MAX_LINES, MAX_LINE_LENGTH = 5000, 2000
PEOPLE_IN_AN_EDIT = 100  # Other changes to users wait while one is made.
_EVERYONE = Window(limit=2**31)

routes = Routes("Imports")


class PlannedPerson(Payload):
    line: int
    user_id: str
    name: str
    email: str | None
    balance: str | None
    exists: bool


class BadRow(Payload):
    line: int
    causes: list[str]


class Repeat(Payload):
    line: int
    first: int


class Link(Payload):
    user_id: str
    name: str
    email: str | None
    url: str
    expires_at: datetime
    invitation_id: str


class Imported(Payload):
    created: int
    existing: int
    funded: int
    kept_balance: list[str]  # Those to whom an earlier import gave a different one.
    links: list[Link]


class PeopleImport(Payload):
    problems: list[BadRow]
    people: list[PlannedPerson]
    repeats: list[Repeat]
    unread_columns: list[str]
    done: Imported | None = None


class ImportPeople(Schema):
    file = Pattern(
        r"[A-Za-z0-9+/]*={0,2}",
        "the file's bytes in base64",
        required=True,
        about=f"In base64. At most {MAX_FILE_BYTES} bytes and {MAX_PEOPLE} people.",
    )
    encoding = Choice(("utf-8", "utf-16", "cp1252", "mac-roman"), about="utf-8 unless given.")
    decimal = Choice(("point", "comma"), about="How to read 1,000.")
    balance = Money(money.MAX_CASH, low=0, about="For each person whose row gives none.")
    ignore_unknown_columns = Flag()
    match_by_id = Flag(about="Take a row to be about the user who has its id.")
    no_links = Flag(about="Invite nobody, as for single sign-on.")
    expires_ms = Moment(data_key="expiresAt", about="For the links; in 14 days unless given.")
    dry_run = Flag(about="Check the rows, list what is wrong in `problems`, and change nothing.")


@routes.add("POST /v1/imports/people", "operator", PeopleImport, ImportPeople)
async def import_people(
    call: Call,
    dry_run: bool = False,
    no_links: bool = False,
    expires_ms: int | None = None,
    **reading: Any,
) -> PeopleImport:
    """Create, fund and invite the people in a CSV file, if every row is right.

    It is safe to send again: nobody is made or funded twice, and earlier links go on working.
    """
    admission.require_writer(call.caller)
    if expires_ms is not None and expires_ms <= call.desk.store.clock.now_ms():
        raise invalid("expiresAt", "must be in the future")
    members = await call.read(lambda sql: list(map(show_user, users.search(sql, _EVERYONE, ""))))
    plan, people = await call.desk.pools.reads.run(partial(_plan, members, **reading))
    if dry_run:
        return plan
    if plan.problems:
        by_line = {f"line {row.line}": row.causes for row in plan.problems}
        line, causes = next(iter(by_line.items()))
        raise Refusal("INVALID", f"no user was created; {line}: {causes[0]}", by_line)
    try:
        plan.done = await _carry_out(call, people, no_links, expires_ms)
    except Refusal as refusal:
        cause = refusal.message.removesuffix("; nothing was done")
        code = "OUTCOME_UNKNOWN" if refusal.code == "UNAVAILABLE" else refusal.code
        advice = "some of the import may be done, so send it again for the rest"
        raise Refusal(code, f"{cause}; {advice}") from None
    return plan


def _plan(
    members: list[User],
    file: str,
    encoding: str = "utf-8",
    decimal: Any = None,
    balance: int | None = None,
    ignore_unknown_columns: bool = False,
    match_by_id: bool = False,
) -> tuple[PeopleImport, list[Person]]:
    try:
        text = _text_of(file, encoding)
    except BadLine as bad:
        return PeopleImport([BadRow(bad.line, [bad.problem])], [], [], []), []
    sheet = PeopleSheet(
        text,
        Conventions(decimal=decimal),
        Ignored(all_unknown=ignore_unknown_columns),
        Members(members, match_by_id),
        None if balance is None else Decimal(money.cash_text(balance)),
    )
    if len(sheet.people) > MAX_PEOPLE:
        raise _too_large(f"{MAX_PEOPLE} people")
    plan = PeopleImport(
        [BadRow(*problem) for problem in sheet.problems.items()],
        [_show(*placed) for placed in sheet.by_line.items()],
        [Repeat(*repeat) for repeat in sheet.repeats.items()],
        sheet.unread_columns,
    )
    return plan, sheet.people


def _text_of(file: str, encoding: str) -> str:
    try:
        content = base64.b64decode(file)
    except ValueError:
        raise invalid("file", "must be the file's bytes in base64") from None
    if len(content) > MAX_FILE_BYTES:
        raise _too_large(f"{MAX_FILE_BYTES} bytes")
    text = decode(content, encoding)
    lines = text.splitlines()
    if len(lines) > MAX_LINES or any(len(line) > MAX_LINE_LENGTH for line in lines):
        raise _too_large(f"{MAX_LINES} lines, of {MAX_LINE_LENGTH} characters each")
    return text


def _too_large(limit: str) -> Refusal:
    advice = "split it, or use `oddsmith users import`"
    return Refusal("TOO_LARGE", f"a file may have at most {limit}; {advice}")


def _show(line: int, person: Person) -> PlannedPerson:
    balance = None if person.balance is None else f"{person.balance:f}"
    exists = person.user is not None
    return PlannedPerson(line, person.user_id, person.name, person.email, balance, exists)


async def _carry_out(
    call: Call, people: list[Person], no_links: bool, expires_ms: int | None
) -> Imported:
    """Links come last, so that none is made by an import that fails before it can show them."""
    for group in _in_groups(people, PEOPLE_IN_AN_EDIT):
        await call.edit(call.operator, partial(_create, group))
    new = sum(person.user is None for person in people)
    done = Imported(new, len(people) - new, 0, [], [])
    for group in _in_groups([person for person in people if person.balance], MAX_BATCH):
        await _fund(call, group, done)
    waiting = [person for person in people if person.needs_link and not no_links]
    for group in _in_groups(waiting, PEOPLE_IN_AN_EDIT):
        invite = partial(_invite, group, call.public_url, expires_ms)
        done.links += await call.edit(call.operator, invite)
    return done


def _in_groups(people: list[Person], size: int) -> list[list[Person]]:
    return [people[start : start + size] for start in range(0, len(people), size)]


def _create(people: Sequence[Person], edit: users.Edit) -> None:
    for person in people:
        if person.user is None:
            joining = invitations.Joining(person.user_id, None, "trader", person.name, person.email)
            invitations.join(edit, joining, chose_id=False)
        elif person.lacking:
            edit.change_user(person.user_id, **person.lacking)


async def _fund(call: Call, people: Sequence[Person], done: Imported) -> None:
    deposits = [
        await call.desk.admit(
            call.caller,
            call.address,
            MESSAGES["ON_RAMP"],
            {"userId": person.user_id, "amount": person.balance, "txnId": person.txn_id},
        )
        for person in people
    ]
    # Not `call.send`, whose deadline runs from the request's arrival.
    for person, reply in zip(people, await call.desk.sender.deliver(deposits), strict=True):
        try:
            done.funded += not msgspec.json.decode(reply.result(), type=Transferred).duplicate
        except Refusal as refusal:
            if refusal.code != "ID_REUSED":
                raise Refusal(refusal.code, f"user {person.user_id}: {refusal.message}") from None
            done.kept_balance.append(person.user_id)


def _invite(
    people: Sequence[Person], public_url: str, expires_ms: int | None, edit: users.Edit
) -> list[Link]:
    links = []
    for person in people:
        token, row = invitations.create(edit, person.user_id, "", 1, expires_ms)
        url = join_link(public_url, token)
        links.append(Link(row.user_id, row.name, person.email, url, moment(row.expires_ms), row.id))
    return links
