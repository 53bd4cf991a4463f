import random
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from engine.records import DepthMessage
from oddsmith.local.scratch import wait_for
from persistence.sql import past_books
from tests.app.steps import buy, column, faulted, from_now, rest, take
from tests.app.stream.sockets import socket_to
from tests.harness import ok, refusal


def iso(time_ms):
    return datetime.fromtimestamp(time_ms / 1000, UTC).isoformat(timespec="milliseconds")


def shown(bids, asks):
    def rising(side):
        return sorted(map(list, side.items()), key=lambda level: Decimal(level[0]))

    return rising(bids)[::-1], rising(asks)


def past(user, market, **when):
    book = ok(user.get(f"/v1/markets/{market}/depth", **when))
    return book["bids"], book["asks"]


def churn(user, market, dice, orders=15):
    batch = [
        buy(market, dice.choice(("yes", "no")), dice.randint(1, 60) / 10, dice.randint(1, 30))
        for _ in range(orders)
    ]
    ok(user.post("/v1/batch", batch))


def test_every_message_of_a_stream_is_found_again_through_a_matcher_kill(new_exchange, database):
    exchange, dice = new_exchange(database), random.Random(16)
    market, users = exchange.market(subsidy=1000), [exchange.user(10**6) for _ in range(3)]
    stream, heard = f"depth@{market}", []

    with socket_to(exchange) as socket:
        socket.subscribe(stream)
        first = socket.data(stream)
        for turn in range(130):
            if turn == 25:
                exchange.kill("matcher")
                exchange.run("matcher")
            churn(users[turn % 3], market, dice)
            seq = ok(users[0].get(f"/v1/markets/{market}/depth", levels=1))["seq"]
            while socket.seqs[stream] < seq:
                heard.append((socket.data(stream), shown(socket.bids, socket.asks)))

    assert sum(len(data["b"] + data["a"]) for data, _ in heard[25:]) > 1000  # Past a whole book.
    last_of_its_ms = {data["T"]: book for data, book in heard}
    for data, book in heard:
        assert past(users[0], market, seq=data["seq"]) == book
        assert past(users[0], market, at=iso(data["T"])) == last_of_its_ms[data["T"]]
    messages = [data for data, _ in heard if not data.get("snapshot")]
    opening, *rest_of = users[0].items(f"/v1/markets/{market}/depth-changes", limit=7)
    assert (opening["b"], opening["a"], opening["snapshot"]) == (first["b"], first["a"], True)
    assert rest_of == messages

    period = {"from": iso(messages[40]["T"] + 1), "to": iso(messages[50]["T"])}
    opening, *rest_of = users[0].items(f"/v1/markets/{market}/depth-changes", limit=1, **period)
    assert (opening["b"], opening["a"]) == last_of_its_ms[messages[40]["T"]]
    assert rest_of == [
        data for data in messages if messages[40]["T"] < data["T"] < messages[50]["T"]
    ]


def test_a_book_is_on_record_from_its_markets_creation_and_no_sooner(exchange, market, alice):
    path = f"/v1/markets/{market}/depth"
    made = datetime.fromisoformat(ok(alice.get(f"/v1/markets/{market}"))["createdAt"])
    made_ms = round(made.timestamp() * 1000)
    for price in (4, 5):
        rest(alice, market, "yes", price, 2)

    assert past(alice, market, at=iso(made_ms)) == past(alice, market, seq=0) == ([], [])
    assert past(alice, market, seq=2, levels=1) == ([["5.0", "2"]], [])
    for when in ({"at": iso(made_ms - 1)}, {"seq": 3}):
        assert refusal(alice.get(path, **when)) == (404, "NOT_FOUND")
    assert faulted(alice.get(path, at=iso(made_ms), seq=1)) == ["at"]


def test_a_period_has_the_messages_that_follow_a_wrong_clock(exchange, market, alice):
    now_ms = ok(alice.get(f"/v1/markets/{market}/depth-changes"))["items"][0]["T"]
    times = now_ms + 1, now_ms + 86_400_000, now_ms + 2
    with exchange.store.database.writing() as connection:
        for seq, time_ms in enumerate(times, 1):
            past_books.save(connection, [DepthMessage(market, seq, time_ms, [("1.0", "1")], [])])

    listed = alice.items(f"/v1/markets/{market}/depth-changes", to=iso(now_ms + 3))
    assert column(listed, "seq") == [0, 1, 2, 3]


def test_old_books_are_forgotten_when_the_setting_says_so(new_exchange):
    exchange, dice = new_exchange(BOOK_HISTORY_DAYS=f"{1 / 86_400:.9f}"), random.Random(1)
    market, settled, user = exchange.market(), exchange.market(), exchange.user(10**6)
    exchange.settle(settled, outcome="no")
    for _ in range(30):
        churn(user, market, dice, 100)
        ok(user.delete("/v1/orders"))
    churn(user, market, dice)

    for name in (market, settled):
        path = f"/v1/markets/{name}/depth"
        wait_for(lambda path=path: user.get(path, seq=0).status_code == 404, "it to be forgotten")
    assert past(user, market, at=from_now(1)) == exchange.depth(market) != ([], [])


@pytest.mark.parametrize("order", ["newest", "oldest"])
def test_an_outcomes_chance_is_listed_though_it_never_traded(each_exchange, order):
    _, (traded, untouched, _) = each_exchange.event(3, subsidy=300)
    user, path = each_exchange.user(), f"/v1/markets/{untouched}/chances"
    seen = [ok(user.get(f"/v1/markets/{untouched}"))["chance"]]
    for _ in range(4):
        take(user, traded, "yes", 5)
        seen.append(ok(user.get(f"/v1/markets/{untouched}"))["chance"])

    points = user.items(path, order=order, limit=2)
    points = points if order == "oldest" else points[::-1]
    assert column(points, "chance") == seen == sorted(set(seen), reverse=True)
    period = {"from": points[1]["time"], "to": points[3]["time"], "order": "oldest"}
    assert user.items(path, **period) == points[1:3]
    by_day = user.items(path, interval="1d", order=order, limit=1)
    last_of_each_day = list({point["time"][:10]: point for point in points}.values())
    assert by_day == last_of_each_day[:: 1 if order == "oldest" else -1]
