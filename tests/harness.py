"""A running exchange as a test sees it: plain HTTP, with short ways to set things up."""

import itertools
from decimal import Decimal
from pathlib import Path

import httpx

from oddsmith.local.scratch import ScratchExchange
from tests.nodes import celery_setup_of

ROOT = Path(__file__).parents[1]

# A second web process that clients are sent to for streams, so that they can fail by themselves.
GATEWAY = "web.gateway"

_numbers = itertools.count(1)


def unique(prefix):
    return f"{prefix}{next(_numbers)}"


def ok(response):
    assert response.is_success, f"{response.status_code} {response.text}"
    return response.json()


def refusal(response):
    """The status and the error code."""
    assert not response.is_success, response.text
    return response.status_code, response.json()["error"]["code"]


class Caller:
    """Someone with a key, or with none. Each method returns httpx's response unless it says."""

    def __init__(self, http, key=None, user_id=None):
        self._http = http
        self.key = key
        self.id = user_id

    def request(self, method, path, json=None, headers=None, **options):
        headers = {"Authorization": f"Bearer {self.key}"} | (headers or {}) if self.key else headers
        return self._http.request(method, path, json=json, headers=headers, **options)

    def get(self, path, **params):
        return self.request("GET", path, params=params or None)

    def delete(self, path, **params):
        return self.request("DELETE", path, params=params or None)

    def post(self, path, json=None):
        return self.request("POST", path, json)

    def patch(self, path, json):
        return self.request("PATCH", path, json)

    def order(self, market, side, price, quantity, **fields):
        data = {"market": market, "side": side, "price": price, "quantity": quantity}
        return self.post("/v1/orders", data | fields)

    def cash(self):
        """Available and locked, as numbers."""
        account = ok(self.get("/v1/account"))
        return Decimal(account["available"]), Decimal(account["locked"])

    def items(self, path, **params):
        """Every item of a paged list."""
        page = ok(self.get(path, **params))
        items = page["items"]
        while page["next"]:
            page = ok(self.get(path, **params, cursor=page["next"]))
            items += page["items"]
        return items


class Exchange(ScratchExchange):
    def __enter__(self):
        super().__enter__()
        self.http = self._exits.enter_context(
            httpx.Client(base_url=self.url(), trust_env=False, timeout=30)
        )
        self.nobody = Caller(self.http)
        self.operator = Caller(self.http, self.operator_key)
        return self

    def start(self, *names):
        if GATEWAY in names:
            self.environment["ODDSMITH_STREAM_URL"] = super().stream_url(GATEWAY)
        super().start(*names)

    def stream_url(self, name=None):
        return super().stream_url(name or (GATEWAY if GATEWAY in self.processes else "web"))

    def run(self, *names):
        """Start processes, and wait until a command gets through."""
        self.start(*names)
        self.wait_until_ready()
        for name in names:
            if name.startswith("web."):
                self.wait_until_ready(name)
        return self

    def celery_setup(self):
        setup = celery_setup_of(self)
        self._exits.callback(setup.app.close)
        assert setup.ready()
        return setup

    def market(self, **fields):
        """A new market's id."""
        data = {"market": unique("market"), "title": "Will it?"} | fields
        return ok(self.operator.post("/v1/markets", data))["market"]

    def event(self, outcomes=5, **fields):
        """A new event's id, and its markets'. `outcomes` is a count, or each one's own fields."""
        name = unique("event")
        own = [{}] * outcomes if isinstance(outcomes, int) else outcomes
        listed = [
            {"market": f"{name}-{n}", "title": f"No. {n}"} | each for n, each in enumerate(own)
        ]
        data = {"event": name, "title": "Which?", "outcomes": listed} | fields
        ok(self.operator.post("/v1/events", data))
        return name, [outcome["market"] for outcome in listed]

    def settle(self, name, kind="markets", **result):
        ok(self.operator.post(f"/v1/{kind}/{name}/close"))
        return ok(self.operator.post(f"/v1/{kind}/{name}/settle", result))

    def correct(self, name, kind="markets", **result):
        return self.operator.post(f"/v1/{kind}/{name}/correct", {"note": "A slip"} | result)

    def user(self, cash=1000, **fields):
        made = ok(self.operator.post("/v1/users", {"userId": unique("user")} | fields))
        if cash:
            deposit = {"userId": made["userId"], "amount": cash, "txnId": unique("txn")}
            ok(self.operator.post("/v1/deposits", deposit))
        return Caller(self.http, made["apiKey"], made["userId"])

    def depth(self, market):
        """Bids and asks."""
        depth = ok(self.operator.get(f"/v1/markets/{market}/depth"))
        return depth["bids"], depth["asks"]
