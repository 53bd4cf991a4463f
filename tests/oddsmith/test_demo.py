from oddsmith.demo import catalog
from oddsmith.local import ports
from oddsmith.local.scratch import wait_for
from tests.harness import Caller, ok, refusal
from tests.oddsmith.commands import Up, oddsmith


def test_a_newcomer_signs_up_and_trades_with_the_bots(tmp_path):
    real_database = {"DATABASE_URL": f"sqlite:///{tmp_path}/real.db"}
    with Up(tmp_path / "demo", "--demo", env=real_database) as up:
        nobody = Caller(up.http)

        def traded_markets():
            listed = nobody.get("/v1/markets").json().get("items", [])
            return [m["market"] for m in listed if m["tradeCount"] and m["bestAsk"]]

        market = wait_for(traded_markets, "the bots to trade")[0]
        events = nobody.items("/v1/events")
        assert {event["markets"][0]["below"] is None for event in events} == {True, False}
        assert all(m["subsidy"] and m["bestAsk"] for m in nobody.items("/v1/markets"))
        ann = Caller(up.http, ok(nobody.post("/v1/users", {"userId": "ann"}))["apiKey"])
        assert ann.cash() == (1000, 0)
        assert ok(ann.order(market, "yes", None, 3, type="market"))["executedQty"] == 3
        assert oddsmith("audit", "--data-dir", up.data_dir).returncode == 0
    assert not (tmp_path / "real.db").exists()

    as_real = oddsmith("up", "--data-dir", up.data_dir, "--port", ports.free(3))
    assert "holds a demo" in as_real.stderr


def test_a_demo_from_before_houses_gets_them_once(operator):
    operator.create_market("moon-landing", "Moon?")
    operator.create_market("warmest-year", "Warm?")
    operator.close_market("warmest-year")
    operator.settle_market("warmest-year", "no")
    old_bot = operator.as_user(operator.create_user(catalog.RETIRED_BOT).user_id)
    operator.deposit(old_bot.user_id, 100)
    old_bot.buy("moon-landing", "yes", 5, 1)

    catalog.set_up(operator)
    catalog.set_up(operator)
    subsidies = {market: operator.market(market).subsidy for market in catalog.opening_chances()}
    assert subsidies.pop("warmest-year") is None
    assert set(subsidies.values()) == {catalog.SUBSIDY}
    assert old_bot.open_orders() == []


def test_without_it_there_is_no_free_money_no_bot_and_no_way_to_become_one(tmp_path):
    with Up(tmp_path / "real", env={"ODDSMITH_DEMO": "on"}) as up:
        assert not ok(up.operator.get("/v1/exchange"))["demo"]
        assert refusal(Caller(up.http).post("/v1/users", {"userId": "ann"}))[0] in (401, 403)
        assert up.operator.items("/v1/users") == up.operator.items("/v1/markets") == []
        ann = Caller(up.http, ok(up.operator.post("/v1/users", {"userId": "ann"}))["apiKey"])
        assert ann.cash() == (0, 0)
    as_demo = oddsmith("up", "--demo", "--data-dir", up.data_dir, "--port", ports.free(3))
    assert "holds a real exchange" in as_demo.stderr
