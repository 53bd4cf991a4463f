"""The current folder, the wall clock and TLS make no difference to what works."""

import json
import os
import subprocess

import httpx
import psutil
import pytest

from oddsmith.folder import DataFolder
from oddsmith.local import ports
from oddsmith.local.scratch import wait_for
from tests.oddsmith.commands import PROGRAM, SCRIPT, Up, oddsmith

STRANGERS = ("app", "tasks", "engine", "persistence", "celeryconfig", "flowerconfig", "redis")


def test_files_in_the_current_folder_or_the_data_folder_are_never_imported(tmp_path):
    here = tmp_path / "project"
    here.mkdir()
    for name in STRANGERS:
        (here / f"{name}.py").write_text(f"raise SystemExit('{name}.py was imported')")
    (here / "markets.csv").write_text("market,title\nrain,Rain?\n")
    with Up(here, cwd=here):
        for program, *args in (
            (PROGRAM, "markets", "import", "markets.csv"),
            (PROGRAM, "status"),
            (SCRIPT, "status"),
            (SCRIPT, "audit"),
        ):
            done = oddsmith(*args, "--data-dir", ".", cwd=here, program=program)
            assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux derives start times from the wall clock")
def test_an_exchange_still_counts_as_running_after_the_clock_is_stepped(tmp_path, monkeypatch):
    DataFolder(tmp_path).record_run()
    # The kernel gives the time of boot as the wall clock less the time since.
    stepped = psutil.boot_time() + 3600
    monkeypatch.setattr("psutil._pslinux.boot_time", lambda: stepped)
    assert DataFolder(tmp_path).is_running()


def test_a_stranger_with_the_same_pid_does_not_count_as_the_exchange(tmp_path):
    run = {"pid": os.getpid(), "started": psutil.Process().create_time()}
    (tmp_path / "run.json").write_text(json.dumps(run))
    (tmp_path / "running").touch()
    assert not DataFolder(tmp_path).is_running()


def test_flower_shows_the_queues_of_a_redis_that_needs_tls_options(new_exchange, tmp_path):
    exchange, port = new_exchange(processes=()), ports.free()
    if not exchange.store.redis.config_get("tls-port"):
        pytest.skip("this Redis was built without TLS")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    make += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(make, check=True, capture_output=True)
    exchange.store.redis.config_set(
        "tls-cert-file", str(certificate), "tls-key-file", str(key),
        "tls-ca-cert-file", str(certificate), "tls-port", port,
    )  # fmt: skip
    login = exchange.environment["REDIS_URL"].removeprefix("redis://").partition("@")[0]
    exchange.environment["REDIS_URL"] = (
        f"rediss://{login}@127.0.0.1:{port}/0"
        f"?ssl_ca_certs={certificate}&ssl_certfile={certificate}&ssl_keyfile={key}"
    )
    exchange.store.redis.lpush("persistence", *range(137))
    exchange.start("flower")

    auth = ("operator", exchange.environment["ODDSMITH_FLOWER_PASSWORD"])
    page = wait_for(
        lambda: httpx.get(f"{exchange.url('flower')}/broker", auth=auth, trust_env=False), "Flower"
    )
    assert ">137<" in page.text, exchange.log("flower")
