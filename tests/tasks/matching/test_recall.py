from types import SimpleNamespace

from engine.exchange import Exchange
from engine.rules.orders import CancelOrder
from persistence.reads import history
from tasks.matching import recall


def test_a_slow_database_is_asked_about_old_orders_for_only_a_share_of_the_time(monkeypatch):
    clock_s, asked = [1000.0], []

    def slow_lookup(_store, name):
        asked.append(name)
        clock_s[0] += 0.04

    monkeypatch.setattr(history, "ended_order", slow_lookup)
    monkeypatch.setattr(recall, "time", SimpleNamespace(monotonic=lambda: clock_s[0]))
    monkeypatch.setattr(recall.Errands, "run", lambda _self, errand, _limit_s: errand())
    exchange, recaller = Exchange(), recall.Recall(None)

    def cancel_for_many_users():
        for user in range(100):
            command = CancelOrder(f"user{user}", client_order_id="never placed")
            assert not recaller.ended_order(exchange, command, exchange.apply(command))

    cancel_for_many_users()
    assert len(asked) == 3
    clock_s[0] += 60
    cancel_for_many_users()
    assert len(asked) == 6
