"""Every other feature through the interface that users call, at one size and at ten times it."""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from decimal import Decimal
from functools import partial

from playwright.sync_api import sync_playwright
from websockets.sync.client import connect

from benchmarks import seeding, venues
from benchmarks.figures import Figures, time_ms
from benchmarks.flow import MARKET
from benchmarks.venues import Oddsmith
from engine.money import UNIT
from engine.rules.creation import CreateMarket
from engine.rules.markets import CloseMarket
from engine.rules.orders import CreateOrder
from oddsmith.client import Client, messages
from oddsmith.local import ports
from persistence.sql import bulk
from persistence.sql.projections import candles
from persistence.sql.projections.candles import Candle

SIZES = (1, 10)
# At size 1. Half of the history is one user's.
HISTORY_ORDERS, MARKETS, LEVELS, HOLDERS, MINUTES = 20_000, 300, 900, 2000, 10_000

# Each page's address, and words that show once its data has.
PAGES = {
    "Market list page": ("/", "Question "),
    "Deep market's page": ("/#/markets/deep", "0.501"),
}

Note = Callable[[str, float], None]


def measure(figures: Figures) -> None:
    for size in SIZES:

        def note(name: str, ms: float, size: int = size) -> None:
            figures.add(f"{name}, size {size}, ms", ms)

        with venues.oddsmith(traders=3) as venue:
            _fill(venue, size)
            _time_reads(note, venue)
            _time_socket(note, venue)
            _time_commands(note, venue)
            _time_pages(note, venue)
            _time_changes(note, venue, size)
            venue.require_clean_audit()
    figures.add("oddsmith --help, ms", time_ms(partial(_oddsmith, {}, "--help"), 5))
    figures.add("oddsmith up until it trades, ms", _start_up_ms())


def _fill(venue: Oddsmith, size: int) -> None:
    seeding.crowd(venue, 100 * size, MARKETS * size, 0)
    history = (
        CreateOrder(
            f"trader{n % 2}", MARKET, "yes" if n % 2 else "no", 1, 5 * UNIT, client_order_id=str(n)
        )
        for n in range(HISTORY_ORDERS * size)
    )
    ladder = (
        CreateOrder("trader2", "deep", "no", 1, 95_000 - 10 * n) for n in range(LEVELS * size)
    )
    seeding.run(venue, [*history, CreateMarket("deep", "deep", tick=10), *ladder])
    seeding.holders(venue, "popular", HOLDERS * size)
    seeding.run(venue, [CloseMarket("popular")])
    minutes = range(MINUTES * size)
    past = [Candle(MARKET, 60_000, n * 60_000, UNIT, UNIT, UNIT, UNIT, 1) for n in minutes]
    with venue.exchange.store.database.writing() as connection:
        bulk.insert(connection, candles.table, past)


def _time_reads(note: Note, venue: Oddsmith) -> None:
    user = "userId=trader0"
    first = venue.operator.get(f"/v1/orders?{user}&clientOrderId=0").json()["items"][0]
    first = venue.operator.get(f"/v1/orders/{first['orderId']}").json()
    order_id, trade_id = int(first["orderId"]), int(first["fills"][0]["tradeId"])
    for name, path in {
        "Whole deep book": "/v1/markets/deep/depth",
        "Top of a deep book": "/v1/markets/deep/depth?levels=10",
        "Open orders, one for each level": "/v1/orders/open?userId=trader2",
        "Orders, last page": f"/v1/orders?{user}&cursor={order_id + 200}",
        "Orders in a market that has none": f"/v1/orders?{user}&market=deep",
        "Orders by clientOrderId": f"/v1/orders?{user}&clientOrderId=2",
        "Fills, last page": f"/v1/fills?{user}&cursor={trade_id + 100}",
        "Fills in a market that has none": f"/v1/fills?{user}&market=deep",
        "Statement, first page": f"/v1/statement?{user}",
        "Candles, first page": f"/v1/markets/{MARKET}/candles",
        "Market list": "/v1/markets",
        "Market search": "/v1/markets?q=nothing",
        "Settlement preview": "/v1/markets/popular/settlement-preview?outcome=yes",
    }.items():
        note(name, time_ms(partial(_call, venue, "GET", path), 9))


