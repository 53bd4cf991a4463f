"""Every route, tried by everyone. Each request is about one user, the owner, and their things."""

import json
import re
from functools import partial

import pytest

from app.routes import GROUPS
from tests.app.steps import PASSWORD, new_key, rest, take
from tests.harness import Exchange, ok, unique

CALLERS = ("nobody", "other user", "read-only owner", "read-only operator", "owner", "operator")

# The status that each caller gets, in the order above; 0 stands for success.
ANYONE = (0, 0, 0, 0, 0, 0)
OWNER_READS = (401, 403, 0, 0, 0, 0)
OWNER_WRITES = (401, 403, 403, 403, 0, 0)
OPERATOR_READS = (401, 403, 403, 0, 403, 0)
OPERATOR_WRITES = (401, 403, 403, 403, 403, 0)

OWNER = {"userId": "{userId}"}
ORDER = {"market": "{market}", "side": "yes", "price": 1, "quantity": 1}
INITIATED = {"event_id": "{market}", "l1_expected_price": 1, "l1_order_quantity": 1}
TRANSFER = {"amount": "0.01", "txnId": "{new}"}
OUTCOMES = [{"market": "{new}-" + name, "title": name} for name in "ab"]
# No worker sends to it.
WEBHOOK = {"url": "http://127.0.0.1/", "topics": ["market.corrected"]}
WINNER = {"winner": "{event}-0"}

