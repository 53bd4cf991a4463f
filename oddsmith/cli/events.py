"""Events, whose markets are outcomes of which exactly one will happen."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import zip_longest
from typing import Any

import click

from oddsmith.cli import describing, output, questions
from oddsmith.cli.connection import connected
from oddsmith.cli.options import together
from oddsmith.cli.output import spell
from oddsmith.cli.settling import add_settling_commands
from oddsmith.cli.values import market_of, read_bounds, read_chances
from oddsmith.client import Client
from oddsmith.client.messages import NewOutcome
from oddsmith.client.models import Event
from tasks.messages import names

_KIND = questions.Kind(
    noun="event",
    get=Client.event,
    revisions=Client.event_revisions,
    edit=Client.edit_event,
    pause=Client.pause_event,
    resume=Client.resume_event,
    close=Client.close_event,
    preview_settlement=Client.preview_event_settlement,
    settle=Client.settle_event,
    preview_correction=Client.preview_event_correction,
    correct=Client.correct_event,
)
_RESULTS = """WINNER is an outcome's title or market. In its place, `refund` calls the event off:
everyone gets back what they put in, fees aside."""


def _favourite(event: Event) -> str | None:
    market = max(event.markets, key=lambda each: each.chance or 0)
    chance = describing.chance(market)
    return chance and f"{market.title} {chance}"


_EVENTS: output.Columns = {
    "Event": "event",
    "Status": "status",
    "Result": describing.result,
    "Outcomes": lambda event: len(event.markets),
    "Favourite": _favourite,
    "Volume": lambda event: sum(market.volume for market in event.markets),
    "Title": "title",
}
_chances_option = click.option(
    "--chances",
    "--chance",
    "chances",
    multiple=True,
    callback=read_chances,
    help="The house's, one for each outcome in order: 50%,30%,20%.",
)


@click.group()
def events() -> None:
    """Each outcome is a market, and is traded as one. Anyone may list and show events; the rest
    needs an operator's key.
    """


@events.command("list")
@questions.list_options
@connected()
def list_events(client: Client, as_json: bool, limit: int | None, **filters: Any) -> None:
    """List events, newest first."""
    output.print_list(client.events(**filters), _EVENTS, as_json, limit, spare=("Volume",))


@events.command()
@click.argument("event")
@click.argument("title")
@click.argument("titles", nargs=-1, metavar="[OUTCOME]...")
@click.option(
    "--below",
    "bounds",
    multiple=True,
    callback=read_bounds,
    help="For ranges of a number: the upper bound of each but the last, such as 10,20,30.",
)
@_chances_option
@questions.term_options
@connected()
def create(
    client: Client,
    event: str,
    titles: Sequence[str],
    bounds: list[Decimal],
    chances: list[Decimal],
    as_json: bool,
    **terms: Any,
) -> None:
    """Create an event, and a market for each outcome.

    \b
    oddsmith events create vote "Which colour wins?" Red Blue Green --subsidy 1000
    oddsmith events create heat "How warm will it get?" --below 20,25,30 --subsidy 1000

    The markets get ids such as vote-red. Ranges get titles such as "20 to under 25", unless you
    give them.
    """
    if bounds:
        titles = titles or names.range_titles(bounds)
        _require_count("--below", bounds, len(titles) - 1, "one for each outcome but the last")
    if len(titles) < 2:
        raise click.UsageError("give two or more outcomes after the title, or --below")
    if chances:
        _require_count("--chances", chances, len(titles))
    ids = names.outcome_ids(event, titles)
    outcomes = [
        NewOutcome(market=market, title=title, chance=chance, below=below)
        for market, title, chance, below in zip_longest(ids, titles, chances, bounds)
    ]
    made = client.create_event(event, outcomes=outcomes, **terms)
    questions.report_creation(made, as_json)
    if not as_json:
        describing.print_outcomes(made)


@events.command()
@click.argument("event")
@questions.subsidy_options
@_chances_option
@connected()
def subsidize(
    client: Client, event: str, chances: list[Decimal], as_json: bool, **subsidy: Any
) -> None:
    """Give it a house, or a deeper one. One house serves all its outcomes."""
    if chances:
        markets = [market.market for market in client.event(event).markets]
        _require_count("--chances", chances, len(markets))
        subsidy["chances"] = dict(zip(markets, chances, strict=True))
    questions.report_subsidy(client.subsidize_event(event, **subsidy), as_json)


def _require_count(
    option: str, values: Sequence[object], count: int, rule: str = "one for each outcome"
) -> None:
    if len(values) != count:
        raise click.UsageError(f"{option} has {len(values)}, and needs {count}: {rule}")


def _read_result(
    read_event: Callable[[], Event],
    winner: str | None,
    value: str | None,
    shares: tuple[str, ...],
    refund: bool,
) -> dict[str, Any]:
    if [winner is not None, value is not None, bool(shares), refund].count(True) != 1:
        raise click.UsageError("give one of WINNER, refund, --value and --share")
    if refund or value is not None:
        return {"outcome": "refund"} if refund else {"value": value}
    event = read_event()
    if winner is None:
        return {"yes_values": _read_shares(event, shares)}
    if winner.casefold() != "refund":
        return {"winner": market_of(event, winner)}
    if any("refund" in (each.title.casefold(), each.market.lower()) for each in event.markets):
        advice = f"give --refund, or else its market, as in --share MARKET={spell(event.payout)}"
        raise click.UsageError(f"an outcome is called refund too; {advice}")
    return {"outcome": "refund"}


def _read_shares(event: Event, shares: tuple[str, ...]) -> dict[str, str]:
    values: dict[str, str] = {}
    for share in shares:
        if not (parts := re.fullmatch(r"(.+)=([^=]+)", share)):
            raise click.BadParameter("write it like Red=5", param_hint="--share")
        if (market := market_of(event, parts[1])) in values:
            raise click.BadParameter(f"{market} is named twice", param_hint="--share")
        values[market] = parts[2].strip()
    return values


questions.add_shared_commands(events, _KIND)
add_settling_commands(
    events,
    _KIND,
    together(
        click.argument("winner", required=False),
        click.option("--value", help="For ranges: the number, in place of WINNER."),
        click.option(
            "--share",
            "shares",
            multiple=True,
            metavar="OUTCOME=VALUE",
            help="For a tie: what its YES pays. Repeat it, to add up to the payout.",
        ),
        click.option("--refund", is_flag=True, help="The same as `refund` in place of WINNER."),
    ),
    _read_result,
    _RESULTS,
)
