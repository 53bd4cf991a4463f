"""Spotting a cell that was cut in two, because it holds the separator and has no quotes.

The row need not be too long for its header, since people leave out the empty cells at its end.
"""

import re
from typing import Literal, NamedTuple

_FIRST_GROUP = re.compile(r"(?<![\d.:/])[1-9]\d{0,2}$")  # The 1 of 1,000.
_NEXT_GROUP = re.compile(r"\d{3}(?!\d)")
_NUMBER = re.compile(r"\W*[\d.]+\W*")
_WORDS = re.compile(r"\s[^\W\d]|\?")


class Cell(NamedTuple):
    value: str
    kind: Literal["text", "value", "unread"]  # Of its column. A value is an id, number or time.

    @property
    def is_text(self) -> bool:
        return self.kind == "text" or (self.kind == "unread" and any(map(str.isalpha, self.value)))


def splits_number(left: Cell, right: Cell, row_is_short: bool) -> bool:
    """Whether `left,right` reads as one number, as in "Will sales pass 1,000 units?"."""
    if not _FIRST_GROUP.search(left.value):
        return False
    if not _NEXT_GROUP.match(right.value):  # It may still be a question about 2,5%.
        return left.is_text and right.value[0].isdecimal() and right.value.endswith("?")
    has_leading_zero = right.value.startswith("0")
    if left.is_text:
        # A full row with "Rain on May 1" and then a payout of 100 is what a spreadsheet saves.
        is_words = right.kind == "text" or bool(_WORDS.search(right.value))
        return is_words or has_leading_zero or row_is_short
    is_out_of_place = right.kind == "text" or (right.kind == "unread" and has_leading_zero)
    return is_out_of_place and all(_NUMBER.fullmatch(cell.value) for cell in (left, right))


def splits_sentence(left: Cell, right: Cell) -> bool:
    """Whether `left, right` reads as one sentence, as in "Will it rain, or snow?"."""
    if not left.is_text:
        return False
    ends_question = "?" in right.value and not left.value.endswith(("?", ".", "!"))
    adds_year = left.value[-1].isdecimal() and bool(re.match(r"(19|20)\d\d\b", right.value))
    return right.value[0].islower() or ends_question or adds_year
