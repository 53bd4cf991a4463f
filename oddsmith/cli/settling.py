"""`settle` and `correct`, for markets and events: show who gains and loses, ask, and do it."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import click

from oddsmith.cli import describing, output
from oddsmith.cli.connection import connected
from oddsmith.cli.options import Decorator, time_option, together, yes_option
from oddsmith.cli.output import harmless, spell
from oddsmith.cli.questions import Kind, report
from oddsmith.client import Client
from oddsmith.client.errors import MarketNotClosed
from oddsmith.client.models import Event, EventPreview, Market, Payout, Preview, SettlementPreview

DEBTORS_NAMED = 10

# Turns a command's own options into the fields of a result, given a way to read the question.
ReadResult = Callable[..., dict[str, Any]]

_ruling_options = together(
    click.option("--note", help="The reason, which anyone can read."),
    click.option("--preview", is_flag=True, help="Only show who would gain and lose."),
    yes_option,
    click.option("--token", help="From --preview: refuse if holdings have changed since."),
)


def add_settling_commands(
    group: click.Group, kind: Kind, result_options: Decorator, read_result: ReadResult, about: str
) -> None:
    """`about` explains the ways to name a result."""
    options = together(
        click.argument("name", metavar=kind.noun.upper()), result_options, _ruling_options
    )

    def rule(
        client: Client,
        name: str,
        is_correction: bool,
        terms: dict[str, Any],
        preview: bool,
        yes: bool,
        token: str | None,
        as_json: bool,
        **named_result: Any,
    ) -> None:
        if as_json and not (preview or yes):
            raise click.UsageError("with --json nothing is asked, so add --preview or --yes")
        result = read_result(lambda: kind.get(client, name), **named_result)
        if preview or not yes:
            question = kind.get(client, name)
            look = kind.preview_correction if is_correction else kind.preview_settlement
            shown = look(client, name, **result)
            if not as_json:
                _show(question, shown, result, is_correction)
            if preview:
                output.report(shown, as_json, f"Token: {shown.token}")
                return
            if not is_correction and question.status != "closed":
                advice = f"run `oddsmith {kind.noun}s close` first"
                raise MarketNotClosed(f"{name} is {question.status}; {advice}")
            click.confirm(_prompt(is_correction, terms.get("pay_at")), abort=True, err=True)
            token = token or shown.token
        send = kind.correct if is_correction else kind.settle
        report(send(client, name, token=token, **result, **terms), as_json)

    @group.command(help=f"Pay it out, once closed. It shows who gains, and asks.\n\n{about}")
    @options
    @time_option("--pay-at", "Announce the result now and pay then, to leave time to object.")
    @connected()
    def settle(client: Client, note: str | None, pay_at: datetime | None, **rest: Any) -> None:
        rule(client, is_correction=False, terms={"note": note, "pay_at": pay_at}, **rest)

    @group.command(help=f"Change a settled result. It shows who gains, and asks.\n\n{about}")
    @options
    @connected()
    def correct(client: Client, note: str | None, **rest: Any) -> None:
        if not (note or rest["preview"]):
            raise click.UsageError("say why with --note, which anyone can read")
        rule(client, is_correction=True, terms={"note": note}, **rest)


def _prompt(is_correction: bool, pay_at: datetime | None) -> str:
    if is_correction:
        return "Correct the result, and move this cash now?"
    return f"Announce this, and pay at {pay_at.isoformat()}?" if pay_at else "Settle, and pay now?"


def _show(
    question: Market | Event, preview: Preview, result: dict[str, Any], is_correction: bool
) -> None:
    click.echo(harmless(question.title))
    click.echo(harmless(describing.state(question)))
    users = [payout for payout in preview.items if not payout.is_house]
    house = [payout for payout in preview.items if payout.is_house]
    weight = "amount" if is_correction else "profit"
    largest = sorted(users, key=lambda payout: -abs(getattr(payout, weight)))[: output.TABLE_ROWS]
    columns: output.Columns = {
        "User": lambda payout: "(house)" if payout.is_house else payout.user_id,
        "YES": "yes",
        "NO": "no",
        "Change" if is_correction else "Paid": "amount",
        "Profit": "profit",
        "Cash after": lambda payout: None if payout.is_house else payout.available_after,
    }
    output.print_table(sorted(largest, key=lambda each: -getattr(each, weight)) + house, columns)
    moved = "Changing hands" if is_correction else "In all"
    lines = [
        len(users) > len(largest) and "These gain or lose most; --preview --json lists all.",
        _meaning(question, preview, result),
        f"Holders: {preview.holders}. {moved}: {spell(preview.total)}. "
        f"Profit is from the whole {'event' if isinstance(question, Event) else 'market'}, "
        "before fees.",
        *(_house_line(payout, question) for payout in house if payout.profit),
        _debtors_line(users),
    ]
    for line in lines:
        if line:
            click.echo(harmless(line))


def _meaning(question: Market | Event, preview: Preview, result: dict[str, Any]) -> str:
    if result.get("outcome") == "refund":
        return "Refund: everyone ends as if they had never traded here, fees aside."
    if isinstance(question, Event) and isinstance(preview, EventPreview):
        return f"{describing.shares(question, preview.yes_values)}."
    assert isinstance(preview, SettlementPreview)
    pays = f"Each YES pays {spell(preview.yes_value)} and each NO {spell(preview.no_value)}"
    if result.get("outcome") == "void":
        return f"{pays}, whatever they cost. To give everyone their money back, use refund."
    return f"{pays}."


def _house_line(house: Payout, question: Market | Event) -> str:
    verb = "loses" if house.profit < 0 else "gains"
    given = f"on a subsidy of {spell(question.subsidy)}"
    return f"The house {verb} {spell(abs(house.profit))} {given}."


def _debtors_line(users: list[Payout]) -> str | None:
    debtors = sorted(
        (payout for payout in users if payout.available_after < 0),
        key=lambda payout: payout.available_after,
    )
    if not debtors:
        return None
    named = [f"{each.user_id} ({spell(each.available_after)})" for each in debtors[:DEBTORS_NAMED]]
    more = f" and {len(debtors) - len(named)} more" if debtors[DEBTORS_NAMED:] else ""
    return f"Left below zero, and unable to buy or withdraw: {', '.join(named)}{more}."
