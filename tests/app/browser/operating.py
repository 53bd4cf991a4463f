"""Steps that the tests of the operator's pages share."""

import csv
from pathlib import Path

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


def downloaded(visitor, button_name):
    """The rows of the CSV file that a button gives."""
    with visitor.page.expect_download() as download:
        visitor.submit(button_name)
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
