"""Every way in which the exchange says no."""

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from engine.public.replies import Order

Code = Literal[
    "MALFORMED",
    "TOO_LARGE",
    "INVALID",
    "UNAUTHENTICATED",
    "FORBIDDEN",
    "NOT_FOUND",
    "INSUFFICIENT_FUNDS",
    "INSUFFICIENT_POSITION",
    "MARKET_NOT_OPEN",
    "MARKET_NOT_CLOSED",
    "ALREADY_SETTLED",
    "ORDER_NOT_OPEN",
    "WOULD_CROSS",
    "DEADLINE_PASSED",
    "ID_REUSED",
    "ALREADY_EXISTS",
    "LIMIT_REACHED",
    "GROUP_TRIPPED",
    "WITHDRAWALS_FROZEN",
    "NOT_SETTLED",
    "PART_OF_EVENT",
    "CHANGED",
    "LAST_OPERATOR",
    "RATE_LIMITED",
    "UNAVAILABLE",
    "OUTCOME_UNKNOWN",
]


class Refusal(Exception):
    """An expected no. A rule raises it before it has changed anything."""

    def __init__(
        self,
        code: Code,
        message: str,
        fields: dict[str, list[str]] | None = None,
        order: "Order | None" = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.fields = fields
        self.order = order  # With ORDER_NOT_OPEN: as it ended.


def invalid(field: str, problem: str) -> Refusal:
    return Refusal("INVALID", f"{field} {problem}", {field: [problem]})


def no_such(kind: str, name: str, in_another_case: str | None) -> Refusal:
    hint = f"; did you mean {in_another_case}?" if in_another_case else ""
    return Refusal("NOT_FOUND", f"there is no {kind} {name}{hint}")
