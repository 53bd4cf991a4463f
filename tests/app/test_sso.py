"""Single sign-on: the flow, whose account it opens, and what it refuses."""

import asyncio
import html
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest

from app.sso import provider as provider_module
from app.sso.provider import Provider
from app.sso.views import MAX_STARTS_BY_ADDRESS
from engine.errors import Refusal
from oddsmith.local import ports
from oddsmith.local.scratch import wait_for
from persistence.settings import Settings, SetupError
from tests.app.providers import (
    StandIn,
    enrol,
    mock_provider,
    new_key,
    settings_for,
    signed,
    unsigned,
)
from tests.conftest import CORE
from tests.harness import Caller, Exchange, ok, refusal, unique

# Further web processes of the one exchange. Both use the stand-in, and "web" the real provider.
TAMPERED, STRICT = "web.tampered", "web.strict"
PUBLIC_URL = "https://odds.example.org"
DISCOVERY = "/.well-known/openid-configuration"


@pytest.fixture(scope="module")
def issuer():
    with mock_provider() as issuer:
        yield issuer


@pytest.fixture(scope="module")
def running_stand_in():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def stand_in(running_stand_in):
    running_stand_in.behave()
    return running_stand_in


@pytest.fixture(scope="module")
def exchange(issuer, running_stand_in):
    settings = {
        "ODDSMITH_MEMBERS_ONLY": "on",
        "ODDSMITH_STARTING_BALANCE": "250",
        "ODDSMITH_ACCESS_LOG": "on",
    }
    with Exchange("sqlite", settings | settings_for(issuer)) as exchange:
        exchange.start(*CORE)
        exchange.environment |= settings_for(running_stand_in.issuer)
        exchange.start(TAMPERED)
        exchange.environment |= {
            "ODDSMITH_OIDC_DOMAINS": "example.org, kiln.example",
            "ODDSMITH_PUBLIC_URL": PUBLIC_URL,
            "ODDSMITH_RATE_LIMIT": "1000",
            "ODDSMITH_PUBLIC_RATE_LIMIT": "2",
            "ODDSMITH_TRUSTED_PROXIES": "1",
        }
        exchange.start(STRICT)
        for web in ("web", TAMPERED, STRICT):
            exchange.wait_until_ready(web)
        yield exchange


class Browser:
    """Keeps cookies, and asks one web process for whatever address it is sent to."""

    def __init__(self, exchange, web=TAMPERED):
        self.exchange, self.web, self.cookies = exchange, web, {}
        self.headers = {"X-Forwarded-For": unique("address")}
        if web == STRICT:
            self.headers |= {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "odds.example.org"}

    def get(self, url):
        _, _, path, query, _ = urlsplit(url)
        cookie = "; ".join(map("=".join, self.cookies.items()))
        request = httpx.Request(
            "GET",
            f"{self.exchange.url(self.web)}{path}?{query}",
            headers=self.headers | {"Cookie": cookie},
        )
        response = self.exchange.http.send(request)
        for line in response.headers.get_list("Set-Cookie"):
            self.cookies.update([line.split(";")[0].split("=")])
        return response

    def start(self, query=""):
        response = self.get(f"/sso/start?{query}")
        assert response.status_code == 303, response.text
        return response.headers["Location"]

    def sign_on(self, stand_in, **claims):
        stand_in.claims = claims
        return self.get(stand_in.approve(self.start()))


def user_of(exchange, response):
    assert response.status_code == 303, response.text
    key = re.search("oddsmith.handover=([^;]+)", response.headers["Set-Cookie"])[1]
    user = Caller(exchange.http, key)
    user.id = ok(user.get("/v1/sessions"))["userId"]
    return user


def cause_of(response, status=403):
    assert response.status_code == status, response.text
    assert "Set-Cookie" not in response.headers
    return html.unescape(re.search('role="alert">(.*)</p>', response.text)[1])


@pytest.fixture
def sign_on(exchange, issuer):
    """The user that someone with these claims at the real provider becomes."""

    def sign_on(**claims):
        browser = Browser(exchange, "web")
        approved = exchange.http.post(browser.start(), data={"sub": enrol(issuer, **claims)})
        assert approved.is_redirect, approved.text
        return user_of(exchange, browser.get(approved.headers["Location"]))

    return sign_on


def address():
    return unique("kim") + "@example.org"


def verified(email):
    return {"email": email, "email_verified": True}


