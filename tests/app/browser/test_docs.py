"""The API's reference, in which requests can be tried."""

from playwright.sync_api import expect

from app.routes import GROUPS
from tests.app.browser.visitor import button

READ_STORAGE = "() => { try { return localStorage.length } catch (error) { return error.name } }"


def test_a_pasted_key_tries_a_request_and_the_stored_one_stays_out_of_reach(
    exchange, visit, alice, bob
):
    ann = visit("account", alice)
    page, asked = ann.page, []
    ann.excuse("401")
    page.goto("/healthz")
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/docs?url=/v1/exchange&configUrl=/v1/exchange")
    viewer = page.frame_locator("iframe")
    expect(viewer.locator(".opblock")).to_have_count(sum(len(group.all) for group in GROUPS))
    assert page.frames[1].evaluate(READ_STORAGE) == "SecurityError"

    route = viewer.locator("#operations-Money-get_v1_account")
    answer = route.locator(".live-responses-table")
    route.locator(".opblock-summary-control").click()
    button(route, "Execute").click()
    expect(answer).to_contain_text("UNAUTHENTICATED")
    button(viewer, "Authorize").click()
    viewer.locator(".auth-container input").fill(bob.key)
    viewer.get_by_role("button", name="Apply credentials").click()
    button(viewer.locator(".auth-container"), "Close").click()
    button(route, "Execute").click()
    expect(answer).to_contain_text(f'"userId": "{bob.id}"')

    route = viewer.locator("#operations-Sessions_and_keys-post_v1_keys")
    route.locator(".opblock-summary-control").click()
    expect(route.locator("textarea")).to_have_value("{}")
    route.locator("textarea").fill('{"label": "tried"}')
    button(route, "Execute").click()
    expect(route.locator(".live-responses-table")).to_contain_text('"label": "tried"')

    ann.fits()
    assert all(url.startswith((f"{exchange.url()}/", "data:")) for url in asked)
    assert f"{exchange.url()}/v1/exchange" not in asked


def test_neither_the_docs_nor_their_viewer_may_run_inline_code_or_reach_another_host(exchange):
    for path in ("/docs", "/docs/viewer"):
        policy = exchange.nobody.get(path).headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none';")
        sources = {source for part in policy.split(";") for source in part.split()[1:]}
        assert sources <= {"'none'", "'self'", "'script'", "data:", "allow-scripts", "allow-forms"}
    assert exchange.nobody.get("/docs/oauth2-redirect.html").status_code == 404
