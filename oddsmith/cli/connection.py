"""How a command finds the exchange, and what its exit code says."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click
import msgspec
from click.core import ParameterSource

from oddsmith.cli.options import Decorator, data_dir_option, json_option, together
from oddsmith.cli.output import harmless
from oddsmith.client import Client, errors
from oddsmith.folder import DataFolder

# The first that fits. 2 is click's, for a wrong command line.
EXIT_CODES = {
    errors.OutcomeUnknown: 4,
    errors.Unauthenticated: 5,
    errors.Forbidden: 5,
    errors.Refused: 1,
    errors.OddsmithError: 3,
}
INTERRUPTED = 130

retry_option = click.option(
    "--retry-for",
    type=click.FloatRange(0),
    default=10,
    show_default=True,
    metavar="SECONDS",
    help="How long to keep trying.",
)
address_options = together(
    click.option(
        "--url",
        envvar="ODDSMITH_URL",
        show_envvar=True,
        help="The exchange's address, unless `oddsmith up` runs it on this machine.",
    ),
    click.option("--key", envvar="ODDSMITH_KEY", show_envvar=True, help="Your API key."),
    data_dir_option,
    retry_option,
    json_option,
)
_user_option = click.option(
    "--user", envvar="ODDSMITH_USER", help="For whom to act, with the operator's key."
)


class Address(NamedTuple):
    url: str | None
    key: str | None
    data_dir: Path | None
    retry_for: float

    @classmethod
    def take_from(cls, options: dict[str, Any]) -> "Address":
        return cls(*(options.pop(name) for name in cls._fields))

    def client(self, user: str | None = None, needs_user: bool = False) -> Client:
        """The folder's key goes only to the folder's own exchange, and only while that runs."""
        url, key = self.url, self.key or None
        if url is not None and is_typed("data_dir"):
            raise click.UsageError("--data-dir does not go with --url or ODDSMITH_URL")
        if url is None:
            folder = DataFolder.find(self.data_dir)
            if not folder.is_running():
                raise errors.Unavailable(
                    f"no exchange is running in {folder.path}. Start one with `oddsmith up`, "
                    "or set ODDSMITH_URL and ODDSMITH_KEY"
                )
            if needs_user and not (key or user):
                raise click.UsageError("say for whom with --user, or give a user's key with --key")
            run = folder.last_run()
            url, key = run["url"], key or run["environment"]["ODDSMITH_OPERATOR_KEY"]
        try:
            return Client(url, key, user_id=user, retry_for_s=self.retry_for)
        except ValueError as error:
            raise click.UsageError(str(error)) from None


def is_typed(option: str) -> bool:
    """Whether it is on the command line, and not only in the environment."""
    return click.get_current_context().get_parameter_source(option) is ParameterSource.COMMANDLINE


def connected(for_user: bool = False, needs_user: bool = True) -> Decorator:
    """Adds the options that find the exchange, and passes a client as the first argument.

    `for_user` adds --user, which the operator's key may do without if not `needs_user`.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(user: str | None = None, **options: Any) -> None:
            address = Address.take_from(options)
            is_needed = for_user and needs_user
            with exit_codes(options["as_json"]), address.client(user, is_needed) as client:
                command(client, **options)

        return address_options(_user_option(run) if for_user else run)

    return decorate


@contextmanager
def exit_codes(as_json: bool) -> Iterator[None]:
    try:
        yield
    except errors.OddsmithError as error:
        click.echo(_as_json(error) if as_json else _as_text(error), err=True)
        code = next(code for kind, code in EXIT_CODES.items() if isinstance(error, kind))
        raise SystemExit(code) from None
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None


def _as_json(error: errors.OddsmithError) -> bytes:
    detail = {"code": error.code, "message": error.message, "fields": error.fields}
    return msgspec.json.encode({"error": detail | {"retryId": getattr(error, "retry_id", None)}})


def _as_text(error: errors.OddsmithError) -> str:
    lines = f"{error.code}: {error.message}".split("\n")
    if isinstance(error, errors.Unauthenticated):
        lines.append("Give a key with --key or ODDSMITH_KEY.")
    elif "userId" in error.fields and "user" in click.get_current_context().params:
        lines.append("Name the user with --user.")
    return "\n".join(map(harmless, lines))
