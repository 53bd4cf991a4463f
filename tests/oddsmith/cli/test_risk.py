"""Order groups, limits on exposure, pauses and frozen withdrawals, from the command line."""

from tests.harness import ok, unique
from tests.oddsmith.commands import in_process, printed, rows


def test_a_group_trips_and_is_reset_cancelled_and_deleted(call, new_trader, market):
    ann = new_trader()
    as_ann = ("--user", ann.user_id)
    quote = ("buy", market, "yes", 5, "--price", 4, "--group", "quotes", *as_ann)
    assert "NOT_FOUND" in call(*quote, code=1).stderr
    terms = ("--contracts-limit", 5, "--window-seconds", 600)
    assert "5 contracts in 600 s" in call("groups", "create", "quotes", *terms, *as_ann).stdout
    first, second = (printed(call(*quote, "--json"))["orderId"] for _ in range(2))
    ann.buy(market, "yes", 1, 1)
    assert "5 at its price, and 0 at better" in call("queue", second, *as_ann).stdout

    new_trader().buy(market, "no", 6, 10, time_in_force="ioc")
    assert rows(call("groups", "list", *as_ann))[-1][:4] == ["quotes", "5", "600.0", "5"]
    assert "GROUP_TRIPPED" in call(*quote, code=1).stderr
    assert "filled" in call("cancel", first, *as_ann, code=1).stderr
    assert "cancelled" in call("cancel", second, *as_ann, code=1).stderr
    assert "group_tripped" in call("orders", "--status", "all", *as_ann).stdout

    call("groups", "reset", "quotes", *as_ann)
    call(*quote)
    assert len(printed(call("orders", "--group", "quotes", "--json", *as_ann))) == 1
    call("cancel", first, "--group", "quotes", *as_ann, code=2)
    assert "cancelled: 1." in call("cancel", "--group", "quotes", *as_ann).stdout
    call(*quote)
    assert "cancelled: 1." in call("groups", "delete", "quotes", *as_ann).stdout
    assert (ann.order_groups(), len(ann.open_orders())) == ([], 1)


def test_a_limit_on_exposure_is_set_shown_changed_and_removed(call, new_trader):
    user = new_trader().user_id
    for kind, name, *outcomes in (("markets", unique("m")), ("events", unique("e"), "a", "b")):
        market = f"{name}-a" if outcomes else name
        buy = ("buy", market, "yes", 10, "--price", 5, "--user", user)
        call(kind, "create", name, "Will it?", *outcomes, "--max-exposure", "49.5")
        assert ["Max", "exposure", "49.5"] in rows(call(kind, "show", name))
        assert "LIMIT_REACHED" in call(*buy, code=1).stderr
        call(kind, "edit", name, "--max-exposure", 50)
        call(*buy)
        call(kind, "edit", name, "--max-exposure", 50, "--no-max-exposure", code=2)
        call(kind, "edit", name, "--no-max-exposure")
        call(*buy)


def test_a_limit_on_exposure_is_imported(call, operator, tmp_path):
    name, file = unique("cap"), tmp_path / "markets.csv"
    file.write_text(
        "Market;Title;Event;Max exposure\n"
        f"{name}-m;Rain?;;1.250,50 €\n{name}-n;Snow?;;\n;Red;{name};\n;Blue;{name};200\n"
    )
    call("markets", "import", file)
    assert [operator.market(f"{name}-{end}").max_exposure for end in "mn"] == [1250.5, None]
    assert operator.event(name).max_exposure == 200


def test_pausing_the_exchange_ends_orders_that_asked_for_that(new_exchange):
    exchange = new_exchange()
    call = in_process({"ODDSMITH_URL": exchange.url(), "ODDSMITH_KEY": exchange.operator_key})
    ann, market = exchange.user(), exchange.market()
    buy = ("buy", market, "yes", 1, "--price", 4, "--key", ann.key)
    call(*buy)
    call(*buy, "--cancel-on-pause")

    call("exchange", "pause", "--key", ann.key, code=5)
    call("exchange", "pause")
    assert "is paused, since" in call("exchange", "status").stdout
    assert "with the whole exchange" in call("markets", "show", market).stdout
    call(*buy, code=1)
    assert "is not paused" in call("exchange", "resume").stdout
    assert ok(ann.get("/v1/account"))["locked"] == "4.0000"


def test_withdrawals_are_frozen_and_allowed_again(call, new_trader):
    user = new_trader().user_id
    call("users", "freeze-withdrawals", user)
    assert "WITHDRAWALS_FROZEN" in call("withdraw", user, 1, code=1).stderr
    assert "frozen its withdrawals" in call("portfolio", "--user", user).stdout
    call("users", "freeze-withdrawals", user, "--undo")
    assert "999 available" in call("withdraw", user, 1).stdout
