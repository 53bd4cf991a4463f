"""The HTTP status that goes with each error code."""

from engine.errors import Code

_STATUSES: dict[Code, int] = {
    "MALFORMED": 400,
    "UNAUTHENTICATED": 401,
    "FORBIDDEN": 403,
    "NOT_FOUND": 404,
    "TOO_LARGE": 413,
    "INVALID": 422,
    "RATE_LIMITED": 429,
    "UNAVAILABLE": 503,
    "OUTCOME_UNKNOWN": 504,
}


def status_of(code: Code) -> int:
    """Every other code is a conflict with the exchange's present state."""
    return _STATUSES.get(code, 409)
