"""Signing in and out, keys and passwords, and the operator's pages."""

from playwright.sync_api import expect

from tests.app.browser.conftest import FLOWER_URL
from tests.app.browser.visitor import PASSWORD, button, pick, shows
from tests.conftest import CORE
from tests.harness import Caller, ok, unique


def test_a_user_makes_a_key_changes_their_password_and_signs_out(exchange, visit):
    user = exchange.user(password=PASSWORD)
    ann = visit("account")
    ann.excuse("401")
    ann.sign_in(user.id, "not the password")
    ann.sees("The user id or the password is wrong")
    ann.sign_in(user.id)

    ann.submit("New key")
    pick(ann.dialog, "Read-only")
    ann.answer("Create key", {"Label": "reports"})
    reader = Caller(exchange.http, ann.dialog.get_by_label("API key", exact=True).input_value())
    assert ok(reader.get("/v1/sessions"))["readOnly"]
    ann.answer("Done")
    button(ann.row("reports"), "Revoke").click()
    ann.answer("Revoke")
    expect(ann.row("reports")).to_be_hidden()

    ann.submit("Change password", {"Current password": PASSWORD, "New password": "battery staple"})
    ann.sees("Your password is changed")
    assert ann.page.context.cookies() == []
    ann.submit("Sign out")
    expect(ann.page.get_by_role("link", name="Sign in")).to_be_visible()
    assert [key["kind"] for key in user.items("/v1/keys")] == ["full"]
    ok(exchange.nobody.post("/v1/sessions", {"userId": user.id, "password": "battery staple"}))


def test_a_members_only_exchange_asks_for_a_sign_in_at_first_and_when_it_ends(new_exchange, visit):
    private = new_exchange(processes=CORE, MEMBERS_ONLY="on")
    market, user = private.market(), private.user(password=PASSWORD)
    ann = visit(f"markets/{market}", at=private)
    ann.sees("Ask the operator of this exchange for one")
    expect(ann.page.get_by_text("play money")).to_have_count(0)
    ann.sign_in(user.id)
    expect(ann.book).to_contain_text("No offers to buy YES")
    ok(user.order(market, "yes", 5, 1))
    expect(ann.level("Bid: 1 YES at 5.00")).to_be_visible()

    ann.excuse("401")
    ok(private.operator.request("PUT", f"/v1/users/{user.id}/password", {"password": "x" * 8}))
    ann.sees("Your sign-in has ended")


def test_a_user_with_the_role_creates_edits_pauses_and_resumes_a_market(exchange, visit, alice):
    user = exchange.user(role="operator")
    operator = visit("operator/markets", user)
    operator.excuse("422")
    operator.submit("New market")
    operator.answer("Create market", {"Question": "Will the bridge open?", "Price step": "3"})
    operator.sees("Price step 3 must divide the payout")
    operator.answer("Create market", {"Price step": "0.5", "Closes": "2100-01-01T12:00"})
    row = operator.row("will-the-bridge-open")

    trader = visit("operator/markets", alice)
    trader.sees("without access to this page")
    trader.go("markets/will-the-bridge-open").sees("Closes Jan 1, 2100")
    button(row, "Pause").click()
    trader.sees("Trading is paused")
    button(row, "Edit").click()
    operator.answer("Save", {"Question": "Will the bridge open by May?"})
    trader.sees("Will the bridge open by May?")
    button(row, "Resume").click()
    expect(button(trader.ticket, "Buy YES")).to_be_visible()

    expect(operator.go("operator/actions").row("Pause market").first).to_contain_text(user.id)


def test_an_operator_runs_a_user_s_account_and_a_retried_deposit_counts_once(exchange, visit):
    user_id = unique("bob+") + "@example.org"
    operator = visit("operator/users", exchange.operator)
    operator.excuse("ERR_FAILED")
    operator.submit("New user")
    operator.answer("Create user", {"Username": user_id})
    user = Caller(exchange.http, operator.dialog.get_by_label("API key").input_value())
    operator.answer("Done")
    row = operator.row(user_id)

    button(row, "Password").click()
    operator.answer("Reset password", {"New password": PASSWORD})
    button(row, "Role").click()
    pick(operator.dialog, "Operator")
    operator.answer("Set role")
    button(row, "Suspend").click()
    operator.answer("Suspend")
    expect(row).to_contain_text("OperatorSuspended")
    ok(exchange.nobody.post("/v1/sessions", {"userId": user_id, "password": PASSWORD}))

    row.get_by_role("link", name="Cash").click()
    operator.page.route("**/v1/deposits", lambda route: (route.fetch(), route.abort()), times=1)
    operator.submit("Deposit")
    operator.answer("Deposit", {"Amount": "50.0001"})
    shows(operator.page, {"Available cash": "150.0001"})
    operator.submit("Withdraw")
    operator.answer("Withdraw", {"Amount": "30"})
    shows(operator.page, {"Available cash": "120.0001"})
    assert len(user.items("/v1/statement")) == 3


def test_an_operator_sees_the_fees_and_the_health(exchange, visit, alice, bob):
    market = exchange.market(title="Will it earn?", feeRate="0.1")
    ok(alice.order(market, "yes", 5, 8))
    ok(bob.order(market, "no", 5, 8))
    operator = visit("operator/fees", exchange.operator)
    expect(operator.row("Will it earn?")).to_contain_text("2.00")
    operator.submit("Withdraw")
    operator.answer("Withdraw", {"Amount": "1.5"})
    expect(operator.card("Withdrawals")).to_contain_text("1.50")

    page = operator.go("operator/health").page
    operator.sees("All is well")
    shows(page, {"Leader": ok(exchange.operator.get("/v1/status"))["leader"], "Dead letters": "0"})
    expect(page.get_by_role("link", name="Open Flower")).to_have_attribute("href", FLOWER_URL)
