"""Sign-up, the starting balance and members-only mode."""

import pytest

from tests.app.steps import PASSWORD, column, has
from tests.conftest import CORE
from tests.harness import Caller, Exchange, ok, refusal, unique


@pytest.fixture(scope="module")
def clubhouse():
    settings = {"SIGN_UP": "on", "STARTING_BALANCE": "250.5", "MEMBERS_ONLY": "on"}
    with Exchange(settings={f"ODDSMITH_{name}": text for name, text in settings.items()}) as made:
        yield made.run(*CORE)


@pytest.fixture
def club(clubhouse):
    return clubhouse.http


@pytest.fixture
def market(clubhouse):
    return clubhouse.market()


def sign_up(club, **fields):
    made = ok(Caller(club).post("/v1/users", {"userId": unique("guest")} | fields))
    return Caller(club, made["apiKey"], made["userId"])


def test_sign_up_is_off_by_default_and_the_refusal_says_so(exchange):
    reply = exchange.nobody.post("/v1/users", {"userId": unique("guest")})
    assert refusal(reply) == (401, "UNAUTHENTICATED")
    assert "sign-up is off" in reply.json()["error"]["message"]


def test_a_new_user_has_the_starting_balance_at_once_and_only_once(club):
    for _ in range(3):
        user = sign_up(club)
        assert column(user.items("/v1/statement"), "kind", "amount") == [("deposit", "250.5000")]
    again = Caller(club).post("/v1/users", {"userId": user.id.upper()})
    assert refusal(again) == (409, "ALREADY_EXISTS")
    assert user.cash() == (250.5, 0)


def test_nobody_can_sign_up_as_an_operator(club):
    wish = {"userId": unique("guest"), "role": "OPERATOR"}
    assert refusal(Caller(club).post("/v1/users", wish)) == (401, "UNAUTHENTICATED")
    assert refusal(sign_up(club).post("/v1/users", wish)) == (403, "FORBIDDEN")


def test_only_members_see_the_markets(club, market):
    member, stranger = sign_up(club, password=PASSWORD), Caller(club)
    tails = ("", "/depth", "/trades", "/candles")
    for path in ("/v1/markets", *(f"/v1/markets/{market}{tail}" for tail in tails)):
        assert refusal(stranger.get(path)) == (401, "UNAUTHENTICATED")
        ok(member.get(path))
    has(ok(stranger.get("/v1/exchange")), membersOnly=True, signUp=True, startingBalance="250.5000")
    ok(stranger.get("/readyz"))
    ok(stranger.post("/v1/sessions", {"userId": member.id, "password": PASSWORD}))