def test_a_first_sign_on_makes_a_funded_trader_whom_later_ones_find(exchange, sign_on):
    email, subject = unique("O'Neil") + "@Example.org", unique("subject")
    user = sign_on(sub=subject, name=" Zoë\u202e\n 李 ", **verified(email))
    shown = ok(user.get(f"/v1/users/{user.id}"))
    assert (user.id, shown["name"], shown["role"]) == (email.lower(), "Zoë 李", "trader")
    assert (shown["joined"], shown["email"]) == (True, email.lower())
    wait_for(lambda: user.cash() == (250, 0), "the starting balance")

    again = sign_on(sub=subject, **verified(address()))
    assert (again.id, again.cash()) == (user.id, (250, 0))
    assert [key["kind"] for key in user.items("/v1/keys")] == ["session", "session"]
    assert user.key not in exchange.log("web")


def test_a_recorded_address_links_its_account_once_and_ends_its_invitations(exchange, sign_on):
    email = address()
    owner = exchange.user(email=email)
    token = ok(exchange.operator.post("/v1/invitations", {"userId": owner.id}))["token"]
    assert sign_on(**verified(email.upper())).id == owner.id
    looked_up = exchange.nobody.post("/v1/invitations/look-up", {"invitation": token})
    assert refusal(looked_up) == (403, "FORBIDDEN")
    assert sign_on(**verified(email)).id.startswith("sso-")


def test_an_account_can_be_linked_at_each_issuer_whose_subjects_are_its_own(
    exchange, sign_on, stand_in
):
    email, subject = address(), unique("subject")
    owner = exchange.user(email=email)
    assert sign_on(sub=subject, **verified(email)).id == owner.id
    assert user_of(exchange, Browser(exchange).sign_on(stand_in, sub=subject)).id != owner.id
    assert user_of(exchange, Browser(exchange).sign_on(stand_in, email=email)).id == owner.id


@pytest.mark.parametrize("is_recorded", [True, False])
@pytest.mark.parametrize(
    ("spell", "flag"),
    [
        (str, False),
        (str, None),
        (str, "true"),
        (str, 1),
        (lambda email: email.replace("k", "\N{KELVIN SIGN}"), True),
        (lambda email: f"{email} ", True),
        (lambda email: [email], True),
    ],
)
def test_a_doubtful_address_neither_links_nor_becomes_an_id(
    exchange, stand_in, spell, flag, is_recorded
):
    email = address()
    if is_recorded:
        exchange.user(cash=0, email=email)
    response = Browser(exchange).sign_on(stand_in, email=spell(email), email_verified=flag)
    assert user_of(exchange, response).id.startswith("sso-")


def test_an_address_that_is_taken_reserved_or_no_valid_id_gives_another_id(exchange, sign_on):
    taken, reserved = address(), address()
    exchange.user(userId=taken.upper())
    ok(exchange.operator.post("/v1/invitations", {"userId": reserved}))
    for email in (taken, reserved, f"a/{address()}", "a" * 60 + address()[-16:]):
        assert sign_on(**verified(email)).id.startswith("sso-")


@pytest.mark.parametrize(("name", "kept"), [("é" * 300, "é" * 100), (["Kim"], ""), ("a\0b", "a b")])
def test_a_name_that_a_form_would_refuse_is_mended(exchange, stand_in, name, kept):
    user = user_of(exchange, Browser(exchange).sign_on(stand_in, name=name))
    assert ok(user.get("/v1/sessions"))["name"] == kept


def test_two_first_sign_ons_at_once_in_one_browser_get_one_account(exchange, stand_in):
    stand_in.claims, browser = {"sub": unique("subject")}, Browser(exchange)
    callbacks = [stand_in.approve(browser.start()) for _ in range(2)]
    with ThreadPoolExecutor() as threads:
        assert len({user_of(exchange, r).id for r in threads.map(browser.get, callbacks)}) == 1


def test_a_sign_on_can_end_at_another_web_process(exchange, stand_in):
    browser = Browser(exchange, STRICT)
    callback = stand_in.approve(browser.start())
    browser.web = TAMPERED
    assert user_of(exchange, browser.get(callback))


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"email": "kim@example.com"}, "not in a domain"),
        ({"email": "kim@sub.example.org"}, "not in a domain"),
        ({"email": "kim@notexample.org"}, "not in a domain"),
        ({"email": "kim@example.org@example.com"}, "no verified email"),
        ({"email": "kim@\N{KELVIN SIGN}iln.example"}, "no verified email"),
        ({"email_verified": False}, "no verified email"),
    ],
)
def test_domains_are_required_at_every_sign_on(exchange, stand_in, claims, cause):
    subject = unique("subject")
    assert user_of(exchange, Browser(exchange, STRICT).sign_on(stand_in, sub=subject))
    assert cause in cause_of(Browser(exchange, STRICT).sign_on(stand_in, sub=subject, **claims))


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"nonce": "another"}, "'nonce'"),
        ({"nonce": None}, "'nonce'"),
        ({"aud": "another"}, "'aud'"),
        ({"aud": "another", "azp": "oddsmith"}, "'aud'"),
        ({"iss": "https://another.example"}, "'iss'"),
        ({"exp": 1_700_000_000}, "expired"),
        ({"sub": "a\0"}, "subject"),
        ({"sub": ""}, "sub"),
    ],
)
def test_a_token_with_a_wrong_claim_is_refused(exchange, stand_in, claims, cause):
    assert cause in cause_of(Browser(exchange).sign_on(stand_in, **claims))


