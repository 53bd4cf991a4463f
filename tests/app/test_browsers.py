"""Telling sessions apart, and knowing whether there is a password."""

import pytest
from flask import Request

from app import browsers
from tests.app.steps import PASSWORD
from tests.harness import Caller, ok

WEBKIT = "AppleWebKit/537.36 (KHTML, like Gecko)"
EDGE = f"Mozilla/5.0 (Windows NT 10.0) {WEBKIT} Chrome/140.0 Safari/537.36 Edg/140.0"


@pytest.mark.parametrize(
    ("agent", "label"),
    [
        (EDGE, "Edge on Windows"),
        (f"Mozilla/5.0 (Linux; Android 10) {WEBKIT} Chrome/140.0 Safari/537", "Chrome on Android"),
        (f"Mozilla/5.0 (iPhone; like Mac OS X) {WEBKIT} Safari/604.1", "Safari on iPhone"),
        ("Mozilla/5.0 (Macintosh; rv:140.0) Gecko/20100101 Firefox/140.0", "Firefox on macOS"),
        ("curl/8.14", ""),
    ],
)
def test_a_browser_is_named_with_its_system(agent, label):
    assert browsers.label_of(Request({"HTTP_USER_AGENT": agent})) == label


def test_a_session_finds_itself_in_the_list_under_its_browser_s_name(exchange):
    login = {"userId": exchange.user(password=PASSWORD).id, "password": PASSWORD}
    made = ok(exchange.nobody.request("POST", "/v1/sessions", login, {"User-Agent": EDGE}))
    session = Caller(exchange.http, made["key"])
    labels = {key["keyId"]: key["label"] for key in session.items("/v1/keys")}
    assert labels[ok(session.get("/v1/sessions"))["keyId"]] == "Edge on Windows"
    assert ok(exchange.operator.get("/v1/sessions"))["keyId"] is None


def test_a_user_can_ask_whether_they_have_a_password(alice):
    path = f"/v1/users/{alice.id}/password"
    assert ok(alice.get(path)) == {"isSet": False}
    ok(alice.request("PUT", path, {"password": PASSWORD}))
    assert ok(alice.get(path)) == {"isSet": True}
