"""`up` replaces a process that stops answering, and no other."""

import os
import signal
import socket
import time
from contextlib import closing

import psutil

from oddsmith.local import probes, watchdog
from oddsmith.local.process import Process
from oddsmith.local.scratch import wait_for
from tests.oddsmith.commands import Up, wait_until_gone
from tests.oddsmith.local.test_up import assert_the_trade_stands, make_a_trade


def reported(up, kind):
    """The processes that the status names under "problems" or "warnings"."""
    texts = up.status().get(kind, [])
    return {text.split()[1] for text in texts if " process " in text}


def test_frozen_processes_are_named_and_then_replaced(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as mute_proxy,
        Up(
            tmp_path / "data", env={"http_proxy": f"http://127.0.0.1:{mute_proxy.getsockname()[1]}"}
        ) as up,
    ):
        make_a_trade(up.operator)
        pids = up.status()["pids"]
        frozen = {name: psutil.Process(pid) for name, pid in pids.items() if name != "redis"}
        for process in frozen.values():
            process.suspend()
        frozen_at = time.monotonic()
        wait_for(lambda: reported(up, "problems") == set(frozen), "status to name them", 20)
        wait_for(lambda: up.output.count("restarting it") == len(frozen), "replacements", 30)
        assert time.monotonic() - frozen_at < 30
        wait_until_gone(frozen.values())

        wait_for(lambda: up.status()["healthy"], "health")
        wait_for(lambda: reported(up, "warnings") == set(frozen), "the warnings")
        assert_the_trade_stands(up.operator)


def test_a_frozen_redis_is_replaced_and_those_that_waited_for_it_are_not(tmp_path):
    with Up(tmp_path / "demo", "--demo") as up:
        before = up.status()["pids"]
        for name in ("redis", "bots"):
            os.kill(before[name], signal.SIGSTOP)
        wait_for(lambda: up.output.count("restarting it") >= 2, "replacements", 30)
        wait_for(lambda: reported(up, "warnings") == {"redis", "bots"}, "the warnings")
        after = up.status()["pids"]
        assert {name for name in before if after[name] != before[name]} == {"redis", "bots"}


def test_a_process_that_is_starting_gets_longer_and_only_rounds_count(tmp_path):
    process, probe = Process("sleep 60", os.environ, tmp_path), probes.Pulse()
    with closing(watchdog.Watchdog()) as dog, process.output:
        dog.watch("matcher", process, probe)
        verdicts = [dog.next_round() for _ in range(watchdog.REPLACE_STARTING_AFTER)]
        process.end()
    os.close(*probe.files)
    assert not any(verdicts[:-1])
    assert verdicts[-1] == ["matcher"]
