"""`oddsmith users import`. Each step can be done again, so a second run finishes a first."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.sheets.cells import Conventions
from app.sheets.table import Ignored
from oddsmith.cli import output, sheet_files
from oddsmith.cli.connection import connected
from oddsmith.cli.invitations import expiry_option, warn_if_local
from oddsmith.cli.link_file import LinkFile
from oddsmith.cli.output import spell
from oddsmith.client import Client, messages
from oddsmith.client.errors import IdReused, OddsmithError

if TYPE_CHECKING:
    from app.sheets.person import Person

DEPOSITS_IN_A_BATCH = 500

_PEOPLE: output.Columns = {
    "User": "user_id",
    "Name": "name",
    "Email": "email",
    "Balance": "balance",
    "Exists": lambda person: person.user is not None,
}
_COUNTS = {
    "created": "Users created",
    "existing": "Existed already",
    "funded": "Balances given",
    "invited": "Links made",
}


@click.command("import")
@sheet_files.sheet_options
@click.option("--balance", metavar="AMOUNT", help="For each person whose row gives none.")
@click.option(
    "--links",
    "links_path",
    type=click.Path(dir_okay=False, path_type=Path),
    default="invitations.csv",
    show_default=True,
    help="The file for the invitations' links.",
)
@click.option("--no-links", is_flag=True, help="Invite nobody, as for single sign-on.")
@expiry_option
@click.option("--match-by-id", is_flag=True, help="Take a row to be about the user who has its id.")
@connected()
def import_people(
    client: Client,
    file: Path,
    dry_run: bool,
    links_path: Path,
    no_links: bool,
    expires_at: datetime | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Create and invite the people in a CSV file, if every row is right.

    The columns are email, id or both, and optionally name (or first name and last name) and
    balance. It is safe to run again: nobody is made or funded twice, and no working link is lost.
    """
    if expires_at and (not expires_at.tzinfo or expires_at <= datetime.now(UTC)):
        raise click.BadParameter("give a future time, with a zone", param_hint="--expires-at")
    people = _read_people(client, file, **reading)
    links = None if no_links else LinkFile(links_path, client.invitations())
    if dry_run:
        output.print_list(people, _PEOPLE, as_json, limit=0)
        new = sum(person.user is None for person in people)
        output.notice(f"Users that would be created: {new}. Nothing was changed.")
        return
    if links:
        links.start()
    try:
        counts = _create(client, people)
        counts["funded"] = _fund(client, [person for person in people if person.balance])
        if links:
            counts["invited"] = _invite(client, people, links, expires_at)
    except OddsmithError as error:
        error.message += "\nSome of the import may be done; run the same command for the rest."
        raise
    result: dict[str, object] = {name: counts[name] for name in _COUNTS}
    sentence = " ".join(f"{label}: {counts[name]}." for name, label in _COUNTS.items())
    if links:
        sentence += f" Working links in {links_path}: {len(links.urls)}; keep them private."
        warn_if_local(links.urls, "import again with another --links file")
    output.report(result | {"links": str(links.path) if links else None}, as_json, sentence)


def _read_people(
    client: Client,
    file: Path,
    encoding: str,
    decimal: Any,
    balance: str | None,
    match_by_id: bool,
    ignore_column: tuple[str, ...],
    ignore_unknown_columns: bool,
) -> "list[Person]":
    # These load the server's rules, which is slow.
    from app.sheets.people import Members, PeopleSheet
    from app.sheets.person import read_balance

    conventions = Conventions(decimal=decimal)
    try:
        usual = None if balance is None else read_balance(balance.strip(), conventions)
    except ValueError as error:
        raise click.BadParameter(f"{balance!r} {error}", param_hint="--balance") from None
    text, exchange = sheet_files.read(file, encoding, "user"), client.exchange()
    members = Members(client.users(), match_by_id)
    ignored = Ignored(ignore_column, ignore_unknown_columns)
    sheet = PeopleSheet(text, conventions, ignored, members, usual)
    if sheet.problems:
        raise sheet_files.refusal(file, sheet.problems, "user")
    sheet_files.note_unread(sheet.unread_columns)
    for line, first in sheet.repeats.items():
        output.notice(f"Line {line} repeats the person on line {first}, who is taken once.")
    if exchange.starting_balance and any(each.balance and not each.user for each in sheet.people):
        gift = spell(exchange.starting_balance)
        output.notice(f"ODDSMITH_STARTING_BALANCE adds {gift} to each new user's balance.")
    return sheet.people


def _create(client: Client, people: "Sequence[Person]") -> Counter[str]:
    for person in output.with_progress(people, "Users"):
        if person.user is None:
            client.create_user(person.user_id, name=person.name, email=person.email, with_key=False)
        elif person.lacking:
            client.change_user(person.user_id, **person.lacking)
    return Counter("existing" if person.user else "created" for person in people)


def _fund(client: Client, people: "Sequence[Person]") -> int:
    """Returns how many got their balance only now."""
    funded, given_another = 0, []
    for start in range(0, len(people), DEPOSITS_IN_A_BATCH):
        batch = people[start : start + DEPOSITS_IN_A_BATCH]
        results = client.batch(
            messages.deposit(each.user_id, each.balance or Decimal(), each.txn_id) for each in batch
        )
        for person, result in zip(batch, results, strict=True):
            if isinstance(result, IdReused):
                given_another.append(person.user_id)
            elif isinstance(result, OddsmithError):
                result.message = f"user {person.user_id}: {result.message}"
                raise result
            else:
                funded += not result.duplicate
    if given_another:
        output.notice(
            f"Users who keep the different balance that an earlier import gave them: "
            f"{len(given_another)}, such as {given_another[0]}. `oddsmith deposit` gives more."
        )
    return funded


def _invite(
    client: Client, people: "Sequence[Person]", links: LinkFile, expires_at: datetime | None
) -> int:
    waiting = [person for person in people if person.needs_link and not links.has(person.user_id)]
    for person in output.with_progress(waiting, "Links"):
        links.add(client.invite(person.user_id, expires_at=expires_at), person.email)
    links.finish()
    return len(waiting)
