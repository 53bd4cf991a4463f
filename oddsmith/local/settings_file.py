"""The settings of a data folder: those in its file, under those from the environment."""

import io
import re
from collections.abc import Mapping
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import quote, unquote

from dotenv.parser import Binding, parse_stream

from oddsmith import demo
from oddsmith.folder import DataFolder
from persistence.settings import Settings, SetupError

SERVERS = ("REDIS_URL", "DATABASE_URL")
SQLITE = "sqlite:///"
MEMBERS_ONLY = "ODDSMITH_MEMBERS_ONLY"

_OPTIONS = {f"ODDSMITH_{name}": name.lower() for name in ("DEMO", "HOST", "PORT")}
_BARE_NAMES = [setting.name.upper() for setting in fields(Settings)]
_NAMES = {bare: bare if bare in SERVERS else f"ODDSMITH_{bare}" for bare in _BARE_NAMES}


def in_force(folder: DataFolder, given: Mapping[str, str]) -> dict[str, str]:
    settings = _remembered(folder) | read(folder.settings_file) | dict(given)
    return demo.settings(settings) if given.get("ODDSMITH_DEMO") == "on" else settings


def read(path: Path) -> dict[str, str]:
    """Those that have a value. Nothing is expanded, so a $ in a secret stays as it is."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise SetupError(f"{path} is not UTF-8 text; save it as that") from None
    settings: dict[str, str] = {}
    for binding in parse_stream(io.StringIO(text)):
        if problem := _problem(binding, settings):
            source, first_line = binding.original  # It starts with any empty lines above.
            line = first_line + source.removesuffix(source.lstrip()).count("\n")
            raise SetupError(f"{path}, line {line}: {problem}")
        if binding.key:
            settings[binding.key] = (binding.value or "").strip()
    if url := settings.get("DATABASE_URL"):  # Or it would depend on where a command is run.
        settings["DATABASE_URL"] = anchored(url, path.parent)
    return {name: value for name, value in settings.items() if value}


def anchored(database_url: str, folder: Path) -> str:
    """With a relative SQLite path made absolute, from this folder."""
    if not database_url.startswith(SQLITE):
        return database_url
    return SQLITE + quote(str(folder / unquote(database_url.removeprefix(SQLITE))))


def _remembered(folder: DataFolder) -> dict[str, str]:
    """The database remembers members-only too, but the folder knows even if that is from 0.1."""
    last = {MEMBERS_ONLY: folder.last_run().get("environment", {}).get(MEMBERS_ONLY, "")}
    return last if Settings.read(last).members_only else {}


def _problem(binding: Binding, earlier: Mapping[str, str]) -> str | None:
    """It never quotes a value, which may be a secret."""
    name, value = binding.key, binding.value
    if binding.error or (name and (value is None or re.search(r"[\x00-\x1f]", value))):
        named = re.search(r"\b(ODDSMITH_\w+|REDIS_URL|DATABASE_URL)", binding.original.string)
        return f"write it as {named[0] if named else 'NAME'}=value on one line, closing any quote"
    if name in _OPTIONS:
        return f"{name} does not belong here; give `oddsmith up` the option --{_OPTIONS[name]}"
    if name in earlier:
        return f"{name} is set twice; keep one"
    if name is None or name in _NAMES.values():
        return None
    alike = get_close_matches(name.upper().removeprefix("ODDSMITH_"), _NAMES, 1)
    return f"{name} is not a setting" + (f"; did you mean {_NAMES[alike[0]]}?" if alike else "")
