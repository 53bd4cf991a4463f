"""What the tests of the operator's pages about people and the service share."""

import csv
from pathlib import Path


def is_usable_at_both_widths(visitor):
    for width in (390, 1280):
        visitor.page.set_viewport_size({"width": width, "height": 900})
        visitor.is_usable()


def lose_the_reply(visitor, path, method="POST"):
    """To the next such request, which the exchange does get."""
    visitor.excuse("ERR_FAILED")
    lost = []

    def lose(route):
        if lost or route.request.method != method:
            return route.fallback()
        lost.append(route.fetch())
        return route.abort()

    visitor.page.route(f"**{path}", lose)


def downloaded(visitor, button_name):
    """The rows of the CSV file that a button gives."""
    with visitor.page.expect_download() as download:
        visitor.submit(button_name)
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
