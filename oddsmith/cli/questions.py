"""The commands and options that are the same for a market and for an event."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any, NamedTuple, get_args

import click

from app.sheets.cells import read_tags
from oddsmith.cli import describing, output
from oddsmith.cli.connection import connected
from oddsmith.cli.options import limit_option, list_form, time_option, together
from oddsmith.cli.output import spell
from oddsmith.cli.values import read_chance
from oddsmith.client import Client
from oddsmith.client.models import Event, Market, MarketStatus, Preview, Revision

_REVISIONS = {
    "Revision": "revision",
    "Replaced": "replaced_at",
    "Closes": "closes_at",
    "Event title": "event_title",
    "Title": "title",
    "Description": "description",
    "Resolution source": "resolution_source",
}


class Kind(NamedTuple):
    """Markets or events, as the client's methods for them. Each takes a client and an id."""

    noun: str
    get: Callable[..., Market | Event]
    revisions: Callable[..., Iterator[Revision]]
    edit: Callable[..., Market | Event]
    pause: Callable[..., Market | Event]
    resume: Callable[..., Market | Event]
    close: Callable[..., Market | Event]
    preview_settlement: Callable[..., Preview]
    settle: Callable[..., Market | Event]
    preview_correction: Callable[..., Preview]
    correct: Callable[..., Market | Event]


def _read_tags(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> list[str] | None:
    return read_tags(",".join(texts)) if texts else None


chance_option = click.option(
    "--chance", callback=read_chance, help="At which the house quotes YES: 35% or 0.35."
)
closes_option = time_option("--closes-at", "When trading ends, like 2030-01-31T18:00:00Z.")
text_options = together(
    click.option("--description"),
    click.option("--resolution-source", help="Who or what decides the outcome."),
    click.option(
        "--tag",
        "--tags",
        "tags",
        multiple=True,
        callback=_read_tags,
        help="Repeat it, or put commas between several.",
    ),
)
_detail_options = together(
    text_options,
    time_option("--opens-at", "When trading starts."),
    closes_option,
    click.option(
        "--max-exposure", metavar="AMOUNT", help="The most that one user may have at stake in it."
    ),
)
term_options = together(
    click.option("--subsidy", help="Cash for a house to quote with, and the most it can lose."),
    click.option("--payout", help="What a winning contract pays; 10 unless given."),
    click.option("--tick", help="The step between prices; 0.1 unless given."),
    click.option("--fee-rate", help="The taker's, from 0 to 0.25; 0 unless given."),
    _detail_options,
)
list_options = together(
    click.option("--status", type=click.Choice(get_args(MarketStatus), case_sensitive=False)),
    click.option("--search", help="Words in the id, title, description or tags."),
    click.option("--tag", help="Only those with this tag."),
    limit_option,
)
subsidy_options = together(
    click.argument("amount"),
    click.option("--txn-id", help="Gives the money once, however often the command is run."),
)


def report(question: Market | Event, as_json: bool) -> None:
    output.report(question, as_json, describing.state(question))


def report_creation(question: Market | Event, as_json: bool) -> None:
    house = "It has no house, so its first orders will wait for someone to take them."
    if question.subsidy:
        house = f"Its house can lose at most {spell(question.subsidy)}."
    output.report(question, as_json, f"{describing.state(question)} {house}")


def report_subsidy(question: Market | Event, as_json: bool) -> None:
    again = "That subsidy had been given already. " if question.duplicate else ""
    total = f"The house has been given {spell(question.subsidy)} in all."
    output.report(question, as_json, again + total)


def add_shared_commands(group: click.Group, kind: Kind) -> None:
    name_argument = click.argument("name", metavar=kind.noun.upper())

    @group.command()
    @name_argument
    @connected()
    def show(client: Client, name: str, as_json: bool) -> None:
        """Show its terms, prices and result."""
        (output.print_json if as_json else describing.print_details)(kind.get(client, name))

    @group.command()
    @name_argument
    @list_form
    @connected()
    def revisions(client: Client, name: str, **form: Any) -> None:
        """List what it said before each edit since its first trade."""
        output.print_list(kind.revisions(client, name), _REVISIONS, **form)

    @group.command()
    @name_argument
    @click.option("--title")
    @_detail_options
    @click.option("--open-now", is_flag=True, help="Remove the opening time.")
    @click.option("--no-closing-time", is_flag=True, help="Remove the closing time.")
    @click.option("--no-max-exposure", is_flag=True, help="Remove the limit on each user's stake.")
    @click.option("--revision", type=int, help="Refuse if this is no longer its revision.")
    @connected()
    def edit(
        client: Client, name: str, revision: int | None, as_json: bool, **options: Any
    ) -> None:
        """Change its text, tags, times or limit. Tags replace the old; --tags '' removes all."""
        edited = kind.edit(client, name, revision=revision, **_changes(**options))
        output.report(edited, as_json, f"{describing.state(edited)} Revision: {edited.revision}.")

    @group.command()
    @name_argument
    @connected()
    def pause(client: Client, name: str, as_json: bool) -> None:
        """Stop trading for now. Orders stay, and can be cancelled."""
        report(kind.pause(client, name), as_json)

    @group.command()
    @name_argument
    @closes_option
    @connected()
    def resume(client: Client, name: str, closes_at: datetime | None, as_json: bool) -> None:
        """Open it after a pause or a close. This withdraws a result that is not yet paid."""
        report(kind.resume(client, name, closes_at), as_json)

    @group.command()
    @name_argument
    @connected()
    def close(client: Client, name: str, as_json: bool) -> None:
        """End trading, and cancel its orders."""
        report(kind.close(client, name), as_json)


def _changes(
    open_now: bool, no_closing_time: bool, no_max_exposure: bool, **options: Any
) -> dict[str, Any]:
    changes = {name: value for name, value in options.items() if value is not None}
    removals = {"opens_at": open_now, "closes_at": no_closing_time, "max_exposure": no_max_exposure}
    for name, is_removed in removals.items():
        if is_removed and changes.setdefault(name, None) is not None:
            raise click.UsageError(f"--{name.replace('_', '-')} cannot be both set and removed")
    if not changes:
        raise click.UsageError("say what to change, such as --title")
    return changes
