"""The exchanges under test, each started afresh as its own documentation says."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

from benchmarks import flow, load, rivals
from benchmarks.flow import MARKET
from oddsmith.local.process import procfile
from oddsmith.local.scratch import DatabaseKind, ScratchExchange, wait_for
from tasks.monitoring.auditing import run_audit

TRADERS = 64
CASH = 4 * 10**9  # For each trader. Two thousand of them stay below the exchange's limit.
REPOSITORY = Path(__file__).parent.parent


@dataclass
class Venue:
    port: int
    request: Callable[[flow.Order], bytes]
    tally: load.Tally


@dataclass
class Oddsmith(Venue):
    exchange: ScratchExchange
    operator: httpx.Client
    keys: list[str]

    def require_clean_audit(self) -> None:
        self.exchange.wait_until_saved(timeout_s=600)
        report = run_audit(self.exchange.store)
        if report.faults or report.users_compared_live < report.users:
            raise RuntimeError(f"the audit failed: {report.faults[:5] or report}")

    def processes(self, name: str) -> list[psutil.Process]:
        parent = psutil.Process(self.exchange.processes[name].pid)
        return [parent, *parent.children(recursive=True)]

    def megabytes(self, name: str) -> float:
        """Of its largest process; a child that Redis forks shares the parent's memory."""
        sizes = []
        for process in self.processes(name):
            with suppress(psutil.NoSuchProcess):
                sizes.append(process.memory_info().rss)
        return float(max(sizes) / 1e6)

    def cpu_seconds(self, name: str) -> float:
        return float(sum(sum(process.cpu_times()[:4]) for process in self.processes(name)))


def order_data(order: flow.Order) -> dict[str, object]:
    return {"market": order.market, **flow.as_yes_or_no(order)}


@contextmanager
def oddsmith(database: DatabaseKind = "sqlite", traders: int = TRADERS) -> Iterator[Oddsmith]:
    """Every process of the Procfile, as shipped, with only the rate limit lifted."""
    with ScratchExchange(database) as exchange:
        exchange.start(*(name for name in procfile() if name != "release"))
        exchange.wait_until_ready()
        headers = {"Authorization": f"Bearer {exchange.operator_key}"}
        with httpx.Client(
            base_url=exchange.url(), headers=headers, trust_env=False, timeout=60
        ) as operator:
            operator.post(
                "/v1/markets", json={"market": MARKET, "title": MARKET}
            ).raise_for_status()
            keys = [_fund_user(operator, f"trader{number}") for number in range(traders)]

            def request(order: flow.Order) -> bytes:
                return load.post("/v1/orders", order_data(order), keys[order.trader])

            yield Oddsmith(
                exchange.port("web"), request, load.tally_placed, exchange, operator, keys
            )


def _fund_user(operator: httpx.Client, user_id: str) -> str:
    made = operator.post("/v1/users", json={"userId": user_id}).raise_for_status()
    deposit = {"userId": user_id, "amount": CASH, "txnId": user_id}
    operator.post("/v1/deposits", json=deposit).raise_for_status()
    return str(made.json()["apiKey"])


@contextmanager
def textbook() -> Iterator[Venue]:
    python = f"{shlex.quote(sys.executable)} -m"
    worker = f"{python} celery -A benchmarks.textbook.celery worker -P solo"
    with ScratchExchange() as host:  # For its durable Redis and its care of processes.
        host.environment["BASELINE_REDIS_URL"] = host.environment["REDIS_URL"]
        host.environment["PYTHONPATH"] = str(REPOSITORY)
        host.commands |= {
            "matcher": f"{worker} -Q matching -n matching",
            "persistence": f"{worker} -Q persistence -n persistence",
            "web": f"{python} gunicorn -w 2 --threads 16 -b 127.0.0.1:$PORT "
            "benchmarks.textbook:flask",
        }
        host.start("matcher", "persistence", "web")
        first = {"side": "yes", "price": 1, "quantity": 1}
        with httpx.Client(base_url=host.url(), trust_env=False, timeout=30) as http:
            wait_for(lambda: http.post("/orders", json=first).is_success, "the textbook exchange")
        yield Venue(
            host.port("web"),
            lambda order: load.post("/orders", flow.as_yes_or_no(order)),
            load.tally_placed,
        )


@contextmanager
def matching_engine() -> Iterator[Venue]:
    program = shlex.quote(str(rivals.python().with_name("matching-engine")))

    def request(order: flow.Order) -> bytes:
        body = {
            "account": order.trader + 1,
            "side": "buy" if order.is_bid else "sell",
            "price": str(order.ticks / 10),
            "quantity": str(order.quantity),
        }
        return load.post("/markets/BENCH/orders", body)

    def tally(body: bytes) -> tuple[int, int]:
        return b'"order_accepted"' in body, b'"type":"trade"' in body

    with ScratchExchange() as host:
        host.kill("redis")
        host.environment["ME_MARKETS"] = "BENCH:0.1:1"
        host.commands["web"] = f"{program} serve --port $PORT"
        host.start("web")
        with httpx.Client(base_url=host.url(), trust_env=False) as http:
            wait_for(lambda: http.get("/markets/BENCH/depth").is_success, "matching-engine")
        yield Venue(host.port("web"), request, tally)
