"""The CSV of invitations' links. The exchange keeps no copy, so a working one is never dropped."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from oddsmith import files
from oddsmith.cli import output
from oddsmith.client.models import Invitation, NewInvitation
from oddsmith.sheets.export import write_csv, write_rows

HEADINGS = ["User", "Name", "Email", "Link", "Expires", "Invitation"]
_LINK, _INVITATION = HEADINGS.index("Link"), HEADINGS.index("Invitation")
# Without it, Excel takes UTF-8 for the local code page and garbles accents.
_BYTE_ORDER_MARK = "\ufeff"


class LinkFile:
    """Reads what an earlier import wrote at `path`, and refuses any other file."""

    def __init__(self, path: Path, invitations: Iterable[Invitation]) -> None:
        self.path = path.resolve()
        known = {invitation.invitation_id: invitation for invitation in invitations}
        with self._explaining_errors():
            earlier = self._read()
        if any(len(row) != len(HEADINGS) or row[_INVITATION] not in known for row in earlier):
            raise self._in_the_way("has rows that are not this exchange's invitations")
        self._kept = [row for row in earlier if known[row[_INVITATION]].status == "open"]
        self._spent = len(earlier) - len(self._kept)
        self._invited = {(known[row[_INVITATION]].user_id or "").lower() for row in self._kept}
        self.urls = [row[_LINK] for row in self._kept]

    def has(self, user_id: str) -> bool:
        return user_id.lower() in self._invited

    def start(self) -> None:
        """Write it with the links that still work, which also shows that it can be written."""
        text = io.StringIO()
        write_csv(text, HEADINGS, self._kept)
        with self._explaining_errors():
            files.write_private(self.path, _BYTE_ORDER_MARK + text.getvalue())
        if self._spent:
            output.notice(f"Used, expired or revoked links taken out of the file: {self._spent}.")

    def add(self, made: NewInvitation, email: str | None) -> None:
        """At once, so that it is kept if the import is cut off."""
        row = (made.user_id, made.name, email, made.url, made.expires_at, made.invitation_id)
        with self._explaining_errors(), self.path.open("a", encoding="utf-8") as file:
            write_rows(file, [row])
        self.urls.append(made.url)

    def finish(self) -> None:
        with self._explaining_errors():
            files.sync(self.path)

    def _read(self) -> Sequence[list[str]]:
        if not self.path.exists():
            return []
        if not self.path.is_file():
            raise self._in_the_way("is not a plain file")
        try:
            with self.path.open(encoding="utf-8-sig", newline="") as file:
                rows = list(filter(any, csv.reader(file)))
        except (UnicodeError, csv.Error):
            rows = [[]]
        if rows and rows[0] != HEADINGS:
            raise self._in_the_way("exists, and is not a file of links as an import left it")
        return rows[1:]

    def _in_the_way(self, cause: str) -> click.ClickException:
        return click.ClickException(f"{self.path} {cause}; name another with --links")

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._in_the_way(f"cannot be used: {error.strerror}") from None
