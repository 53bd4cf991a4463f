"""Text stays text, and the page may load and reach only what is the exchange's own."""

import pytest
from playwright.sync_api import expect

from tests.app.browser.operating import press, running
from tests.harness import ok

HOSTILE = "<img src=x onerror=alert(1)></td><script>alert(2)</script>" + "W" * 40


def policy(response):
    assert response.status_code == 200
    directives = [part.split() for part in response.headers["Content-Security-Policy"].split(";")]
    assert len({name for name, *_ in directives}) == len(directives)
    return {name: sources for name, *sources in directives}


def test_hostile_text_stays_text_and_fits_a_phone_on_every_page_that_shows_it(exchange, visit):
    market = exchange.market(title=HOSTILE, description=HOSTILE, resolutionSource=HOSTILE)
    user = exchange.user(role="operator")
    ok(user.order(market, "yes", 5, 1))
    ok(user.post("/v1/keys", {"label": HOSTILE}))
    ok(user.post("/v1/proposals", {"title": HOSTILE, "description": HOSTILE}))
    ann = visit(caller=user, width=390)

    for path, title in {
        "": "Markets",
        f"markets/{market}": HOSTILE,
        "portfolio": "Portfolio",
        "history": "History",
        "account": user.id,
        "operator/markets": "Run markets",
        "operator/proposals": "Proposals",
        "operator/actions": "Record of actions",
    }.items():
        main = ann.go(path).page.get_by_role("main")
        expect(main.get_by_role("heading", level=1)).to_have_text(title)
        expect(main.get_by_text(HOSTILE).filter(visible=True).first).to_be_visible()
        expect(main.locator("img, script")).to_have_count(0)
        assert ann.page.evaluate("document.documentElement.scrollWidth") == 390, path


def test_a_hostile_outcome_and_name_stay_text_and_fit_a_phone_when_settling(exchange, visit):
    event, (first, _) = exchange.event([{"title": HOSTILE}, {}], subsidy=100)
    ok(exchange.user(name=HOSTILE).order(first, "yes", None, 1, type="market"))
    operator, _ = running(visit, exchange, event, width=390)
    press(operator, event, "Settle")
    operator.dialog.get_by_label("Winner", exact=True).select_option(first)
    expect(operator.dialog.get_by_role("button", name=HOSTILE[:80])).to_be_in_viewport(ratio=1)
    expect(operator.dialog.get_by_role("cell", name=HOSTILE)).to_be_visible()
    expect(operator.dialog.locator("img, script")).to_have_count(0)
    assert operator.dialog.evaluate("(dialog) => dialog.scrollWidth <= dialog.clientWidth")


def test_the_page_allows_no_inline_code_no_framing_and_only_its_own_stream(exchange):
    page = exchange.nobody.get("/")
    assert policy(page) == {
        "default-src": ["'self'"],
        "connect-src": ["'self'", exchange.stream_url().removesuffix("/stream")],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'none'"],
        "frame-ancestors": ["'none'"],
        "require-trusted-types-for": ["'script'"],
        "trusted-types": ["'none'"],
    }
    assert page.headers["X-Content-Type-Options"] == "nosniff"
    assert 'href="/docs"' in page.text


@pytest.mark.parametrize(
    "host", ["a; script-src *", "a *", "a,b", "*", "a'unsafe-inline'", "[:::]"]
)
def test_a_forged_host_adds_nothing_to_the_policy(exchange, host):
    usual = policy(exchange.nobody.get("/"))
    forged = policy(exchange.nobody.request("GET", "/", headers={"Host": host}))
    assert set(forged.pop("connect-src")) <= set(usual.pop("connect-src"))
    assert forged == usual


def test_no_other_site_is_allowed_to_send_a_key(exchange):
    asking = {
        "Origin": "https://elsewhere.example",
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
    }
    answer = exchange.nobody.request("OPTIONS", "/v1/orders", headers=asking)
    assert "Access-Control-Allow-Origin" not in answer.headers