def test_a_token_that_the_provider_s_private_key_did_not_sign_is_refused(exchange, stand_in):
    for sign, cause in [
        (lambda claims: signed(claims, new_key(stand_in.key.kid)), "bad_signature"),
        (lambda claims: signed(claims, new_key("unknown")), "invalid_key_id"),
        (lambda claims: signed(claims, stand_in.shared_key, "HS256"), "algorithm"),
        (lambda claims: unsigned(claims, stand_in.key), "algorithm"),
    ]:
        stand_in.sign = sign
        assert cause in cause_of(Browser(exchange).sign_on(stand_in))


def test_keys_are_kept_until_the_provider_changes_them(exchange, stand_in):
    for kid in ("second", "third", "third"):
        stand_in.key = new_key(kid)
        assert user_of(exchange, Browser(exchange).sign_on(stand_in))
    stand_in.asked.clear()
    assert user_of(exchange, Browser(exchange).sign_on(stand_in))
    assert stand_in.asked == ["/token"]


def test_a_callback_works_only_with_its_state_in_its_browser_and_once(exchange, stand_in):
    browser, other = Browser(exchange), Browser(exchange)
    callback = stand_in.approve(browser.start())
    assert "no sign-on under way" in cause_of(other.get(callback))
    other.start()
    assert "begun elsewhere" in cause_of(other.get(callback))
    assert "begun elsewhere" in cause_of(browser.get(f"{callback}0"))
    assert "begun elsewhere" in cause_of(browser.get(callback.partition("&state")[0]))
    assert user_of(exchange, browser.get(callback))
    assert "was used" in cause_of(browser.get(callback))
    redis = exchange.store.redis
    assert all(0 < redis.ttl(key) <= 600 for key in redis.keys("sso:*"))


def test_a_code_from_another_sign_on_is_refused(exchange, stand_in):
    browser = Browser(exchange)
    stolen = stand_in.approve(Browser(exchange).start()).partition("&")[0]
    own_state = stand_in.approve(browser.start()).partition("&")[2]
    assert "invalid_grant" in cause_of(browser.get(f"{stolen}&{own_state}"))


def test_userinfo_gives_a_missing_address_but_only_of_the_same_subject(exchange, stand_in):
    def sign_on(subject):
        return Browser(exchange).sign_on(stand_in, sub=subject, email=None)

    email, subject = address(), unique("subject")
    stand_in.userinfo = {"sub": subject, **verified(email)}
    assert "sub does not match" in cause_of(sign_on(unique("subject")))
    assert user_of(exchange, sign_on(subject)).id == email
    stand_in.userinfo = {"sub": unique("subject"), "email": address()}
    assert user_of(exchange, sign_on(stand_in.userinfo["sub"])).id.startswith("sso-")


def test_the_provider_s_refusal_is_shown_as_text(exchange):
    browser = Browser(exchange)
    state = dict(parse_qsl(browser.start()))["state"]
    callback = "/sso/callback?error=access_denied&error_description=<b>No</b>&state="
    assert "access_denied" not in cause_of(browser.get(callback))
    response = browser.get(callback + state)
    assert "access_denied: <b>No</b>" in cause_of(response)
    assert "<b>" not in response.text
    assert "trusted-types 'none'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("asked", "reached"),
    [("%23/portfolio", "/#/portfolio"), ("/example.com", "/#/"), ("%23/%0d%0aA:b", "/#/")],
)
def test_a_sign_on_returns_only_to_a_page_of_the_app(exchange, stand_in, asked, reached):
    browser = Browser(exchange)
    response = browser.get(stand_in.approve(browser.start(f"next={asked}")))
    assert response.headers["Location"] == reached


def test_under_https_the_cookies_are_secure_and_set_at_the_public_address(exchange, stand_in):
    browser = Browser(exchange, STRICT)
    del browser.headers["X-Forwarded-Host"]
    moved = browser.start()
    assert moved.startswith(f"{PUBLIC_URL}/sso/start?")
    started = browser.get(moved)
    callback = stand_in.approve(started.headers["Location"])
    assert callback.startswith(f"{PUBLIC_URL}/sso/callback?")
    for response, own in [(started, "HttpOnly"), (browser.get(callback), "Max-Age=60")]:
        cookie, *flags = response.headers["Set-Cookie"].split("; ")
        assert cookie.startswith("__Host-")
        assert {own, "Secure", "SameSite=Lax", "Path=/"} <= set(flags)
        assert response.headers["Cache-Control"] == "no-store"