ROUTES = {
    "POST /v1/orders": (OWNER_WRITES, OWNER | ORDER),
    "DELETE /v1/orders/{orderId}": (OWNER_WRITES, OWNER),
    "PATCH /v1/orders/{orderId}": (OWNER_WRITES, OWNER | {"price": 2}),
    "DELETE /v1/orders": (OWNER_WRITES, OWNER),
    "GET /v1/orders/open": (OWNER_READS, OWNER),
    "POST /v1/batch": (OWNER_WRITES, OWNER | ORDER),
    "POST /order/initiate": (OWNER_WRITES, INITIATED | {"offer_type": "no", "userid": "{userId}"}),
    "GET /v1/orders": (OWNER_READS, OWNER),
    "GET /v1/orders/{orderId}": ((401, 404, 0, 0, 0, 0), {}),
    "GET /v1/fills": (OWNER_READS, OWNER),
    "GET /v1/orders/{orderId}/queue": (OWNER_READS, OWNER),
    "POST /v1/order-groups": (OWNER_WRITES, OWNER | {"group": "{new}"}),
    "GET /v1/order-groups": (OWNER_READS, OWNER),
    "GET /v1/order-groups/{group}": (OWNER_READS, OWNER),
    "POST /v1/order-groups/{group}/reset": (OWNER_WRITES, OWNER),
    "DELETE /v1/order-groups/{group}": (OWNER_WRITES, OWNER),
    "GET /v1/markets/{market}/depth-changes": (ANYONE, {}),
    "GET /v1/markets/{market}/chances": (ANYONE, {}),
    "GET /v1/questions": (ANYONE, {}),
    "GET /v1/tags": (ANYONE, {}),
    "POST /v1/suggested-ids": (OPERATOR_READS, {"title": "Will it?"}),
    "GET /v1/ledger": (OPERATOR_READS, {}),
    "GET /v1/balances": (OPERATOR_READS, {}),
    "PUT /v1/users/{userId}/withdrawals": (OPERATOR_WRITES, {"frozen": True}),
    "GET /v1/exchange/status": (ANYONE, {}),
    "POST /v1/exchange/pause": (OPERATOR_WRITES, {}),
    "POST /v1/exchange/resume": (OPERATOR_WRITES, {}),
    "GET /v1/markets": (ANYONE, {}),
    "GET /v1/markets/{market}": (ANYONE, {}),
    "GET /v1/markets/{market}/depth": (ANYONE, {}),
    "GET /v1/markets/{market}/trades": (ANYONE, {}),
    "GET /v1/markets/{market}/candles": (ANYONE, {}),
    "POST /v1/markets": (OPERATOR_WRITES, {"market": "{new}", "title": "Will it?"}),
    "PATCH /v1/markets/{market}": (OPERATOR_WRITES, {"title": "Did it?"}),
    "POST /v1/markets/{market}/pause": (OPERATOR_WRITES, {}),
    "POST /v1/markets/{market}/resume": (OPERATOR_WRITES, {}),
    "POST /v1/markets/{market}/close": (OPERATOR_WRITES, {}),
    "GET /v1/markets/{market}/settlement-preview": (OPERATOR_READS, {"outcome": "yes"}),
    "POST /v1/markets/{market}/settle": (OPERATOR_WRITES, {"outcome": "yes"}),
    "GET /v1/markets/{market}/revisions": (ANYONE, {}),
    "POST /v1/markets/{market}/subsidy": (OPERATOR_WRITES, TRANSFER | {"amount": 100}),
    "GET /v1/markets/{market}/correction-preview": (OPERATOR_READS, {"outcome": "no"}),
    "POST /v1/markets/{market}/correct": (OPERATOR_WRITES, {"outcome": "no", "note": "A slip"}),
    "GET /v1/events": (ANYONE, {}),
    "GET /v1/events/{event}": (ANYONE, {}),
    "GET /v1/events/{event}/revisions": (ANYONE, {}),
    "POST /v1/events/{event}/convert": (
        OWNER_WRITES,
        OWNER | {"markets": ["{event}-0"], "quantity": 1},
    ),
    "POST /v1/events": (
        OPERATOR_WRITES,
        {"event": "{new}", "title": "Which?", "outcomes": OUTCOMES},
    ),
    "PATCH /v1/events/{event}": (OPERATOR_WRITES, {"title": "Which one?"}),
    "POST /v1/events/{event}/pause": (OPERATOR_WRITES, {}),
    "POST /v1/events/{event}/resume": (OPERATOR_WRITES, {}),
    "POST /v1/events/{event}/close": (OPERATOR_WRITES, {}),
    "POST /v1/events/{event}/subsidy": (OPERATOR_WRITES, TRANSFER),
    "GET /v1/events/{event}/settlement-preview": (OPERATOR_READS, WINNER),
    "POST /v1/events/{event}/settle": (OPERATOR_WRITES, WINNER),
    "GET /v1/events/{event}/correction-preview": (OPERATOR_READS, WINNER),
    "POST /v1/events/{event}/correct": (OPERATOR_WRITES, WINNER | {"note": "A slip"}),
    "GET /v1/overdrawn": (OPERATOR_READS, {}),
    "GET /v1/account": (OWNER_READS, OWNER),
    "GET /v1/positions": (OWNER_READS, OWNER),
    "GET /v1/statement": (OWNER_READS, OWNER),
    "POST /v1/deposits": (OPERATOR_WRITES, OWNER | TRANSFER),
    "POST /v1/withdrawals": (OPERATOR_WRITES, OWNER | TRANSFER),
    "GET /v1/fees": (OPERATOR_READS, {}),
    "POST /v1/fees/withdrawals": (OPERATOR_WRITES, TRANSFER),
    "GET /v1/fees/withdrawals": (OPERATOR_READS, {}),
    "POST /v1/users": (OPERATOR_WRITES, {"userId": "{new}"}),
    "GET /v1/users": (OPERATOR_READS, {}),
    "PATCH /v1/users/{userId}": (OPERATOR_WRITES, {"role": "operator"}),
    "PUT /v1/users/{userId}/password": (OWNER_WRITES, {"password": PASSWORD}),
    "POST /v1/sessions": (ANYONE, OWNER | {"password": PASSWORD}),
    "GET /v1/users/{userId}/password": (OWNER_READS, {}),
    "GET /v1/sessions": ((401, 0, 0, 0, 0, 0), {}),
    "DELETE /v1/sessions": ((401, 403, 403, 403, 403, 403), {}),  # None of them is a session.
    "POST /v1/keys": (OWNER_WRITES, OWNER),
    "GET /v1/keys": (OWNER_READS, OWNER),
    "DELETE /v1/keys/{keyId}": (OWNER_WRITES, OWNER),
    "DELETE /v1/keys": (OWNER_WRITES, OWNER),
    "GET /v1/users/{userId}": (OWNER_READS, {}),
    "POST /v1/invitations": (OPERATOR_WRITES, {}),
    "GET /v1/invitations": (OPERATOR_READS, {}),
    "DELETE /v1/invitations/{invitationId}": (OPERATOR_WRITES, {}),
    "POST /v1/invitations/look-up": (ANYONE, {"invitation": "{token}"}),
    "POST /v1/imports/people": (OPERATOR_WRITES, {"file": "aWQKYW5u"}),  # "id", and under it "ann".
    "GET /v1/leaderboard": (OPERATOR_READS, {}),
    "GET /v1/calibration": (ANYONE, {}),
    "POST /v1/markets/{market}/comments": (OWNER_WRITES, OWNER | {"text": "Hm"}),
    "POST /v1/events/{event}/comments": (OWNER_WRITES, OWNER | {"text": "Hm"}),
    "GET /v1/markets/{market}/comments": (ANYONE, {}),
    "GET /v1/events/{event}/comments": (ANYONE, {}),
    "DELETE /v1/comments/{commentId}": (OWNER_WRITES, {}),
    "POST /v1/proposals": (OWNER_WRITES, OWNER | {"title": "Will it?"}),
    "GET /v1/proposals": (OWNER_READS, OWNER),
    "DELETE /v1/proposals/{proposalId}": (OWNER_WRITES, {}),
    "POST /v1/proposals/{proposalId}/accept": (OPERATOR_WRITES, {"market": "{new}"}),
    "POST /v1/proposals/{proposalId}/decline": (OPERATOR_WRITES, {}),
    "POST /v1/webhooks": (OPERATOR_WRITES, WEBHOOK),
    "GET /v1/webhooks": (OPERATOR_READS, {}),
    "DELETE /v1/webhooks/{webhookId}": (OPERATOR_WRITES, {}),
    "GET /v1/webhooks/{webhookId}/deliveries": (OPERATOR_READS, {}),
    "POST /v1/webhooks/{webhookId}/resend": (OPERATOR_WRITES, {}),
    "GET /v1/operator-actions": (OPERATOR_READS, {}),
    "GET /v1/exchange": (ANYONE, {}),
    "GET /healthz": (ANYONE, {}),
    "GET /readyz": (ANYONE, {}),
    "GET /metrics": (OPERATOR_READS, {}),
    "GET /v1/status": (OPERATOR_READS, {}),
    "DELETE /v1/processes/{processId}": (OPERATOR_WRITES, {}),
}


