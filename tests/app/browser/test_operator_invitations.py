"""An operator invites people, one by one or from a file."""

from playwright.sync_api import expect

from tests.app.browser.operating import downloaded
from tests.app.browser.visitor import button, shows
from tests.harness import ok, unique


def look_up(exchange, link):
    return exchange.nobody.post("/v1/invitations/look-up", {"invitation": link.split("/")[-1]})


def test_an_invitation_is_made_copied_and_revoked_and_a_lost_one_is_found(exchange, visit):
    user_id, team = unique("ann"), unique("Sales team ")
    operator = visit("operator/invitations", exchange.operator)
    operator.submit("Invite a person")
    operator.fits()
    operator.answer("Make the link", {"Name": "Ann Lee", "Username": user_id})
    link = operator.dialog.get_by_label("Link", exact=True).input_value()
    operator.answer("Copy")
    operator.sees("Copied")
    operator.fits()
    operator.answer("Done")
    assert ok(look_up(exchange, link))["userId"] == user_id

    operator.lose_reply("POST", "/v1/invitations")
    operator.submit("Make a shared link")
    operator.answer("Make the link", {"Label": team, "How many may join": "1,000"})
    operator.sees("The invitation was made, but cannot be shown")
    operator.answer("Done")
    expect(operator.row(team)).to_contain_text("0 of 1,000")

    button(operator.row(user_id), "Revoke").click()
    operator.answer("Revoke")
    expect(operator.row(user_id)).to_contain_text("Revoked")
    assert look_up(exchange, link).status_code == 403
    operator.fits()


def test_a_file_is_checked_first_and_imported_once_though_the_reply_is_lost(exchange, visit):
    zoe, bo = (f"{unique(name)}@example.org" for name in ("zoe", "bo"))
    operator = visit("operator/invitations", exchange.operator, locale="de-DE")
    operator.page.get_by_role("link", name="Import a list").click()

    def check(rows):
        saved = f"Our team;;\r\nName;E-mail;Balance\r\n{rows}".encode("cp1252")
        file = {"name": "team.csv", "mimeType": "text/csv", "buffer": saved}
        operator.page.get_by_label("CSV file").set_input_files(file)
        operator.submit("Check the file", {"Starting balance": "1.000"})

    faulty = f"Zoë;{zoe};1,000\r\nBo;bo at example;\r\n"
    check(faulty)
    operator.sees("or choose what it was saved as, above")
    operator.page.get_by_label("Saved as").select_option("cp1252")
    check(faulty)
    operator.sees("Row 3: Balance '1,000' could be 1000 (with a decimal point)")
    operator.sees("Row 4: Email 'bo at example' is not an address")
    expect(operator.page.get_by_role("main")).not_to_contain_text("--")
    operator.fits()

    check(f"Zoë;{zoe};7,5\r\nBo;{bo};\r\n")
    expect(operator.row(bo)).to_contain_text("1.000,00")
    operator.fits()
    assert exchange.operator.items("/v1/users", q=zoe) == []
    operator.lose_reply("POST", "/v1/imports/people")
    operator.submit("Import 2 people")
    operator.sees("it is not known whether this was done")
    operator.submit("Import 2 people")
    shows(operator.page, {"Existed already": "2", "Balances given": "0", "Links made": "2"})
    operator.fits()

    links = downloaded(operator, "Download the links")
    assert [(row["User"], row["Name"]) for row in links] == [(zoe, "Zoë"), (bo, "Bo")]
    assert ok(look_up(exchange, links[0]["Link"]))["userId"] == zoe
    cash = [ok(exchange.operator.get("/v1/account", userId=one))["available"] for one in (zoe, bo)]
    assert list(map(float, cash)) == [107.5, 1100]


def test_a_workbook_is_named_and_people_without_cash_are_pointed_out(exchange, visit):
    operator = visit("operator/invitations", exchange.operator)
    without_gift = ok(exchange.nobody.get("/v1/exchange")) | {"startingBalance": "0.0000"}
    operator.page.route("**/v1/exchange", lambda route: route.fulfill(json=without_gift))
    operator.page.reload()
    operator.submit("Make a shared link")
    operator.sees("New users start with no cash")
    operator.answer("Back")

    operator.go("operator/invitations/import")
    for saved, words in (
        (b"PK\x03\x04\x14\x00\xee", "This is a spreadsheet's own file; save it as CSV"),
        (f"id\tname\n{unique('zoe')}\tZoë".encode(), "1 person would have no cash"),
    ):
        file = {"name": "team.txt", "mimeType": "text/plain", "buffer": saved}
        operator.page.get_by_label("CSV file").set_input_files(file)
        operator.submit("Check the file")
        operator.sees(words)