def _time_socket(note: Note, venue: Oddsmith) -> None:
    with connect(venue.exchange.stream_url(), proxy=None, max_size=None) as socket:

        def ask(awaited: str, **message: object) -> None:
            socket.send(json.dumps(message))
            while awaited not in (answer := str(socket.recv(timeout=10))):
                if '"ERROR"' in answer:
                    raise RuntimeError(answer)

        ask("AUTHENTICATED", method="auth", key=venue.keys[2])
        order = {"market": MARKET, "side": "yes", "price": 1, "quantity": 1, "timeInForce": "ioc"}
        note(
            "One order, by WebSocket",
            time_ms(partial(ask, "PLACED", type="CREATE_ORDER", data=order), 50),
        )
        for name, stream in (("deep book", "depth@deep"), ("open orders", "user")):
            subscribe = partial(ask, '"snapshot"', method="subscribe", streams=[stream])
            note(f"Snapshot of the {name}, by WebSocket", time_ms(subscribe, 3))


def _time_commands(note: Note, venue: Oddsmith) -> None:
    exchange = venue.exchange
    reach = {**exchange.environment, "ODDSMITH_URL": exchange.url(), "ODDSMITH_KEY": venue.keys[0]}
    with tempfile.TemporaryDirectory() as folder:
        for name, words in {
            "oddsmith portfolio": ["portfolio"],
            "Export of all trades": ["history", "trades", "--csv"],
            "Audit": ["audit"],
            "Backup": ["backup", f"{folder}/backup.db"],
        }.items():
            note(name, time_ms(partial(_oddsmith, reach, *words)))


def _time_pages(note: Note, venue: Oddsmith) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, (path, text) in PAGES.items():

            def load(path: str = path, text: str = text) -> None:
                with browser.new_page() as page:
                    page.goto(venue.exchange.url() + path)
                    page.get_by_text(text).first.wait_for()

            note(name, time_ms(load, 3))


def _time_changes(note: Note, venue: Oddsmith, size: int) -> None:
    with Client(venue.exchange.url(), venue.keys[2]) as maker:
        order_ids = iter([order.order_id for order in maker.open_orders()])
        note("Amend, by the client", time_ms(lambda: maker.amend(next(order_ids), quantity=2), 50))
        note("Cancel, by the client", time_ms(lambda: maker.cancel(next(order_ids)), 50))
        quotes = [maker.buy(MARKET, "yes", 1, 1).order_id for _ in range(50)]

        def requote() -> None:
            prices = (Decimal(random.randint(10, 40)) / 10 for _ in quotes)
            fresh = [messages.order("buy", MARKET, "yes", price, 1) for price in prices]
            replies = maker.batch([*map(messages.cancel, quotes), *fresh])
            if refused := [reply for reply in replies if isinstance(reply, Exception)]:
                raise refused[0]
            quotes[:] = [placed.order_id for placed in replies[len(quotes) :]]

        note("Replace 50 quotes, by the client", time_ms(requote, 50))
    sweep = {"userId": "trader0", "market": "deep", "side": "yes", "type": "market"}
    sweep_half = partial(
        _call, venue, "POST", "/v1/orders", sweep | {"quantity": LEVELS * size // 2}
    )
    note("Sweep half the levels", time_ms(sweep_half))
    if venue.operator.get("/v1/markets/deep").json()["volume"] != LEVELS * size // 2:
        raise RuntimeError("the sweep fell short")
    note(
        "Cancel the other half",
        time_ms(partial(_call, venue, "DELETE", "/v1/orders?userId=trader2")),
    )
    settle = partial(_call, venue, "POST", "/v1/markets/popular/settle", {"outcome": "yes"})
    note("Settle", time_ms(settle))


def _call(venue: Oddsmith, method: str, path: str, body: object = None) -> None:
    venue.operator.request(method, path, json=body).raise_for_status()


def _oddsmith(settings: dict[str, str], *words: str) -> None:
    command = [sys.executable, "-m", "oddsmith", *words]
    subprocess.run(command, env=os.environ | settings, stdout=subprocess.DEVNULL, check=True)


def _start_up_ms() -> float:
    own = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    with tempfile.TemporaryDirectory() as folder:
        words = ["up", "--data-dir", folder, "--port", str(ports.free(3))]
        started = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-m", "oddsmith", *words],
            env=own,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as up:
            is_running = up.stdout and b"is running" in up.stdout.readline()
            elapsed_ms = (time.perf_counter() - started) * 1000
            up.terminate()
    if not is_running:
        raise RuntimeError("oddsmith up did not start")
    return elapsed_ms
