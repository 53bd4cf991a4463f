"""Whatever is wrong with a request, the reply says what, and nothing changes."""

import json

import pytest

from tasks.messages.parsing import MAX_BODY_BYTES
from tests.app.steps import faulted, has, outcomes
from tests.harness import ok, refusal, unique


@pytest.fixture(scope="module")
def market(shared_exchange):
    return shared_exchange("sqlite").market()


@pytest.fixture(scope="module")
def trader(shared_exchange):
    return shared_exchange("sqlite").user()


@pytest.fixture
def user(trader):
    """Someone whose account the test must leave untouched."""
    before = ok(trader.get("/v1/account"))
    yield trader
    assert ok(trader.get("/v1/account")) == before


def spelt(fields, **literals):
    """A JSON object in which some values are written exactly as given."""
    texts = {name: json.dumps(value) for name, value in fields.items()} | literals
    return "{" + ",".join(f'"{name}":{text}' for name, text in texts.items()) + "}"


def order_text(market, /, **literals):
    return spelt({"market": market, "side": "yes", "price": 5, "quantity": 1}, **literals)


def cases(table):
    return [
        pytest.param(name, text, id=f"{name}={text[:24]!a}")
        for name, texts in table.items()
        for text in texts
    ]


NO_NUMBERS = [
    "true", "null", "[]", "{}", '""', '" 1"', '"1_0"', '"0x1"', '"\u0661"', '"1\\n"', "0", "-1",
    "-0.0", "NaN", '"NaN"', "Infinity", "-Infinity", '"1e999"', "1e999", "1e999999999",
    "1e-999999999", "1e99999999999999999999", "1e-99999999999999999999", "9" * 5000,
    "1." + "0" * 60 + "1",
]  # fmt: skip
NO_IDS = ['""', "7", '"a\\u0000"', '"\\ud800"', '"é"', '"a\\n"', f'"{"a" * 129}"']
NO_TIMES = [
    '"2100-01-01T00:00:00"', '"2100-01-01"', '"soon"', "4102444800000", '"\\ud800"', "[]",
    '"9999-12-31T23:59:59-23:59"', '"0001-01-01T00:00:00+23:59"', '"2100-02-30T00:00:00Z"',
]  # fmt: skip
BAD_ORDERS = {
    "quantity": [*NO_NUMBERS, "1.9", "1000000001"],
    "price": [*NO_NUMBERS, "5.55", "5.00001", "10", "10.1"],
    "market": [*NO_IDS, '"a b"', '".."', '"a@b"', f'"{"a" * 65}"', "null"],
    "clientOrderId": NO_IDS,
    "userId": [text for text in NO_IDS if text != r'"a\n"'],  # A user id is trimmed.
    "side": ['"buy"', '""', "1", '["yes"]', "null"],
    "timeInForce": ['"day"'],
    "postOnly": ['"true"', "1"],
    "maxCost": ["5"],
    "expiresAt": NO_TIMES,
    "colour": ['"red"', "null"],
    "Price": ["5"],
    "time_in_force": ['"ioc"'],
    "_schema": ["1"],
}


@pytest.mark.parametrize(("name", "text"), cases(BAD_ORDERS))
def test_a_bad_field_of_an_order_is_named(market, user, name, text):
    body = order_text(market, **{name: text})
    assert faulted(user.request("POST", "/v1/orders", content=body)) == [name]


BAD_MARKETS = {
    "title": ['""', '"  "', '"a\\u0000"', '"\\udfff"', '"a\\nb"', f'"{"a" * 301}"', "1", "null"],
    "description": ['"\\u0000"', '"\\ud83d"', '"\\u001b[2J"'],
    "payout": ["0", "1.001", "1e7", "NaN"],
    "tick": ["0", "0.3", "0.00001", "0.0001", "10", "20"],
    "feeRate": ["-0.01", "0.2501", "1e-7"],
    "closesAt": ['"2020-01-01T00:00:00Z"'],
}


@pytest.mark.parametrize(("name", "text"), cases(BAD_MARKETS))
def test_a_bad_field_of_a_market_is_named(exchange, name, text):
    market = unique("market")
    body = spelt({"market": market, "title": "Will it?"}, **{name: text})
    assert faulted(exchange.operator.request("POST", "/v1/markets", content=body)) == [name]
    assert refusal(exchange.nobody.get(f"/v1/markets/{market}")) == (404, "NOT_FOUND")


