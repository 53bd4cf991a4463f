"""The whole exchange's cash, for closing the books of a period."""

from datetime import datetime
from typing import Any

import click

from oddsmith.cli import output
from oddsmith.cli.account import SPARE_IN_STATEMENT, STATEMENT
from oddsmith.cli.connection import connected
from oddsmith.cli.options import list_form
from oddsmith.cli.periods import fixed_end, moment_option, period_options
from oddsmith.client import Client

_LEDGER = {"Line": "id", "Account": "user_id", **STATEMENT, "Order": "order_id"}
_BALANCES = {"Account": "user_id", "Balance": "balance"}


@click.command()
@period_options
@list_form
@connected()
def ledger(client: Client, start: datetime | None, end: datetime | None, **form: Any) -> None:
    """The oldest come first. An account's balance at --from, plus its lines, is its balance at
    --to. For January: oddsmith ledger --from 2030-01-01 --to 2030-02-01 --csv
    """
    lines = client.ledger(start=start, end=fixed_end(client, start, end), oldest_first=True)
    output.stream_list(lines, _LEDGER, spare=("Line", "Order", *SPARE_IN_STATEMENT), **form)


@click.command()
@moment_option("--at", "As this moment began, and not now. A bare date starts that local day.")
@list_form
@connected()
def balances(client: Client, at: datetime | None, **form: Any) -> None:
    """A balance is available plus locked cash. The fees and each house have an account too."""
    output.stream_list(client.balances(fixed_end(client, None, at)), _BALANCES, **form)
