"""Every setting that comes from the environment. docs/settings.md describes them."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from decimal import Decimal
from difflib import get_close_matches

from engine.money import UNIT
from engine.state import DEFAULT_MAX_OPEN_ORDERS

_BARE_NAMES = ("REDIS_URL", "DATABASE_URL")
# Those that the command line and the Procfile read.
_OTHER_NAMES = ("DATA_DIR", "HOST", "KEY", "URL", "USER")
# The pauses between a webhook's tries, which come to about a day.
WEBHOOK_RETRY_SECONDS = (2, 10, 60, 300, 1800, 7200, 21_600, 54_000)


class SetupError(Exception):
    """Something that the operator must put right. The message says what."""


@dataclass(frozen=True)
class Settings:
    redis_url: str = field(repr=False)
    database_url: str = field(repr=False)
    operator_key: str = field(repr=False)
    flower_password: str = field(repr=False)
    stream_url: str
    flower_url: str
    rate_limit: int
    public_rate_limit: int
    trusted_proxies: int
    sign_up: bool
    starting_balance: int
    members_only: bool | None  # None leaves it as it was last told, as for `demo`.
    session_hours: int
    max_open_orders: int
    max_journal_rows: int
    max_inbox_orders: int
    allow_unsafe_redis: bool
    access_log: bool
    demo: bool | None
    clock_hold_seconds: int
    book_history_days: float | None  # None is for ever.
    public_url: str
    leaderboard: bool
    webhook_hosts: tuple[str, ...]
    webhook_retry_seconds: tuple[int, ...]
    oidc_issuer: str
    oidc_client_id: str
    oidc_client_secret: str = field(repr=False)
    oidc_domains: tuple[str, ...]

    @classmethod
    def read(cls, environ: Mapping[str, str] = os.environ) -> "Settings":
        refuse_near_misses(environ)

        def text(name: str) -> str:
            return environ.get(f"ODDSMITH_{name}", "").strip()

        def matching(name: str, pattern: str, expected: str) -> str:
            value = text(name).lower()
            if value and not re.fullmatch(pattern, value):
                raise SetupError(f"ODDSMITH_{name} must be {expected}, not {text(name)!r}")
            return value

        def number(name: str, default: int) -> int:
            return int(matching(name, "[0-9]{1,12}", "a whole number") or default)

        def flag(name: str) -> bool:
            value = matching(name, "1|true|yes|on|0|false|no|off", "on or off")
            return value in ("1", "true", "yes", "on")

        def listed(name: str) -> tuple[str, ...]:
            return tuple(filter(None, map(str.strip, text(name).lower().split(","))))

        def url(name: str) -> str:
            matching(name, r"https?://[^\s/?#]+[^\s?#]*", "an address that starts with https://")
            return text(name)

        matching("WEBHOOK_RETRY_SECONDS", r"[0-9]{1,7}( *, *[0-9]{1,7})*", "numbers and commas")
        retry_seconds = tuple(map(int, listed("WEBHOOK_RETRY_SECONDS"))) or WEBHOOK_RETRY_SECONDS
        oidc = [f"OIDC_{name}" for name in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")]
        if any(map(text, oidc)) and (unset := [name for name in oidc if not text(name)]):
            raise SetupError(f"single sign-on needs ODDSMITH_{unset[0]} too")
        balance = matching(
            "STARTING_BALANCE", r"[0-9]{1,9}(\.[0-9]{1,4})?", "an amount such as 1000"
        )
        days = matching(
            "BOOK_HISTORY_DAYS",
            r"(?=.*[1-9])[0-9]{1,5}(\.[0-9]{1,9})?",
            "a number above 0, or unset to keep books for ever",
        )
        rate_limit = number("RATE_LIMIT", 1000)
        return cls(
            redis_url=_redis_url(environ.get("REDIS_URL", "")),
            database_url=environ.get("DATABASE_URL", ""),
            operator_key=text("OPERATOR_KEY"),
            flower_password=text("FLOWER_PASSWORD"),
            stream_url=text("STREAM_URL"),
            flower_url=text("FLOWER_URL"),
            rate_limit=rate_limit,
            public_rate_limit=number("PUBLIC_RATE_LIMIT", 200) if rate_limit else 0,
            trusted_proxies=number("TRUSTED_PROXIES", 0),
            sign_up=flag("SIGN_UP"),
            starting_balance=int(Decimal(balance or 0) * UNIT),
            members_only=flag("MEMBERS_ONLY") if text("MEMBERS_ONLY") else None,
            session_hours=number("SESSION_HOURS", 24 * 7),
            max_open_orders=number("MAX_OPEN_ORDERS", DEFAULT_MAX_OPEN_ORDERS),
            max_journal_rows=number("MAX_JOURNAL_ROWS", 2_000_000),
            max_inbox_orders=number("MAX_INBOX_ORDERS", 100_000),
            allow_unsafe_redis=flag("ALLOW_UNSAFE_REDIS"),
            access_log=flag("ACCESS_LOG"),
            demo=flag("DEMO") if text("DEMO") else None,
            clock_hold_seconds=number("CLOCK_HOLD_SECONDS", 30),
            book_history_days=float(days) if days else None,
            public_url=url("PUBLIC_URL").rstrip("/"),
            leaderboard=flag("LEADERBOARD"),
            webhook_hosts=listed("WEBHOOK_HOSTS"),
            webhook_retry_seconds=retry_seconds,
            oidc_issuer=url("OIDC_ISSUER"),
            oidc_client_id=text("OIDC_CLIENT_ID"),
            oidc_client_secret=text("OIDC_CLIENT_SECRET"),
            oidc_domains=tuple(domain.removeprefix("@") for domain in listed("OIDC_DOMAINS")),
        )


def refuse_near_misses(environ: Mapping[str, str]) -> None:
    """A misspelt setting would be passed over, and could leave a private exchange public.

    Names that are nothing like ours pass, since platforms add some, such as ODDSMITH_SERVICE_HOST.
    """
    names = [*(setting.name.upper() for setting in fields(Settings)), *_OTHER_NAMES]
    known = {
        name.replace("_", ""): name if name in _BARE_NAMES else f"ODDSMITH_{name}" for name in names
    }
    for given in environ.keys() - known.values():
        letters = re.sub("[^A-Z]", "", given.upper())
        prefix = re.match("OD+S*MI(TH|HT|T|H)|MEMBERSONLY$", letters)
        if not prefix or environ[given].startswith("tcp://"):  # As Kubernetes names a service.
            continue
        alike = get_close_matches(letters[prefix.end() :], known, 1, cutoff=0.75)
        alike = alike or (["MEMBERSONLY"] if "MEMBER" in letters else [])
        if alike:
            raise SetupError(f"{given} is not a setting; did you mean {known[alike[0]]}?")


def _redis_url(url: str) -> str:
    """Only the forms that redis-py and Celery both read, and read alike."""
    if url and not url.startswith(("redis://", "rediss://")):
        raise SetupError("REDIS_URL must begin with redis:// or rediss://")
    if url.startswith("rediss://") and "ssl_cert_reqs=" not in url:
        # Otherwise Celery would not check the server's certificate.
        return f"{url}{'&' if '?' in url else '?'}ssl_cert_reqs=required"
    return url
