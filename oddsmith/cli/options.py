"""Options that many commands share."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(path_type=Path),
    envvar="ODDSMITH_DATA_DIR",
    help="The exchange's data folder.  [default: ~/.local/share/oddsmith]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
yes_option = click.option("--yes", is_flag=True, help="Do not ask before going ahead.")
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for spreadsheets.")
market_option = click.option("--market", help="Only this market.")
group_option = click.option("--group", help="Only this order group.")
name_option = click.option("--name", help="The name to show, in any script.")
limit_option = click.option(
    "--limit",
    type=click.IntRange(0),
    help="The most rows to print; 0 is all.  [default: 50 in a table, otherwise all]",
)


def time_option(name: str, about: str) -> Decorator:
    return click.option(name, metavar="TIME", callback=_read_time, help=about)


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


list_form = together(limit_option, csv_option)


def ask_password() -> str:
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


def _read_time(_: click.Context, __: click.Parameter, text: str | None) -> datetime | None:
    try:
        return None if text is None else datetime.fromisoformat(text)
    except ValueError:
        raise click.BadParameter("write it with a zone, like 2030-01-31T18:00:00Z") from None
