"""Real Chromium, on an exchange of its own where anyone may sign up."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.app.browser.visitor import PATIENCE_MS, Visitor
from tests.conftest import CORE
from tests.harness import GATEWAY, Exchange

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
FLOWER_URL = "http://127.0.0.1:8002"


@pytest.fixture(scope="package")
def exchange():
    settings = {
        "ODDSMITH_SIGN_UP": "on",
        "ODDSMITH_DEMO": "on",
        "ODDSMITH_STARTING_BALANCE": "100",
        "ODDSMITH_FLOWER_URL": FLOWER_URL,
    }
    with Exchange("sqlite", settings) as exchange:
        yield exchange.run(*CORE, GATEWAY)


# Not for the whole session: Playwright keeps an event loop running, and other tests start theirs.
@pytest.fixture(scope="package")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    assert program, "these tests need Chromium; run `scripts/provide chromium`"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, exchange):
    """Opens a page in a browser of its own. Any error in its console fails the test.

    `options` are a `height`, and Playwright's for a context, such as `locale`.
    """
    visitors = []

    def open_page(path="", caller=None, at=exchange, width=1280, **options):
        visitors.append(Visitor(browser, at.url(), caller and caller.key, width, **options))
        return visitors[-1].go(path)

    yield open_page
    for visitor in visitors:
        visitor.page.context.close()
    assert [error for visitor in visitors for error in visitor.unexpected_errors()] == []
