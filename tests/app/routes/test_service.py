"""What the exchange says about itself."""

import json
import re

import pytest

from app.routes import GROUPS
from tests.app.steps import has
from tests.harness import Caller, ok


def test_the_exchange_gives_its_version_limits_and_stream_address(exchange):
    described = ok(exchange.nobody.get("/v1/exchange"))
    assert re.fullmatch(r"\d+\.\d+\.\d+", described["version"])
    has(described, streamUrl=exchange.stream_url(), signUp=False, membersOnly=False)
    has(described["limits"], batchSize=500, pageSize=1000, quantity=10**9)
    assert described["limits"]["openOrders"] >= 10_000


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/v1/exchange", "/openapi.json", "/docs"])
@pytest.mark.parametrize("key", [None, "long-since-revoked"])
def test_health_and_documents_need_no_working_key(exchange, path, key):
    assert Caller(exchange.http, key).get(path).status_code == 200


def test_the_openapi_document_has_every_route_and_no_loose_ends(exchange):
    document = ok(exchange.nobody.get("/openapi.json"))
    operations = {
        (method.upper(), path): operation
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    }
    assert set(operations) == {(r.method, r.path) for group in GROUPS for r in group.all}
    assert len({operation["operationId"] for operation in operations.values()}) == len(operations)
    for (_, path), operation in operations.items():
        assert operation["summary"]
        in_path = {one["name"] for one in operation.get("parameters", ()) if one["in"] == "path"}
        assert in_path == set(re.findall(r"{(\w+)}", path))
    for kind, name in re.findall(r'"\$ref": "#/components/(\w+)/([^"]+)"', json.dumps(document)):
        assert name in document["components"][kind]
        assert re.fullmatch(r"[\w.-]+", name)


def test_the_openapi_document_describes_a_real_order(exchange, market, alice):
    document = ok(exchange.nobody.get("/openapi.json"))
    operation = document["paths"]["/v1/orders"]["post"]
    body = operation["requestBody"]["content"]["application/json"]["schema"]
    assert sorted(body["required"]) == ["market", "side"]
    assert {"200", "201"} <= set(operation["responses"])
    shape = document["components"]["schemas"]["OrderPlaced"]
    placed = ok(alice.order(market, "yes", 5, 1))
    assert set(shape["required"]) <= set(placed) <= set(shape["properties"])


def test_the_stream_address_follows_what_a_proxy_reports(exchange):
    headers = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "odds.example"}
    described = ok(exchange.nobody.request("GET", "/v1/exchange", headers=headers))
    assert described["streamUrl"] == "wss://odds.example/stream"


def test_the_stream_address_keeps_a_host_with_an_underscore(exchange):
    described = ok(exchange.nobody.request("GET", "/v1/exchange", headers={"Host": "odds_web:80"}))
    assert described["streamUrl"] == "ws://odds_web:80/stream"
