"""Trying again only where it is safe, and ending with the truth about what happened."""

import logging
import random
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from oddsmith.client import errors
from oddsmith.client.errors import NoAnswer, OddsmithError, OutcomeUnknown, Refused, Temporary
from oddsmith.client.request import Repeat, Request, Send

FIRST_PAUSE_S = 0.05
LONGEST_PAUSE_S = 2.0
# These come before the matcher looks for a repeat, so they say nothing about an earlier try.
_AT_THE_DOOR = (errors.Unauthenticated, errors.Forbidden)
_CANCEL_MANY = ("CANCEL_ALL", "DELETE_ORDER_GROUP")

# Sends requests once, and gives a reply or an error for each. It raises a failure of the whole.
Try = Callable[[Sequence[Request[Any]]], Awaitable[list[Any]]]

log = logging.getLogger("oddsmith.client")


def pause_s(failures: int) -> float:
    """It doubles, and varies so that many clients do not all come back at once."""
    return min(FIRST_PAUSE_S * 2.0 ** min(failures, 10), LONGEST_PAUSE_S) * random.uniform(0.5, 1)


class Delivery:
    """The tries of one request, or of one batch."""

    def __init__(
        self,
        requests: Sequence[Request[Any]],
        try_once: Try,
        send: Send,
        sleep: Callable[[float], Awaitable[None]],
    ) -> None:
        self.requests, self._try_once, self._send, self._sleep = requests, try_once, send, sleep
        self.results: list[Any] = [None] * len(requests)
        self.doubted: set[int] = set()  # Writes of which some try may have run.
        self.quiet_at = 0.0  # No try that went unanswered can start after this.
        self.withdrawn: set[int] = set()  # Orders that another call has since set out to cancel.
        self._has_answers = False
        self._is_trying = True

    def could_still_start(self, index: int) -> bool:
        """Whether this request, which is withdrawn, might yet take effect."""
        if self._is_trying:
            return True
        is_answered = not isinstance(self.results[index], OddsmithError | None)
        return not is_answered and index in self.doubted and time.monotonic() < self.quiet_at

    async def run(self, retry_for_s: float) -> list[Any]:
        """A reply or an error for each request. A failure of them all as a whole is raised."""
        give_up_at = time.monotonic() + retry_for_s
        pending, failures = list(range(len(self.requests))), 0
        while pending := await self._try(pending):
            asked_s = max(self.results[index].retry_after_s for index in pending)
            wait_s = max(asked_s, pause_s(failures))
            if time.monotonic() + wait_s >= give_up_at:
                break
            log.info("Trying again in %.2f s: %s", wait_s, self.results[pending[0]])
            await self._sleep(wait_s)
            failures += 1
        left_s = self.quiet_at - time.monotonic()
        if (
            left_s > 0
            and self._has_answers
            and any(r.repeat is Repeat.AGAIN for r in self.requests)
        ):
            # Or a lost try could arrive late, and undo whatever the caller does next.
            await self._sleep(left_s)
        results = [await self._verdict(index) for index in range(len(self.requests))]
        if not self._has_answers and all(isinstance(found, OddsmithError) for found in results):
            raise next((found for found in results if type(found) is OutcomeUnknown), results[0])
        return results

    async def _try(self, pending: list[int]) -> list[int]:
        """Send these once. Returns those that are worth sending again."""
        self._is_trying = True  # Before `withdrawn` is read, so no thread's cancel slips between.
        try:
            pending = [i for i in pending if self.results[i] is None or i not in self.withdrawn]
            return await self._try_and_judge(pending) if pending else []
        except BaseException:  # Such as a cancelled task, whose try goes on without it.
            self.doubted.update(pending)
            self.quiet_at = time.monotonic() + NoAnswer.STARTS_WITHIN_S
            raise
        finally:
            self._is_trying = False

    async def _try_and_judge(self, pending: list[int]) -> list[int]:
        requests = [self.requests[index] for index in pending]
        is_early = time.monotonic() < self.quiet_at
        try:
            answers = await self._try_once(requests)
            self._has_answers = True
        except OddsmithError as error:
            answers = [error] * len(pending)
            if isinstance(error, NoAnswer):
                self.quiet_at = time.monotonic() + NoAnswer.STARTS_WITHIN_S
        for index, request, answer in zip(pending, requests, answers, strict=True):
            if isinstance(answer, OutcomeUnknown) and request.repeat is not Repeat.READ:
                self.doubted.add(index)
            elif is_early and index in self.doubted and _could_change(answer):
                # The lost try may still arrive and fare better. Ask again when it no longer can.
                left_s = self.quiet_at - time.monotonic()
                answer = OutcomeUnknown(answer.message, retry_after_s=left_s)
            self.results[index] = answer
        if any(isinstance(found, OutcomeUnknown) for found in answers) and not _can_repeat(
            requests
        ):
            return []
        again = [i for i in pending if isinstance(self.results[i], Temporary | OutcomeUnknown)]
        done = set(range(len(self.requests))).difference(again)
        return [index for index in again if not self._is_overtaken(index, done)]

    def _is_overtaken(self, index: int, done: set[int]) -> bool:
        """Whether a later message, which has run, was meant to end or change this one's order."""
        name = self.requests[index].fields.get("client_order_id")
        return self.requests[index].target == "CREATE_ORDER" and any(
            later.target in _CANCEL_MANY or later.fields.get("client_order_id") == name
            for later in (self.requests[other] for other in done if other > index)
        )

    async def _verdict(self, index: int) -> Any:
        request, result = self.requests[index], self.results[index]
        if isinstance(result, OutcomeUnknown) and request.repeat is Repeat.READ:
            return errors.Unavailable(result.message.partition(": it may have run")[0])
        if index not in self.doubted or not isinstance(result, OddsmithError):
            return result
        if isinstance(result, Refused) and not isinstance(result, _AT_THE_DOOR):
            if request.recover:
                try:
                    return await request.recover(self._send) or result
                except OddsmithError as error:
                    result = error
            elif request.retry_id:  # The matcher would have known the id, had it run.
                return result
        advice = f"; it is safe to send again under the id {request.retry_id}"
        last = result.message.replace("; nothing was done", "")
        unknown = OutcomeUnknown(
            f"{request.target} may or may not have taken effect{advice if request.retry_id else ''}"
            f" (last try: {last})"
        )
        unknown.retry_id, unknown.__cause__ = request.retry_id, result
        return unknown


def _could_change(answer: object) -> bool:
    lasting = (*_AT_THE_DOOR, errors.OrderNotOpen, errors.AlreadyExists)
    return isinstance(answer, Refused) and not isinstance(answer, lasting)


def _can_repeat(requests: Sequence[Request[Any]]) -> bool:
    """Whether running these twice, in order, comes to the same as running them once."""
    would_undo_orders = False
    amended: set[tuple[object, object]] = set()
    for request in requests:
        if request.repeat is Repeat.NEVER:
            return False
        if request.target == "CREATE_ORDER" and would_undo_orders:
            # The second run would cancel this order and still report it as placed, or would
            # clear the trip that it caused.
            return False
        would_undo_orders |= request.target in (*_CANCEL_MANY, "RESET_ORDER_GROUP")
        if request.target == "AMEND_ORDER":
            name = (request.fields["order_id"], request.fields["client_order_id"])
            if name in amended:
                return False  # It would go back to the earlier price, and might trade there.
            amended.add(name)
    return True
