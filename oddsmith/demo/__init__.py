"""`oddsmith up --demo`: play money, open sign-up, markets with a house, and bots that bet."""

from collections.abc import Mapping

from oddsmith.folder import DataFolder
from persistence.settings import SetupError

MARKER = "demo"


def settings(environ: Mapping[str, str]) -> dict[str, str]:
    """A demo never uses outside servers, which could hold a real exchange."""
    own = {name: value for name, value in environ.items() if name.startswith("ODDSMITH_")}
    defaults = {
        "ODDSMITH_SIGN_UP": "on",
        "ODDSMITH_STARTING_BALANCE": "1000",
        "ODDSMITH_LEADERBOARD": "on",
    }
    return defaults | own | {"ODDSMITH_DEMO": "on"}


def keep_apart(folder: DataFolder, is_demo: bool) -> None:
    """Play money and real money never share a data folder."""
    holds_demo = (folder.path / MARKER).exists()
    if holds_demo and not is_demo:
        raise SetupError(f"{folder.path} holds a demo; add --demo, or name another --data-dir")
    if is_demo and not holds_demo:
        if folder.is_used():
            raise SetupError(f"{folder.path} holds a real exchange; a demo needs its own folder")
        folder.write(MARKER, "This folder holds a demo, with play money.\n")