@pytest.mark.parametrize(
    ("name", "text"), cases({"amount": ["0", "-5", "0.00001", "1e14"], "txnId": [*NO_IDS, "null"]})
)
def test_a_bad_field_of_a_deposit_is_named(exchange, user, name, text):
    body = spelt({"userId": user.id, "amount": 1, "txnId": unique("txn")}, **{name: text})
    assert faulted(exchange.operator.request("POST", "/v1/deposits", content=body)) == [name]


@pytest.mark.parametrize("quantity", ['"10"', "10.0", "1e1", '"10.00"'])
def test_any_spelling_of_a_whole_number_or_an_enum_is_read(exchange, alice, quantity):
    enums = {"side": '"YES"', "action": '"Buy"', "type": '"LIMIT"', "timeInForce": '"GTC"'}
    body = order_text(exchange.market(), quantity=quantity, price='"5.50"', **enums)
    ok(alice.request("POST", "/v1/orders", content=body))
    has(ok(alice.get("/v1/orders/open"))[0], side="yes", quantity=10, price=5.5)


def test_every_bad_field_is_named_at_once(user):
    assert faulted(user.post("/v1/orders", {"price": "x", "quantity": 0})) == [
        "market", "price", "quantity", "side",
    ]  # fmt: skip


def test_a_field_name_that_cannot_be_printed_is_escaped(market, user):
    body = order_text(market, **{"\\ud800\\u0000" + "x" * 5000: "1"})
    (name,) = faulted(user.request("POST", "/v1/orders", content=body))
    assert name.startswith("\\ud800\\x00x")
    assert len(name) < 100


def test_a_huge_number_spoils_only_its_own_message_in_a_batch(market, user):
    huge = spelt({"type": "CREATE_ORDER"}, data=order_text(market, price="1e" + "9" * 30))
    reply = user.request("POST", "/v1/batch", content=f'[{huge},{{"type":"GET_ACCOUNT"}}]')
    assert outcomes(reply) == ["INVALID", "ACCOUNT"]


@pytest.mark.parametrize("path", ["/v1/orders", "/v1/batch", "/order/initiate"])
@pytest.mark.parametrize(
    "body",
    [b"{", b"a=1", b"{} {}", b"\xff\xfe{\x00}\x00", b'{"a":"\xed\xa0\x80"}', b'{"a":"\x00"}',
     b"[" * 200_000, b'{"a":' * 100_000, b"[1e99999999999999999999," + b"[" * 200_000],
    ids=lambda body: ascii(body[:12]),
)  # fmt: skip
def test_what_is_not_json_is_malformed(user, path, body):
    assert refusal(user.request("POST", path, content=body)) == (400, "MALFORMED")


@pytest.mark.parametrize("body", ["[]", "null", "7", '"order"', "[" * 500 + "]" * 500], ids=len)
def test_json_that_is_not_an_object_is_invalid(user, body):
    assert refusal(user.request("POST", "/v1/orders", content=body)) == (422, "INVALID")


def in_chunks(body):
    return (body[start : start + 50_000] for start in range(0, len(body), 50_000))


@pytest.mark.parametrize("send", [bytes, in_chunks])
@pytest.mark.parametrize("size", [MAX_BODY_BYTES + 1, MAX_BODY_BYTES + 2, 3 * MAX_BODY_BYTES])
def test_an_oversized_body_is_refused_though_it_starts_with_an_order(market, user, send, size):
    body = order_text(market).encode().ljust(size)
    assert refusal(user.request("POST", "/v1/orders", content=send(body))) == (413, "TOO_LARGE")


@pytest.mark.parametrize("send", [bytes, in_chunks])
def test_a_refusal_keeps_the_connection_or_says_that_it_closes(exchange, send):
    def post(size):
        return exchange.nobody.request("POST", "/v1/orders", content=send(b" " * size))

    first, second, last = post(MAX_BODY_BYTES), post(MAX_BODY_BYTES), post(11 * MAX_BODY_BYTES)
    assert [reply.status_code for reply in (first, second, last)] == [401] * 3
    assert first.extensions["network_stream"] is second.extensions["network_stream"]
    assert last.headers["Connection"] == "close"


@pytest.mark.parametrize("send", [bytes, in_chunks])
def test_a_body_of_the_largest_size_is_read_to_its_end(exchange, alice, send):
    body = order_text(exchange.market()).encode().rjust(MAX_BODY_BYTES)
    assert alice.request("POST", "/v1/orders", content=send(body)).status_code == 201


