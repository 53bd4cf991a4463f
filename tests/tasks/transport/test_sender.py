from queue import SimpleQueue

import pytest

from engine.errors import Refusal
from engine.rules.orders import CancelAll
from engine.rules.queries import GetDepth
from tasks.transport import sender as sending
from tasks.transport.sender import Sender


@pytest.fixture
def held_sender(exchange):
    """A sender whose thread is held in a callback until `release` is called."""
    sender, held, gate = Sender(exchange.store), SimpleQueue(), SimpleQueue()
    sender.submit([(GetDepth("none"), None)], lambda outcome: (held.put(1), gate.get()))
    held.get(timeout=20)
    sender.release = lambda: gate.put(1)
    return sender


def test_waiting_commands_share_a_message_and_a_batch_is_never_split(exchange, held_sender):
    market, outcomes = exchange.market(), SimpleQueue()
    for size in (1, 400, 500, 300, 2):
        held_sender.submit([(GetDepth(market), None)] * size, outcomes.put)
    held_sender.release()
    assert [len(outcomes.get(timeout=20)) for _ in range(5)] == [1, 400, 500, 300, 2]
    assert exchange.store.redis.get(f"sender:{held_sender._id}") == b"3"


def test_an_overloaded_sender_refuses_all_but_cancels(exchange, held_sender, monkeypatch):
    monkeypatch.setattr(sending, "MAX_WAITING_COMMANDS", 2)
    read, outcomes = (GetDepth("none"), None), SimpleQueue()
    held_sender.submit([read, read], lambda outcome: None)
    with pytest.raises(Refusal, match="overloaded") as refused:
        held_sender.submit([read], outcomes.put)
    assert refused.value.code == "UNAVAILABLE"
    held_sender.submit([(CancelAll(exchange.user().id), None)], outcomes.put)
    held_sender.release()
    assert outcomes.get(timeout=20)[0].type == "ORDERS_CANCELLED"
