"""Redis or the database goes away, or falls behind."""

from oddsmith.local.scratch import wait_for
from tasks.monitoring import status
from tasks.monitoring.auditing import run_audit
from tests.app.stream.sockets import socket_to
from tests.harness import ok, refusal
from tests.tasks.matching.test_failover import initiate


def test_trading_goes_on_without_the_database_and_sql_catches_up(new_exchange):
    exchange = new_exchange("postgresql")
    market, a, b = exchange.market(), exchange.user(), exchange.user()
    exchange.kill("postgres")

    ok(a.order(market, "yes", 6, 2))
    assert ok(b.order(market, "no", 4, 2))["executedQty"] == 2
    assert a.cash() == (988, 0)
    assert refusal(a.get("/v1/statement")) == (503, "UNAVAILABLE")
    assert "SQL cannot be written" in wait_for(
        lambda: exchange.store.problems.of("persistence"), "news"
    )

    # With its memory still right, the leader needs no database to come back after Redis does.
    exchange.start("redis")
    exchange.wait_until_ready()
    ok(a.order(market, "yes", 1, 1))

    exchange.start("postgres")
    exchange.wait_until_saved()
    assert len(a.items(f"/v1/markets/{market}/trades")) == 1
    assert run_audit(exchange.store).faults == []


def test_without_redis_callers_get_503_or_504_and_service_returns(new_exchange):
    exchange = new_exchange()
    market, user = exchange.market(), exchange.user()
    ok(user.order(market, "yes", 1, 1))
    exchange.kill("redis")

    assert refusal(user.order(market, "yes", 2, 1))[0] in (503, 504)
    for response in (
        user.order(market, "yes", 2, 1),
        initiate(user, market, 2),
        user.get("/readyz"),
    ):
        assert refusal(response) == (503, "UNAVAILABLE")
        assert response.headers["Retry-After"]
    assert exchange.nobody.get("/healthz").is_success

    exchange.run("redis")
    assert exchange.depth(market) == ([["1.0", "1"]], [])


def test_past_each_bound_orders_are_refused_and_cancels_still_work(new_exchange):
    bounds = {"MAX_JOURNAL_ROWS": 60, "MAX_INBOX_ORDERS": 2, "MAX_OPEN_ORDERS": 2}
    exchange = new_exchange(processes=("web", "matcher"), **bounds)
    market, user = exchange.market(), exchange.user()
    resting = [ok(user.order(market, "yes", 1, 1))["orderId"] for _ in range(2)]
    assert refusal(user.order(market, "yes", 1, 1)) == (409, "LIMIT_REACHED")

    exchange.stop("matcher")
    assert [initiate(user, market, 1).status_code for _ in range(3)] == [201, 201, 503]
    exchange.run("matcher")

    statuses = [user.order(market, "yes", 1, 1, timeInForce="ioc").status_code for _ in range(30)]
    assert (statuses[0], statuses[-1], sorted(statuses)) == (201, 503, statuses)
    assert refusal(initiate(user, market, 1)) == (503, "UNAVAILABLE")
    ok(user.delete(f"/v1/orders/{resting[0]}"))
    assert "new orders are refused at 60" in status.backlog(exchange.store).warnings[0]
    wait_for(lambda: "Backlog: the database is" in exchange.log("matcher"), "the warning")

    exchange.start("persistence")
    exchange.wait_until_saved()
    ok(user.order(market, "yes", 1, 1))


def test_a_redis_that_is_out_of_memory_is_freed_by_saving_the_journal(new_exchange):
    exchange = new_exchange(processes=("web", "matcher"))
    market, user, redis = exchange.market(), exchange.user(), exchange.store.redis
    order = {"market": market, "side": "yes", "price": 1, "quantity": 1, "timeInForce": "ioc"}
    for _ in range(100):
        ok(user.post("/v1/batch", [{"type": "CREATE_ORDER", "data": order}] * 500))
    redis.config_set(
        "maxmemory", redis.info()["used_memory"] - redis.memory_usage("journal", 0) // 3
    )
    assert user.order(market, "yes", 1, 1).status_code in (503, 504)

    exchange.start("persistence")
    exchange.wait_until_saved()
    exchange.wait_until_ready()
    ok(user.order(market, "yes", 1, 1))


def test_a_frozen_database_does_not_hold_up_the_feeds(new_exchange):
    exchange = new_exchange("postgresql", processes=("web", "matcher"))
    market, user = exchange.market(), exchange.user()
    unknown = {"type": "GET_ACCOUNT", "data": {"userId": "stranger"}}
    with socket_to(exchange, exchange.operator) as operator, socket_to(exchange) as watcher:
        watcher.subscribe(f"depth@{market}")
        assert operator.ask(**unknown)[1]["code"] == "NOT_FOUND"
        exchange.processes["postgres"].freeze()
        assert operator.ask(**unknown)[1]["code"] == "UNAVAILABLE"
        ok(user.order(market, "yes", 1, 1))
        watcher.follow_to(ok(user.get(f"/v1/markets/{market}/depth")))