def test_an_object_with_thousands_of_fields_gets_a_short_reply(user):
    reply = user.post("/v1/orders", {f"field{number}": 1 for number in range(5000)})
    assert refusal(reply) == (413, "TOO_LARGE")
    assert len(reply.content) < 200


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("/v1/orders?limit=0", "limit"),
        ("/v1/orders?limit=1001", "limit"),
        ("/v1/orders?limit=1&limit=2", "limit"),
        ("/v1/orders?status=done", "status"),
        ("/v1/orders?clientOrderId=%00", "clientOrderId"),
        ("/v1/orders?Market=a", "Market"),
        ("/v1/orders/%00", "orderId"),
        ("/v1/fills?after=x", "after"),
        ("/v1/markets?q=%00", "q"),
        ("/v1/markets/%ff%fe", "market"),
        ("/v1/markets/a%0ab/trades", "market"),
        ("/v1/markets/a/depth?levels=0", "levels"),
        ("/v1/markets/a/depth?market=b", "market"),
        ("/v1/markets/a/candles?interval=2m", "interval"),
    ],
)
def test_a_bad_part_of_a_url_is_named(user, url, name):
    assert faulted(user.get(url)) == [name]


def test_a_forged_cursor_is_refused_or_shows_only_what_the_caller_may_see(each_exchange):
    market, other, user = each_exchange.market(), each_exchange.user(), each_exchange.user(cash=0)
    ok(other.order(market, "yes", 5, 1))
    own = ["/v1/orders", "/v1/orders?clientOrderId=a", "/v1/fills", "/v1/statement"]
    public = ["/v1/markets", f"/v1/markets/{market}/trades", f"/v1/markets/{market}/candles"]
    for path in (*own, *public, "/v1/keys"):
        url = f"{path}{'&' if '?' in path else '?'}cursor="
        for cursor in ("x", "-1", "0", "1.5", "%00", "1%20OR%201=1", "1e999", 2**63):
            assert faulted(user.get(f"{url}{cursor}")) == ["cursor"]
        page = ok(user.get(f"{url}{2**63 - 1}"))
        assert path not in own or page == {"items": [], "next": None}


@pytest.mark.parametrize("url", ["/v1/nothing", "/v1//orders", "/V1/orders", "/static/%00"])
def test_an_unknown_path_gets_the_usual_error(user, url):
    assert refusal(user.get(url)) == (404, "NOT_FOUND")


def test_a_wrong_method_lists_the_right_ones(user):
    reply = user.request("PUT", "/v1/orders")
    assert refusal(reply) == (405, "NOT_FOUND")
    assert {"GET", "POST", "DELETE"} <= set(reply.headers["Allow"].split(", "))


@pytest.mark.parametrize("header", [b"", b"Bearer", b"Bearer x", b"Basic eDp5", b"Bearer \xff\xfe"])
def test_a_bad_key_is_unauthenticated(exchange, header):
    reply = exchange.http.get("/v1/account", headers={"Authorization": header})
    assert refusal(reply) == (401, "UNAUTHENTICATED")
    assert reply.headers["WWW-Authenticate"] == "Bearer"


@pytest.mark.parametrize("query", ["market=", "market", "userId="])
def test_an_empty_value_in_a_query_is_refused_and_cancels_nothing(market, alice, query):
    ok(alice.order(market, "yes", 1, 1))
    for method, path in (("DELETE", "/v1/orders"), ("GET", "/v1/orders"), ("GET", "/v1/fills")):
        assert faulted(alice.request(method, f"{path}?{query}")) == [query.rstrip("=")]
    assert alice.cash() == (999, 1)
    ok(alice.request("GET", "/v1/markets?q=&cursor="))


def test_an_unknown_market_in_a_filter_is_not_found(market, alice):
    order = ok(alice.order(market, "yes", 1, 1))["orderId"]
    reads = [("GET", path) for path in ("/v1/orders", "/v1/orders/open", "/v1/fills")]
    for method, path in (*reads, ("DELETE", "/v1/orders"), ("DELETE", f"/v1/orders/{order}")):
        reply = alice.request(method, path, params={"market": market.upper()})
        assert refusal(reply) == (404, "NOT_FOUND"), path
        assert f"did you mean {market}?" in reply.text
    assert alice.items("/v1/fills", market=market) == []


def test_a_comma_in_a_number_is_named(market, alice):
    assert "price has a comma" in alice.order(market, "yes", "6,5", 1).text
