"""Someone at a browser, who finds things by their roles and labels."""

from playwright.sync_api import expect

PASSWORD = "correct horse"
PATIENCE_MS = 30_000


class Visitor:
    def __init__(self, browser, url, key, width):
        stored = [{"name": "oddsmith.key", "value": key}] if key else []
        context = browser.new_context(
            base_url=url,
            viewport={"width": width, "height": 900},
            storage_state={"cookies": [], "origins": [{"origin": url, "localStorage": stored}]},
        )
        context.set_default_timeout(PATIENCE_MS)
        self.page = page = context.new_page()
        self._errors = []
        self._excused = []
        page.on("pageerror", lambda error: self._errors.append(error.stack))
        page.on("console", lambda line: line.type == "error" and self._errors.append(line.text))
        self.cash = page.locator(".wallet b")
        self.dialog = page.get_by_role("dialog")
        self.ticket = self.card("Ticket")
        self.book = self.card("Order book")

    def excuse(self, *words):
        """Chromium itself logs each request that is refused or broken."""
        self._excused += words

    def unexpected_errors(self):
        return [error for error in self._errors if not any(w in error for w in self._excused)]

    def go(self, path):
        self.page.goto(f"/#/{path}")
        return self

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
