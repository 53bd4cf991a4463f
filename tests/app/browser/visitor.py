"""Someone at a browser, who finds things by their roles and labels."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PASSWORD = "correct horse"
PATIENCE_MS = 30_000
# Links within a sentence are exempt, as in WCAG. A radio button or checkbox counts with its label.
SMALL_TARGETS = """() => [...(document.querySelector("dialog") ?? document)
  .querySelectorAll("a, button, input, select, summary, textarea")]
  .filter((each) => each.checkVisibility() && getComputedStyle(each).display !== "inline")
  .filter((each) => {
    const { width, height } = (each.closest("label") ?? each).getBoundingClientRect();
    return Math.min(width, height) < 43.5;
  })
  .map((each) => each.outerHTML.slice(0, 120))"""


class Visitor:
    def __init__(self, browser, url, key, width, height=900, **options):
        stored = [{"name": "oddsmith.key", "value": key}] if key else []
        context = browser.new_context(
            base_url=url,
            viewport={"width": width, "height": height},
            storage_state={"cookies": [], "origins": [{"origin": url, "localStorage": stored}]},
            **options,
        )
        context.set_default_timeout(PATIENCE_MS)
        self.page = page = context.new_page()
        self._errors = []
        self._excused = []
        page.on("pageerror", lambda error: self._errors.append(error.stack))
        page.on("console", self._hear)
        self.cash = page.locator(".wallet b")
        self.dialog = page.get_by_role("dialog")
        self.ticket = self.card("Ticket")
        self.book = self.card("Order book")

    def _hear(self, line):
        if line.type == "error":
            self._errors.append(f"{line.text} ({line.location['url']})")

    def excuse(self, *words):
        """Chromium itself logs each request that is refused or broken."""
        self._excused += words

    def unexpected_errors(self):
        return [error for error in self._errors if not any(w in error for w in self._excused)]

    def go(self, path):
        self.page.goto(f"/#/{path}")
        return self

    def is_usable(self):
        """Nothing serious by axe, no sideways scrolling, and on a phone no small target."""
        expect(self.page.get_by_text("Loading…")).to_have_count(0)
        found = Axe().run(self.page).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        if self.page.viewport_size["width"] < 700:
            assert self.page.evaluate(SMALL_TARGETS) == []

    def fits(self):
        """The page is usable on a phone and on a desk."""
        for width in (390, 1280):
            self.page.set_viewport_size({"width": width, "height": 900})
            self.is_usable()

    def lose_request(self, method, path, times=1):
        """The next such requests, to an address that holds `path`, never reach the exchange."""
        self._break(method, path, times, lambda route: None)

    def lose_reply(self, method, path, times=1):
        """They run, but the browser hears nothing."""
        self._break(method, path, times, lambda route: route.fetch())

    def _break(self, method, path, times, first):
        def handle(route):
            nonlocal times
            if route.request.method != method or not times:
                return route.fallback()
            times -= 1
            first(route)
            return route.abort()

        self.excuse("ERR_FAILED")
        self.page.route(re.compile(re.escape(path)), handle)

    def card(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def row(self, text):
        return self.page.get_by_role("row").filter(has_text=text)

    def level(self, label):
        return button(self.book, label)

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def submit(self, name, fields=None, within=None):
        """Fill fields by their labels, and press a button."""
        within = within or self.page.get_by_role("main")
        for label, value in (fields or {}).items():
            within.get_by_label(label, exact=True).fill(value)
        button(within, name).click()

    def answer(self, name, fields=None):
        self.submit(name, fields, self.dialog)

    def sign_in(self, user_id, password=PASSWORD):
        self.submit("Sign in", {"Username": user_id, "Password": password})

    def draft(self, side, quantity, price=None):
        """Fill in the ticket for a buy, and return the button that sends it."""
        pick(self.ticket, side)
        pick(self.ticket, "Limit" if price else "Market")
        if price:
            self.ticket.get_by_label("Limit price").fill(price)
        self.ticket.get_by_label("Contracts").fill(str(quantity))
        return button(self.ticket, f"Buy {side}")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def pick(within, name):
    within.get_by_role("radio", name=name).check()


def shows(within, figures):
    """Each name in a list of figures has this value."""
    for name, value in figures.items():
        expect(within.locator(f'dt:text-is("{name}") + dd')).to_have_text(value)
