"""Steps that the tests of the operator's list of questions share."""

from playwright.sync_api import expect

from tests.app.browser.visitor import button


def row_of(operator, question):
    return operator.row(f"{question} ·")


def running(visit, exchange, question, **options):
    """The operator at the list, and the question's row."""
    operator = visit("operator/markets", exchange.operator, **options)
    expect(row_of(operator, question)).to_be_visible()
    return operator, row_of(operator, question)


def press(operator, question, name):
    button(row_of(operator, question), name).click()


def lose_reply(operator, url):
    """The next request there is carried out, but the page hears nothing."""
    operator.excuse("ERR_FAILED")
    operator.page.route(url, lambda route: (route.fetch(), route.abort()), times=1)
