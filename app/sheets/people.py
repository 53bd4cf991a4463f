"""A sheet of people, of which every row is checked against the others and the exchange's users."""

from collections.abc import Iterable
from decimal import Decimal

from app.sheets.cells import Conventions
from app.sheets.person import LAYOUT, BadRow, Member, Person, check_id, read_person
from app.sheets.table import BadLine, Ignored, Row, read_table

_DETAILS = {"user_id": "id", "email": "address", "name": "name", "balance": "balance"}


class Members:
    """The users that an exchange has, among whom a person may be."""

    def __init__(self, users: Iterable[Member] = (), match_by_id: bool = False) -> None:
        self._by_id = {user.user_id.lower(): user for user in users}
        self._by_email = {user.email: user for user in self._by_id.values() if user.email}
        self._match_by_id = match_by_id

    def find(self, person: Person) -> Member | None:
        user, email = self._by_id.get(person.user_id.lower()), person.email
        if owner := self._by_email.get(email or ""):
            if owner is user or (user is None and person.user_id == email):
                return owner
            raise BadRow(f"the address {email} belongs to user {owner.user_id}; use that id")
        if user and user.email and email:
            raise BadRow(
                f"user {user.user_id} exists with the address {user.email}; give this person "
                "another id, or change the address with `oddsmith users edit`"
            )
        # Someone else may hold it, and would get this person's cash, or their single sign-on.
        if user and (user.chose_id or (email and user.joined)) and not self._match_by_id:
            raise BadRow(
                f"user {user.user_id} exists, and could be someone else; give "
                "this person another id, or pass --match-by-id if they are the same"
            )
        return user


class PeopleSheet:
    """`balance` is for those whose row gives none."""

    def __init__(
        self,
        text: str,
        conventions: Conventions,
        ignored: Ignored | None = None,
        members: Members | None = None,
        balance: Decimal | None = None,
    ) -> None:
        self.problems: dict[int, list[str]] = {}
        self.repeats: dict[int, int] = {}  # Each line that repeats a person, and their first.
        self.unread_columns: list[str] = []
        self._conventions, self._members = conventions, members or Members()
        self.by_line: dict[int, Person] = {}
        self._first_lines: dict[str, int] = {}  # By id in lower case, and by address.
        try:
            rows, self.unread_columns = read_table(text, LAYOUT, ignored or Ignored())
            if not rows:
                raise BadLine(1, "there is no person under the header")
        except BadLine as bad:
            self.problems[bad.line], rows = [bad.problem], []
        for row in rows:
            try:
                self._take(row)
            except BadRow as bad:
                self.problems[row.line] = list(bad.args)
        self.people = list(self.by_line.values())
        for person in self.people:
            person.balance = balance if person.balance is None else person.balance

    def _take(self, row: Row) -> None:
        if row.problem:
            raise BadRow(row.problem)
        person = read_person(row, self._conventions)
        if user := self._members.find(person):
            person.user_id, person.user = user.user_id, user
        try:
            check_id(person.user_id)
        except ValueError as error:
            cause = f"the address {person.user_id} cannot be an id, which {error}"
            raise BadRow(f"{cause}; give one in a column id") from None
        keys = list(filter(None, (person.user_id.lower(), person.email)))
        earlier = sorted({self._first_lines[key] for key in keys if key in self._first_lines})
        for line in earlier:
            _merge(self.by_line[line], person, line)
            self.repeats[row.line] = line
        if not earlier:
            self.by_line[row.line] = person
        self._first_lines |= dict.fromkeys(keys, self.repeats.get(row.line, row.line))


def _merge(first: Person, again: Person, line: int) -> None:
    """A person may be listed twice, if the rows do not disagree."""
    for field, label in _DETAILS.items():
        old, new = getattr(first, field), getattr(again, field)
        if old in (None, ""):
            setattr(first, field, new)
        elif new not in (None, "") and _folded(old) != _folded(new):
            raise BadRow(
                f"line {line} has the same id or address, but the {label} '{old}' where this has "
                f"'{new}'; remove or change one of them"
            )


def _folded(value: object) -> object:
    return value.casefold() if isinstance(value, str) else value
