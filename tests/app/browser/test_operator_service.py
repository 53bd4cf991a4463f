"""An operator closes the books, looks after webhooks, and learns what is down."""

from decimal import Decimal

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.app.browser.conftest import FLOWER_URL
from tests.app.browser.operating import downloaded
from tests.app.browser.visitor import button, pick, shows
from tests.app.steps import trade
from tests.conftest import CORE
from tests.harness import GATEWAY, ok
from tests.oddsmith.commands import csv_rows, in_process
from tests.tasks.webhooks.receiver import receiving


def test_the_cash_page_has_fees_and_debts_and_the_command_line_s_books(exchange, visit, alice):
    market = exchange.market(title="Will it earn?", feeRate="0.1")
    debtor = exchange.user(cash=0)
    trade(market, debtor, alice, 5, 8)
    exchange.settle(market, outcome="yes")
    taking = {"userId": debtor.id, "amount": 140, "txnId": debtor.id, "memo": '=Prize, "big"'}
    ok(exchange.operator.post("/v1/withdrawals", taking))
    ok(exchange.correct(market, outcome="no"))
    operator = visit("operator/fees", exchange.operator)
    expect(operator.row("Will it earn?")).to_contain_text("2.00")
    expect(
        operator.card("Overdrawn").get_by_role("row").filter(has_text=debtor.id)
    ).to_contain_text("\N{MINUS SIGN}80.00")
    operator.submit("Withdraw fees")
    operator.answer("Withdraw fees", {"Amount": "1.5", "Memo": "For cake"})
    expect(operator.card("Withdrawals")).to_contain_text("1.50For cake")
    operator.fits()

    def alike(rows):
        return [[*(row | {"Price": Decimal(row.get("Price") or 0)}).items()] for row in rows]

    call = in_process({"ODDSMITH_URL": exchange.url(), "ODDSMITH_KEY": exchange.operator_key})
    for name in ("ledger", "balances"):
        printed = csv_rows(call(name, "--csv").stdout)
        assert alike(downloaded(operator, f"Download the {name}")) == alike(printed)
    period = {"From": "2020-01-01T00:00", "Until": "2020-02-01T00:00"}
    operator.submit("Download the ledger", period)
    operator.sees("No cash moved in that period")
    operator.page.get_by_label("At", exact=True).fill("2020-01-01T00:00")
    assert {float(row["Balance"]) for row in downloaded(operator, "Download the balances")} == {0}


def test_health_links_to_flower_and_says_when_this_browser_s_stream_is_down(exchange, visit):
    operator = visit("operator/health", exchange.operator)
    page = operator.page
    shows(page, {"Leader": ok(exchange.operator.get("/v1/status"))["leader"], "Dead letters": "0"})
    expect(page.get_by_role("link", name="Open Flower")).to_have_attribute("href", FLOWER_URL)
    page.route_web_socket("**/stream", lambda socket: socket.close())
    page.reload()
    operator.sees("This browser gets no live updates")
    expect(page.get_by_text("All is well")).to_have_count(0)


@pytest.fixture
def own(new_exchange):
    processes = (*CORE, GATEWAY, "webhooks")
    return new_exchange(processes=processes, WEBHOOK_HOSTS="127.0.0.1", WEBHOOK_RETRY_SECONDS="0")


def test_health_names_a_killed_matcher_and_a_frozen_gateway(own, visit):
    own.start("matcher.2")
    operator = visit("operator/health", own.operator, at=own)
    operator.excuse("WebSocket")
    operator.sees("Matcher (standby)")
    operator.sees("All is well")
    matcher, gateway = (own.processes[name].pid for name in ("matcher", GATEWAY))
    own.kill("matcher")
    own.processes[GATEWAY].freeze()
    for pid in (matcher, gateway):
        operator.sees(f":{pid} has not answered")
    expect(operator.card("Restarts")).to_contain_text("Another matcher took the lead")
    operator.fits()

    button(operator.row(f":{matcher}"), "It was ended on purpose").click()
    own.processes[GATEWAY].thaw()
    expect(operator.page.get_by_text("has not answered")).to_have_count(0)


def test_a_webhook_is_added_and_what_failed_is_sent_again(own, visit):
    operator = visit("operator/webhooks", own.operator, at=own)
    operator.excuse("422")
    with receiving() as receiver:
        receiver.status = 500
        operator.submit("New webhook")
        pick(operator.dialog, "JSON")
        operator.fits()
        operator.answer("Add webhook", {"Address": receiver.url})
        secret = operator.dialog.get_by_label("Secret").input_value()
        operator.answer("Copy")
        operator.answer("Done")
        own.market(title="Will it arrive?")
        operator.fits()
        operator.page.get_by_role("link", name="Deliveries").click()
        row = operator.row("Will it arrive?")
        expect(row).to_contain_text("Failed")
        operator.fits()
        receiver.status = 200
        operator.submit("Send all failed again")
        expect(row).to_contain_text("Arrived")
        post = receiver.wait_for(1)[-1]
        assert Webhook(secret).verify(post.body, post.headers)["type"] == "market.created"

        operator.go("operator/webhooks").submit("Remove")
        operator.answer("Remove")
        operator.sees("None yet")
        operator.lose_reply("POST", "/v1/webhooks")
        operator.submit("New webhook")
        operator.answer("Add webhook", {"Address": receiver.url})
        operator.sees("The reply that held its secret was lost")
        assert [each["format"] for each in own.operator.items("/v1/webhooks")] == ["slack"]
