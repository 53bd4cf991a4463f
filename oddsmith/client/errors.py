"""One exception for each of the exchange's error codes.

Every one but `OutcomeUnknown` means that the request had no effect, and will have none.
"""

from typing import Any, ClassVar

import msgspec

from oddsmith.client.models import Order

_BY_CODE: dict[str, type["OddsmithError"]] = {}


class OddsmithError(Exception):
    code: str = "ERROR"

    def __init__(
        self,
        message: str,
        fields: dict[str, list[str]] | None = None,
        retry_after_s: float = 0,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.fields = fields or {}
        self.retry_after_s = retry_after_s

    def __init_subclass__(cls, code: str | None = None) -> None:
        if code:
            cls.code = code
            _BY_CODE[code] = cls


class Refused(OddsmithError):
    """The exchange said no, and would say so again."""


class Temporary(OddsmithError):
    """Nothing was done, and the same request may work later."""


class OutcomeUnknown(OddsmithError, code="OUTCOME_UNKNOWN"):
    """It may have run. If it has a `retry_id`, sending it again under that id is safe."""

    retry_id: str | None = None


class NoAnswer(OutcomeUnknown):
    """The exchange's own answer never came, so the request may even be on its way still."""

    STARTS_WITHIN_S: ClassVar = 5.0  # The exchange's deadline of 4 s, and 1 s for its clocks.


class UnexpectedReply(OddsmithError, code="UNEXPECTED_REPLY"):
    """What answered does not speak Oddsmith's protocol."""


class ClientClosed(OddsmithError, RuntimeError):
    """The client was closed before the request left."""

    code = "CLIENT_CLOSED"

    def __init__(self, message: str = "the client has been closed") -> None:
        super().__init__(message)


class Unavailable(Temporary, code="UNAVAILABLE"): ...


class RateLimited(Temporary, code="RATE_LIMITED"): ...


class StaleBook(Temporary, code="STALE_BOOK"):
    """A live book is out of touch with the exchange. It heals by itself."""


class Malformed(Refused, code="MALFORMED"): ...


class TooLarge(Refused, code="TOO_LARGE"): ...


class Invalid(Refused, code="INVALID"): ...


class Unauthenticated(Refused, code="UNAUTHENTICATED"): ...


class Forbidden(Refused, code="FORBIDDEN"): ...


class NotFound(Refused, code="NOT_FOUND"): ...


class InsufficientFunds(Refused, code="INSUFFICIENT_FUNDS"): ...


class InsufficientPosition(Refused, code="INSUFFICIENT_POSITION"): ...


class MarketNotOpen(Refused, code="MARKET_NOT_OPEN"): ...


class MarketNotClosed(Refused, code="MARKET_NOT_CLOSED"): ...


class AlreadySettled(Refused, code="ALREADY_SETTLED"): ...


class NotSettled(Refused, code="NOT_SETTLED"): ...


class PartOfEvent(Refused, code="PART_OF_EVENT"):
    """The market is an outcome of an event, which is run as one."""


class Changed(Refused, code="CHANGED"):
    """The `token` or `revision` is out of date: look again before deciding."""


class LastOperator(Refused, code="LAST_OPERATOR"):
    """No other user has the operator's role. Send the change again with `confirm` to go ahead."""


class OrderNotOpen(Refused, code="ORDER_NOT_OPEN"):
    order: Order | None = None  # As it ended, if it is yours and the exchange had it to hand.


class GroupTripped(Refused, code="GROUP_TRIPPED"):
    """The order's group has reached its limit, and takes no orders until it is reset."""


class WithdrawalsFrozen(Refused, code="WITHDRAWALS_FROZEN"): ...


class WouldCross(Refused, code="WOULD_CROSS"): ...


class DeadlinePassed(Refused, code="DEADLINE_PASSED"): ...


class IdReused(Refused, code="ID_REUSED"): ...


class AlreadyExists(Refused, code="ALREADY_EXISTS"): ...


class LimitReached(Refused, code="LIMIT_REACHED"): ...


def from_payload(payload: dict[str, Any], retry_after_s: float = 0) -> OddsmithError:
    """A code that is newer than this client becomes a plain `Refused`."""
    kind = _BY_CODE.get(payload["code"], Refused)
    error = kind(payload["message"], payload.get("fields"), retry_after_s)
    error.code = payload["code"]
    if isinstance(error, OrderNotOpen):
        error.order = msgspec.convert(payload.get("order"), Order | None, strict=False)
    return error
