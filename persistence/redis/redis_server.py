"""Reaching Redis, and making sure that it keeps what it is given."""

from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import hiredis
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from persistence.settings import SetupError

# redis-py's annotations cover its sync and async clients at once, and so fit neither.
Redis = Any
# A Redis command and its arguments, to be run inside the matcher's commit.
Write = tuple[str | bytes | int, ...]

TIMEOUT_S = 3
PAGE = 2000
# Lua cannot pass more than about 8,000 values to one call.
MAX_WRITE_VALUES = 2000

SAFE_CONFIG = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}


class _Packer:
    """redis-py's own looks at each argument in Python first, and a commit has thousands."""

    def pack(self, command: str | bytes, *args: Any) -> list[bytes]:
        return [hiredis.pack_command((*command.split(), *args))]


def connect(url: str, timeout_s: float = TIMEOUT_S) -> Redis:
    """A client that never retries by itself, since a retry could repeat a write."""
    if not url:
        raise SetupError("set REDIS_URL, or use `oddsmith up`, which runs a private Redis")
    return redis.Redis.from_url(
        url,
        socket_timeout=timeout_s,
        socket_connect_timeout=1,
        retry=Retry(NoBackoff(), 0),
        max_connections=10_000,
        command_packer=_Packer(),
    )


def script(client: Redis, name: str) -> Any:
    return client.register_script(
        files("persistence.redis").joinpath(f"lua/{name}.lua").read_text()
    )


def in_pieces(start: Write, values: list[Any]) -> list[Write]:
    """One command with many pairs of values, cut into writes that Lua can make."""
    return [
        (*start, *values[at : at + MAX_WRITE_VALUES])
        for at in range(0, len(values), MAX_WRITE_VALUES)
    ]


def write_all(client: Redis, writes: Iterable[Write]) -> None:
    pipeline = client.pipeline(transaction=False)
    for write in writes:
        pipeline.execute_command(*write)
        if len(pipeline) >= PAGE:
            pipeline.execute()
    pipeline.execute()


def delete_matching(client: Redis, *patterns: str) -> None:
    for pattern in patterns:
        write_all(client, (("UNLINK", key) for key in client.scan_iter(pattern, count=PAGE)))


def never_arrived(error: redis.RedisError) -> bool:
    """Whether a failed command certainly did not run."""
    return isinstance(error, redis.BusyLoadingError | redis.ResponseError) or isinstance(
        error.__context__, ConnectionRefusedError
    )


def require_durable(client: Redis) -> None:
    override = "Set ODDSMITH_ALLOW_UNSAFE_REDIS=1 to run on it anyway."
    wanted = {**SAFE_CONFIG, "no-appendfsync-on-rewrite": "no"}
    try:
        config = client.config_get(*wanted, "io-threads")
        if _threads_may_reply_early(client.info("server")):
            wanted["io-threads"] = "1"
    except redis.ResponseError as error:
        needs = ", ".join(f"`{name} {value}`" for name, value in wanted.items())
        raise SetupError(
            f"Redis will not show its settings ({error}). It must be version 7.0 or later "
            f"and run with {needs}. {override}"
        ) from error
    wrong = [
        f"`{name} {value}` (it is `{config.get(name)}`)"
        for name, value in wanted.items()
        if config.get(name) != value
    ]
    if wrong:
        raise SetupError(
            f"This Redis could lose acknowledged orders. Set {', '.join(wrong)}. {override}"
        )


def _threads_may_reply_early(server: dict[str, Any]) -> bool:
    """From version 8, I/O threads run beside the main one, and can reply before it has synced.

    Valkey 9 is known to wait.
    """
    major = int(str(server.get("valkey_version") or server["redis_version"]).partition(".")[0])
    return major == 8 if "valkey_version" in server else major >= 8
