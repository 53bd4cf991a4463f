"""The tools with which drills and tests break an exchange."""

import os
import shlex
import subprocess
import sys
import time
from datetime import datetime

import psutil

from oddsmith.local.process import Process
from tests.harness import Exchange, ok

YEAR_S = 365 * 86_400

BUSY_FAMILY = """
import hashlib, os, threading
def spin():
    while True:
        hashlib.sha256(bytes(1 << 20))
os.fork()
threading.Thread(target=spin).start()
os.write(1, b"started\\n")
spin()
"""
CLOCK_READER = "import sys, time\nfor _ in sys.stdin: print(time.time(), time.time_ns() / 1e9)"


def test_freezing_returns_only_once_every_thread_of_every_child_has_stopped(tmp_path):
    process = Process(shlex.join([sys.executable, "-c", BUSY_FAMILY]), os.environ, tmp_path)
    try:
        assert process.output.readline() == process.output.readline() == b"started\n"
        parent = psutil.Process(process.pid)
        family = [parent, *(child for child in parent.children() if child.name() != "sh")]
        threads = [psutil.Process(thread.id) for each in family for thread in each.threads()]
        for _ in range(100):
            process.freeze()
            assert [thread.status() for thread in threads] == [psutil.STATUS_STOPPED] * 4
            process.thaw()
    finally:
        process.end()
        process.output.close()


def test_a_stepped_clock_reaches_running_and_new_processes_and_can_be_put_right():
    with Exchange(steppable_clock=True) as exchange:
        exchange.step_clock(YEAR_S)
        with subprocess.Popen(
            [sys.executable, "-u", "-c", CLOCK_READER],
            env=exchange.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        ) as reader:
            for years in (1, -1, 0):
                exchange.step_clock(years * YEAR_S)
                reader.stdin.write(b"\n")
                times = map(float, reader.stdout.readline().split())
                assert [round((each - time.time()) / YEAR_S) for each in times] == [years] * 2

        exchange.run("web", "matcher")
        market = ok(exchange.operator.get(f"/v1/markets/{exchange.market()}"))
        assert abs(datetime.fromisoformat(market["createdAt"]).timestamp() - time.time()) < 60
