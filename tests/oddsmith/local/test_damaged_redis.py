"""What `up`, `repair` and `restore` make of damage to the private Redis's files."""

import os
import shutil
import signal
import socket
import sqlite3
import threading
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from oddsmith.folder import DataFolder
from oddsmith.local import append_only, ports
from oddsmith.local.redis_files import DamagedFiles
from oddsmith.local.scratch import wait_for
from oddsmith.local.supervisor import Supervisor
from persistence.settings import SetupError
from tests.harness import Exchange, ok
from tests.oddsmith.commands import Up, oddsmith
from tests.oddsmith.local.test_up import assert_the_trade_stands, make_a_trade

BASE, LOG = "appendonly.aof.1.base.rdb", "appendonly.aof.1.incr.aof"
MANIFEST = "appendonly.aof.manifest"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A stopped exchange whose last two orders are in Redis alone."""
    folder = tmp_path_factory.mktemp("original")
    with Exchange() as exchange:
        exchange.run("web", "matcher", "persistence")
        make_a_trade(exchange.operator)
        ok(exchange.operator.post("/v1/markets", {"market": "snow", "title": "Snow?"}))
        ok(exchange.operator.post("/v1/users", {"userId": "c"}))
        ok(exchange.operator.post("/v1/deposits", {"userId": "c", "amount": 100, "txnId": "c"}))
        assert oddsmith("backup", folder / "backup.db", env=exchange.environment).returncode == 0
        exchange.kill("persistence")
        first = ok(exchange.operator.order("snow", "yes", 1, 1, userId="c"))
        between = (exchange.path / "redis" / LOG).stat().st_size
        second = ok(exchange.operator.order("snow", "yes", 2, 1, userId="c"))
        exchange.kill("web", "matcher", "redis")
        shutil.copytree(exchange.path, folder / "data")
    ids = [int(order["orderId"]) for order in (first, second)]
    return SimpleNamespace(folder=folder, between=between, order_ids=ids)


@pytest.fixture
def data(original, tmp_path):
    return shutil.copytree(original.folder / "data", tmp_path / "data")


def append(file, tail):
    with file.open("ab") as opened:
        opened.write(tail)


def overwrite(file, at, garbage=b"garbage!" * 8):
    with file.open("r+b") as opened:
        opened.seek(at)
        opened.write(garbage)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def saved_orders(data):
    with closing(sqlite3.connect(data / "exchange.db")) as database:
        return [row[0] for row in database.execute("SELECT id FROM orders WHERE market = 'snow'")]


def start_redis(data, consent=None):
    with Supervisor(DataFolder(data), {}, threading.Event()).holding_folder(consent):
        pass


def test_zeros_at_the_end_are_cut_off_at_every_start(data):
    log = data / "redis" / LOG
    append(log, bytes(512))
    damaged = log.read_bytes()
    with Up(data) as up:
        assert "cut 512 bytes" in up.output
        assert (data / "redis-copy-1" / LOG).read_bytes() == damaged
        assert_the_trade_stands(up.operator)
        assert len(ok(up.operator.get("/v1/markets/snow/depth"))["bids"]) == 2

        redis = up.status()["pids"]["redis"]
        os.kill(redis, signal.SIGSTOP)
        wait_for(lambda: psutil.Process(redis).status() == psutil.STATUS_STOPPED, "Redis to freeze")
        append(log, bytes(700))
        os.kill(redis, signal.SIGKILL)
        wait_for(lambda: "cut 700 bytes" in up.output, "the restart")
        wait_for(lambda: up.http.get("/readyz").is_success, "service")

    append(log, b"*3\r\n$3\r\nSET\r\n$4\r\nha")
    audit = oddsmith("audit", "--data-dir", data)
    assert "cut 19 bytes" in audit.stderr
    assert "The books balance" in audit.stdout


def test_repair_saves_what_comes_before_garbage_and_uses_no_id_again(original, data):
    overwrite(data / "redis" / LOG, original.between)
    damaged = contents(data / "redis")
    assert oddsmith("repair", "--data-dir", data, stdin="n\n").returncode == 1
    refused = oddsmith("up", "--data-dir", data, "--port", ports.free(3))
    assert f"{LOG} cannot be read past byte {original.between}" in refused.stderr
    assert f"Run `oddsmith repair --data-dir {data}`" in refused.stderr
    assert contents(data / "redis") == damaged

    # A repair that is cut short leaves files that Redis could load.
    start_redis(data, consent=lambda damage: None)
    with pytest.raises(DamagedFiles, match="cannot be read past byte"):
        start_redis(data)

    repaired = oddsmith("repair", "--data-dir", data, stdin="y\n")
    assert "What survives ends at entry" in repaired.stdout, repaired.stderr
    assert contents(data / "redis-copy-1") == damaged
    assert saved_orders(data) == original.order_ids[:1]
    with Up(data) as up:
        assert_the_trade_stands(up.operator)
        fresh = ok(up.operator.order("snow", "yes", 3, 1, userId="c"))
        assert int(fresh["orderId"]) > max(original.order_ids)


# What is done to which file, the cause that is named, and how many of the two orders survive.
DAMAGE = {
    "early garbage": (LOG, lambda file: overwrite(file, 0), "cannot be read past byte 0", 0),
    "garbled base": (BASE, lambda file: overwrite(file, 20), "Redis cannot load them", 0),
    "empty base": (BASE, lambda file: file.write_bytes(b""), "is not a snapshot", 0),
    "no log": (LOG, os.remove, f"{LOG} is missing", 0),
    "garbled manifest": (MANIFEST, lambda file: overwrite(file, 3), "cannot be read", 2),
    "no manifest": (MANIFEST, os.remove, f"{MANIFEST} is missing", 2),
}


@pytest.mark.parametrize(("name", "harm", "cause", "survivors"), DAMAGE.values(), ids=DAMAGE)
def test_other_damage_is_named_and_repaired(original, data, name, harm, cause, survivors):
    harm(data / "redis" / name)
    with pytest.raises(DamagedFiles, match=f"{cause}.*oddsmith repair"):
        start_redis(data)
    repaired = oddsmith("repair", "--yes", "--data-dir", data)
    assert repaired.returncode == 0, repaired.stderr
    assert saved_orders(data) == original.order_ids[:survivors]
    start_redis(data)


def test_restore_gets_through_when_both_are_damaged(original, data):
    overwrite(data / "redis" / LOG, original.between)
    for part in data.glob("exchange.db*"):
        part.unlink()
    restored = oddsmith("restore", original.folder / "backup.db", "--yes", "--data-dir", data)
    assert restored.returncode == 0, restored.stderr
    assert saved_orders(data) == original.order_ids[:1]
    assert "The books balance" in oddsmith("audit", "--data-dir", data).stdout


def test_a_taken_port_or_another_version_of_redis_is_not_called_damage(data, monkeypatch):
    with socket.create_server(("127.0.0.1", ports.free())) as taken, monkeypatch.context() as patch:
        port = taken.getsockname()[1]
        patch.setattr(ports, "problem", lambda *_: "taken")
        patch.setattr(ports, "free", lambda: port)
        patch.setattr("oddsmith.local.supervisor._pings", lambda _: False)
        with pytest.raises(SetupError, match=r"Redis did not start.*already in use"):
            start_redis(data)

    overwrite(data / "redis" / BASE, 0, b"REDIS0099")
    with pytest.raises(SetupError, match=r"Redis did not start.*format version"):
        start_redis(data)


SET = b"*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$3\r\n\0\0\0\r\n"
TRANSACTION = b"*1\r\n$5\r\nMULTI\r\n" + SET + b"*1\r\n$4\r\nEXEC\r\n"


def test_a_write_cut_short_anywhere_holds_no_data_but_a_wrong_length_hides_some(tmp_path):
    log = tmp_path / "log"
    for length in range(len(TRANSACTION)):
        for zeros in (0, 70_000):
            log.write_bytes(SET + TRANSACTION[:length] + bytes(zeros))
            assert append_only.readable_prefix(log) == (len(SET), True)
    for middle in (SET.replace(b"$1", b"$999"), bytes(512)):
        log.write_bytes(SET + middle + TRANSACTION)
        assert append_only.readable_prefix(log) == (len(SET), False)