@pytest.fixture(scope="module")
def exchange():
    with Exchange(settings={"ODDSMITH_WEBHOOK_HOSTS": "127.0.0.1"}) as running:
        yield running.run("web", "matcher", "persistence")


@pytest.fixture(scope="module")
def outsiders(exchange):
    return exchange.user(), new_key(exchange, exchange.user(role="operator"), "read_only")


def test_the_table_has_every_route():
    assert set(ROUTES) == {f"{r.method} {r.path}" for group in GROUPS for r in group.all}


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_serves_only_those_it_should(exchange, outsiders, route):
    (method, path), (expected, fields) = route.split(), ROUTES[route]
    owner = exchange.user(password=PASSWORD) if route == "POST /v1/sessions" else exchange.user()
    (other, watcher), reader = outsiders, new_key(exchange, owner, "read_only")
    market = exchange.market(feeRate=0.1)
    rest(other, market, "no", 5, 1)
    ok(owner.order(market, "yes", 5, 1))
    question, event = f"/v1/markets/{market}", None
    if "{event}" in path:
        event, outcomes = exchange.event(2, subsidy=100)
        question = f"/v1/events/{event}"
        take(owner, outcomes[0], "no", 2)
    if path.endswith("/settle") or "/correct" in path:
        ok(exchange.operator.post(f"{question}/close"))
    if "/correct" in path:
        ok(exchange.operator.post(f"{question}/settle", {"outcome": "refund"}))

    def state():
        return ok(owner.get("/v1/account")), ok(owner.get(question))

    invite = partial(exchange.operator.post, "/v1/invitations")
    makers = {
        "orderId": partial(owner.order, market, "yes", 1, 1),
        "keyId": partial(owner.post, "/v1/keys"),
        "group": partial(owner.post, "/v1/order-groups", {"group": "mine"}),
        "invitationId": invite,
        "token": invite,
        "commentId": partial(owner.post, f"{question}/comments", {"text": "Hm"}),
        "proposalId": partial(owner.post, "/v1/proposals", {"title": "Will it?"}),
        "webhookId": partial(exchange.operator.post, "/v1/webhooks", WEBHOOK),
    }

    def attempt(caller):
        names = {"userId": owner.id, "market": market, "event": event, "new": unique("new")}
        names["processId"] = "gone"
        for name, make in makers.items():
            if f"{{{name}}}" in f"{path} {fields}":
                names[name] = ok(make())[name]
        url = path.format_map(names)
        data = json.loads(re.sub(r"{(\w+)}", lambda found: names[found[1]], json.dumps(fields)))
        if method == "GET":
            return caller.get(url, **data).status_code
        before = state()
        if path == "/v1/batch":
            reply = caller.post(url, [{"type": "CREATE_ORDER", "data": data}])
            forbidden = reply.is_success and reply.json()[0]["payload"].get("code") == "FORBIDDEN"
            status = 403 if forbidden else reply.status_code
        else:
            status = caller.request(method, url, data).status_code
        assert status < 300 or state() == before
        return status

    callers = (exchange.nobody, other, reader, watcher, owner, exchange.operator)
    statuses = [0 if status in (200, 201) else status for status in map(attempt, callers)]
    ok(exchange.operator.post("/v1/exchange/resume"))
    assert dict(zip(CALLERS, statuses, strict=True)) == dict(zip(CALLERS, expected, strict=True))
