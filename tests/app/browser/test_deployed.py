"""A whole visit to an exchange that is set up as an organisation would have it."""

from playwright.sync_api import expect

from tests.app.browser.tls_proxy import TlsProxy
from tests.app.browser.trader import bet
from tests.app.browser.visitor import PASSWORD, shows
from tests.harness import ok


def test_a_member_joins_bets_and_is_paid_on_postgresql_behind_tls(new_exchange, visit):
    private = new_exchange("postgresql", MEMBERS_ONLY="on", STARTING_BALANCE=100)
    market = private.market(title="Will it rain?")
    ok(private.user().order(market, "no", 5, 10))
    token = ok(private.operator.post("/v1/invitations", {}))["token"]

    with TlsProxy(private) as proxy:
        ann = visit(at=proxy, ignore_https_errors=True)
        page, sockets = ann.page, []
        page.on("websocket", lambda socket: sockets.append(socket.url))
        ann.sees("Ask the operator of this exchange for one")
        ann.go(f"join/{token}").submit("Join", {"Username": "ann", "Password": PASSWORD})
        page.get_by_role("link", name="Will it rain?").click()
        buy = bet(ann, "20")
        ann.sees("win 40.00 if YES")
        buy.click()
        expect(ann.cash).to_have_text("80.00")
        shows(ann.go("portfolio").page, {"Total value": "100.00", "Positions": "20.00"})

        private.settle(market, outcome="yes")
        # Only the stream makes this a toast: what is found out later goes in a notice.
        expect(page.locator("#toasts")).to_contain_text("Settled YES, paying you 40.00")
        shows(page, {"Total value": "120.00", "Profit and loss": "+20.00"})
        assert sockets == [proxy.url().replace("https", "wss") + "/stream"]
        page.close()