def test_starts_are_limited_by_address(exchange):
    browser = Browser(exchange, STRICT)
    assert 429 in (browser.get("/sso/start").status_code for _ in range(50))
    browser = Browser(exchange, STRICT)
    counter = f"sso:starts:{browser.headers['X-Forwarded-For']}"
    exchange.store.redis.set(counter, MAX_STARTS_BY_ADDRESS)
    assert "Too many sign-ons" in cause_of(browser.get("/sso/start"), 429)


@pytest.mark.parametrize(
    ("answer", "status", "cause"),
    [
        (lambda: (500, {}), 503, "status 500"),
        (lambda: 1 / 0, 503, "cannot be reached"),
        (lambda: (401, {"error": "invalid_client"}), 403, "invalid_client"),
        (lambda: (200, {"access_token": "a", "token_type": "Bearer"}), 403, "no ID token"),
        (lambda: (200, {"access_token": "a", "id_token": 7}), None, "provider"),
        (lambda: (200, []), None, "provider"),
    ],
)
def test_a_broken_provider_is_named_as_the_cause(exchange, stand_in, answer, status, cause):
    stand_in.instead["/token"] = answer
    response = Browser(exchange).sign_on(stand_in)
    assert response.status_code in (403, 503)
    assert cause in cause_of(response, status or response.status_code)


def test_a_slow_provider_holds_up_nothing_else(exchange, stand_in):
    user, market, release = exchange.user(), exchange.market(), threading.Event()
    stand_in.instead["/token"] = lambda: release.wait(30) and (500, {})
    with ThreadPoolExecutor(6) as threads:
        waiting = [threads.submit(Browser(exchange).sign_on, stand_in) for _ in range(6)]
        wait_for(lambda: stand_in.asked.count("/token") >= 4, "every thread to be taken")
        web = exchange.url(TAMPERED)
        order = {"market": market, "side": "yes", "price": 1, "quantity": 1}
        ok(user.post(f"{web}/v1/orders", order))
        ok(user.post(f"{web}/v1/keys"))
        Browser(exchange).start()
        assert not any(each.done() for each in waiting)
        release.set()
    assert {each.result().status_code for each in waiting} == {503}


def claims_from(issuer, stand_in):
    """A sign-on by a process that has not yet met the provider."""

    async def sign_on():
        provider = Provider(Settings.read(settings_for(issuer)))
        url, _, attempt = await provider.begin(PUBLIC_URL)
        code = dict(parse_qsl(urlsplit(stand_in.approve(url)).query))["code"]
        return await provider.finish(PUBLIC_URL, code, attempt)

    return asyncio.run(sign_on())


def test_a_provider_that_is_down_or_silent_is_named_as_the_cause(stand_in, monkeypatch):
    with pytest.raises(Refusal, match="cannot be reached"):
        claims_from(f"http://127.0.0.1:{ports.free()}", stand_in)
    monkeypatch.setattr(provider_module, "TIMEOUT_S", 0.05)
    release = threading.Event()
    stand_in.instead[DISCOVERY] = lambda: release.wait(30)
    with pytest.raises(Refusal, match="does not answer"):
        claims_from(stand_in.issuer, stand_in)
    release.set()


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        ({"issuer": "https://another.example"}, "not the issuer that is set"),
        ({"authorization_endpoint": "http://login.example"}, "is not https"),
    ],
)
def test_a_wrong_discovery_document_is_refused(stand_in, metadata, cause):
    stand_in.metadata = metadata
    with pytest.raises(Refusal, match=cause):
        claims_from(stand_in.issuer, stand_in)


def test_a_stray_slash_and_a_provider_that_wants_the_secret_in_the_body_work(stand_in):
    stand_in.metadata = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    assert claims_from(f"{stand_in.issuer}/", stand_in)["iss"] == stand_in.issuer


@pytest.mark.parametrize("issuer", ["http://login.example", "http://127.0.0.1.example"])
def test_plain_http_is_only_for_loopback(issuer):
    with pytest.raises(SetupError, match="must start with https"):
        Provider(Settings.read(settings_for(issuer)))


def test_there_is_no_sign_on_while_the_exchange_is_closed_or_has_no_provider(new_exchange):
    plain = new_exchange(processes=())
    plain.kill("redis")
    plain.start("web")
    wait_for(lambda: plain.nobody.get("/healthz"), "the web process")
    for path in ("/sso/start", "/sso/callback"):
        assert "Redis cannot be reached" in cause_of(plain.nobody.get(path), 503)
    plain.start("redis")
    wait_for(lambda: plain.nobody.get("/sso/start").status_code != 503, "it to open")
    assert "not set up" in cause_of(plain.nobody.get("/sso/start"), 404)
