"""The commands for users, invitations, posts, rankings and webhooks."""

import pytest

from oddsmith.client import errors
from oddsmith.local import ports
from tests.harness import unique
from tests.oddsmith.commands import csv_rows, in_process, printed, rows

TYPED_TWICE = "a long password\n" * 2


def test_someone_joins_by_a_link_which_then_stops_working(call, operator):
    made, user = printed(call("invitations", "create", "--uses", 2, "--json")), unique("guest")
    assert user in call("join", made["url"], "--name", "Zoë", stdin=f"{user}\n{TYPED_TWICE}").stdout
    assert (operator.user(user).name, operator.user(user).joined) == ("Zoë", True)
    assert rows(call("invitations", "list"))[2][:3] == [made["invitationId"], "open", "1"]
    call("invitations", "revoke", made["invitationId"])
    assert "withdrawn" in call("join", made["url"], code=5).stderr
    call("join", made["token"], code=2)


def test_an_operator_edits_a_user_and_revokes_their_keys(call, operator):
    user = unique("ann")
    call("users", "create", user, "--name", "Ann", "--email", f"{user}@Example.com")
    assert ["Email", f"{user}@example.com"] in rows(call("users", "show", user.upper()))
    edited = printed(call("users", "edit", user, "--email", "", "--json"))
    assert (edited["name"], edited["email"]) == ("Ann", None)

    def kinds():
        return [key["kind"] for key in printed(call("users", "keys", user, "--json"))]

    call("users", "password", user, stdin=TYPED_TWICE)
    operator.sign_in(user, "a long password")
    call("users", "revoke", user, printed(call("users", "new-key", user, "--json"))["keyId"])
    call("users", "revoke", user, code=2)
    assert kinds() == ["session", "full"]
    for command in (("revoke", user, "--all"), ("password", user, "--revoke-keys")):
        call("users", "new-key", user)
        call("users", *command, stdin=TYPED_TWICE)
        assert kinds() == []


def test_a_name_is_escaped_for_a_terminal_that_lacks_its_script(run, exchange):
    user = exchange.user(name="安")
    listed = run("users", "list", "--search", user.id, env={"PYTHONIOENCODING": "ascii"})
    assert r"\u5b89" in listed.stdout


def test_comments_stay_text_in_a_terminal_and_in_a_spreadsheet(call, alice, market, event):
    text = "=1+1 [red]x\n\u202eevil"
    for _ in range(2):
        call("comments", "add", market, text, "--user", alice.id, "--client-id", "once")
    assert r"=1+1 [red]x\n\u202eevil" in call("comments", "list", market).stdout
    (row,) = csv_rows(call("comments", "list", market, "--csv").stdout)
    assert row["Text"] == f"'{text}"
    call("comments", "remove", row["Comment"], "--key", alice.key)
    assert printed(call("comments", "list", market, "--json")) == []
    call("comments", "add", event.event, "Welcome", "--event")
    assert "Welcome" in call("comments", "list", event.event, "--event").stdout


def test_a_proposal_is_declined_accepted_and_removed(call, operator, alice):
    as_alice, name = ("--key", alice.key), unique("idea")
    made = call("proposals", "propose", "Who?", "=A", "B", "--tag", "x", "--json", *as_alice)
    proposal = printed(made)["proposalId"]
    call("proposals", "decline", proposal, "--reason", "Too vague")
    (row,) = csv_rows(call("proposals", "list", "--status", "declined", "--csv", *as_alice).stdout)
    assert (row["Outcomes"], row["Reason"]) == ("'=A, B", "Too vague")
    accepted = call("proposals", "accept", proposal, "--id", name, "--subsidy", 500)
    assert f"accepted, as event {name}" in accepted.stdout
    event = operator.event(name)
    assert (event.proposed_by, event.subsidy, event.tags) == (alice.id, 500, ["x"])
    call("proposals", "remove", proposal, *as_alice)
    assert printed(call("proposals", "list", "--json", *as_alice)) == []


def test_the_leaderboard_keeps_losses_as_numbers_and_names_as_text(call, exchange):
    tag, winner, loser = unique("cup"), exchange.user(), exchange.user(name="-1+1")
    market = exchange.market(tags=[tag])
    winner.order(market, "yes", 6, 10), loser.order(market, "no", 4, 10)
    exchange.settle(market, outcome="yes")
    board = ("leaderboard", "--tag", tag, "--by", "settledProfit")
    exported = call(*board, "--csv", "--from", "2020-01-01T00:00Z")
    assert exported.stdout.splitlines()[2] == f"2,{loser.id},'-1+1,-40.0000,-40.0000"
    assert exported.stderr.startswith("As of 20")
    assert "--limit 0 shows all" in call(*board, "--limit", 1).stderr
    assert len(printed(call(*board, "--limit", 1, "--json"))["items"]) == 1
    assert printed(call(*board, "--to", "2020-01-01T00:00Z", "--json"))["items"] == []
    assert "Settled markets: 1." in call("calibration", "--tag", tag).stdout
    assert len(csv_rows(call("calibration", "--tag", tag, "--csv").stdout)) == 10


def test_webhooks_are_looked_after_and_the_last_operator_is_asked(new_exchange, connect):
    host = f"127.0.0.1:{ports.free()}"  # No worker runs, so nothing is sent to it.
    exchange = new_exchange(WEBHOOK_HOSTS=host)
    boss = exchange.user(role="operator")
    call = in_process({"ODDSMITH_URL": exchange.url(), "ODDSMITH_KEY": boss.key})

    added = call("webhooks", "add", f"http://{host}/", "--topic", "market.created", "--json")
    hook = printed(added)["webhookId"]
    exchange.market()
    assert [hook, f"http://{host}/", "standard", "1", "0", "market.created"] in rows(
        call("webhooks", "list")
    )
    (delivery,) = csv_rows(call("webhooks", "deliveries", hook, "--csv").stdout)
    assert "again: 0" in call("webhooks", "resend", hook).stdout
    assert "again: 1" in call("webhooks", "resend", hook, delivery["Delivery"]).stdout
    call("webhooks", "remove", hook)
    assert printed(call("webhooks", "list", "--json")) == []

    with pytest.raises(errors.LastOperator):
        connect(exchange.url(), boss.key).change_user(boss.id, suspended=True)
    step_down = ("users", "role", boss.id, "trader")
    assert "LAST_OPERATOR" in call(*step_down, "--json", code=1).stderr
    assert "last operator" in call(*step_down, stdin="n\n", code=1).stderr
    assert "is now trader" in call(*step_down, stdin="y\n").stdout
