import threading

import pytest

from engine.errors import Refusal
from oddsmith.local.scratch import wait_for
from tasks.matching.errands import Errands


def answer_of(errands, name):
    try:
        return errands.run(lambda: "fresh", 10, name)
    except Refusal:
        return None


@pytest.mark.parametrize(("name", "expected"), [("slow", "late"), ("other", "fresh")])
def test_an_overdue_answer_serves_one_retry_of_the_same_errand(name, expected):
    errands, may_end = Errands("no answer"), threading.Event()
    with pytest.raises(Refusal, match="no answer"):
        errands.run(lambda: may_end.wait() and "late", 0, "slow")
    assert answer_of(errands, name) is None
    may_end.set()
    assert wait_for(lambda: answer_of(errands, name), "the errand to end") == expected
    assert answer_of(errands, name) == "fresh"
