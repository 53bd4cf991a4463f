"""Reading request bodies within a limit. The server has already undone any chunking."""

from contextlib import suppress
from typing import Any

from engine.errors import Refusal
from tasks.messages.parsing import MAX_BODY_BYTES

MAX_SKIPPED_BYTES = 10 * MAX_BODY_BYTES


def read(environ: dict[str, Any]) -> bytes:
    stated = _stated_length(environ)
    if stated == 0:
        return b""
    if (stated or 0) > MAX_BODY_BYTES:
        raise _too_large()
    try:
        body: bytes = environ["wsgi.input"].read(MAX_BODY_BYTES + 1)
    except OSError:
        raise _cut_short() from None
    if len(body) > MAX_BODY_BYTES:
        raise _too_large()
    # A chunked body that breaks off looks empty, and an empty DELETE cancels in every market.
    is_lost = stated is None and not body and environ["REQUEST_METHOD"] == "DELETE"
    if is_lost or len(body) < (stated or 0):
        raise _cut_short()
    return body


def skip(environ: dict[str, Any]) -> bool:
    """Read what is left of a refused body, or the server drops the connection without a word."""
    stated = _stated_length(environ)
    if stated == 0 or (stated or 0) > MAX_SKIPPED_BYTES:
        return stated == 0
    skipped = 0
    with suppress(OSError):
        while skipped <= MAX_SKIPPED_BYTES:
            if not (piece := environ["wsgi.input"].read(65_536)):
                return True
            skipped += len(piece)
    return False


def _stated_length(environ: dict[str, Any]) -> int | None:
    """None for a chunked body."""
    return None if "HTTP_TRANSFER_ENCODING" in environ else int(environ.get("CONTENT_LENGTH") or 0)


def _cut_short() -> Refusal:
    return Refusal("MALFORMED", "the body ended early")


def _too_large() -> Refusal:
    return Refusal("TOO_LARGE", f"a body may have at most {MAX_BODY_BYTES} bytes")
