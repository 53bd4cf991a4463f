"""The `oddsmith` command. A command's module is imported only when it runs, so help is quick."""

import io
import sys
from importlib import import_module

import click

# Section of the help, module, and each command's name and summary.
_COMMANDS = {
    ("Run an exchange", "running"): {
        "up": "Run the whole exchange on this machine.",
        "status": "Show health, queue lengths, rates and database lag.",
        "keys": "Show the operator's key, Flower's login and the servers' URLs.",
        "migrate": "Check Redis and bring the database's schema up to date.",
    },
    ("Trade", "trading"): {
        "buy": "Buy YES or NO contracts.",
        "sell": "Sell contracts that you hold.",
        "cancel": "Cancel some or all of your open orders.",
        "convert": "Turn NO in some of an event's outcomes into cash, and YES in the rest.",
        "book": "Show a market's order book, now, live or as it once stood.",
        "queue": "Show how many contracts trade before one of your orders.",
    },
    ("Limit your risk", "groups"): {
        "groups": "Make, list, reset and delete order groups.",
    },
    ("See your account", "account"): {
        "orders": "List your orders.",
        "portfolio": "Show your cash, positions and profit.",
        "history": "List or export your trades or your statement.",
    },
    ("Join in", "invitations"): {
        "join": "Accept an invitation, given its link.",
        "invitations": "Make, list and revoke invitations.",
    },
    ("Talk", "posts"): {
        "comments": "Add, list and remove comments on a market or an event.",
        "proposals": "Suggest a question; accept or decline one.",
    },
    ("See who was right", "rankings"): {
        "leaderboard": "Rank everyone who has traded, by profit.",
        "calibration": "Compare settled markets' chances with their results.",
    },
    ("Run markets", "markets"): {
        "markets": "List, create, import, subsidize, settle, correct and export markets.",
    },
    ("Run events", "events"): {
        "events": "The same for questions with several outcomes, of which one wins.",
    },
    ("Stop and start trading", "exchange"): {
        "exchange": "Pause or resume every market at once.",
    },
    ("Look after users", "users"): {
        "users": "List, create, import and suspend users, and look after their keys.",
        "deposit": "Add to a user's cash.",
        "withdraw": "Take from a user's cash.",
    },
    ("Close the books", "accounting"): {
        "ledger": "List or export every movement of cash in the exchange.",
        "balances": "List or export everyone's cash, now or at a past moment.",
    },
    ("Tell other servers", "webhooks"): {
        "webhooks": "Add and remove webhooks, and look after their deliveries.",
    },
    ("Try it out", "simulating"): {
        "simulate": "Let made-up users trade on a scratch exchange.",
    },
    ("Keep it safe", "safety"): {
        "audit": "Recompute the books and compare them with what is stored.",
        "backup": "Copy the exchange into one file while it trades, or check such a file.",
        "restore": "Fill an empty exchange from a backup.",
        "repair": "Go on from the database after Redis was lost.",
        "dead-letters": "List or clear commands that made the matcher fail.",
        "drill": "Inflict faults on a scratch exchange, and check that nothing is lost.",
    },
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for summaries in _COMMANDS.values() for name in summaries]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for (_, module), summaries in _COMMANDS.items():
            if cmd_name in summaries:
                found = import_module(f"oddsmith.cli.{module}")
                command: click.Command = getattr(found, cmd_name.replace("-", "_"))
                command.help = f"{summaries[cmd_name]}\n\n{command.callback.__doc__ or ''}"
                return command
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for (section, _), summaries in _COMMANDS.items():
            with formatter.section(section):
                formatter.write_dl(list(summaries.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="oddsmith")
def main() -> None:
    """Oddsmith, an exchange for yes/no prediction markets."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may be in a script that it lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
