"""`up` on a small disk of the test's own, which fills up and is freed."""

import pytest

from oddsmith.local import ports, small_disk
from oddsmith.local.scratch import wait_for
from tests.harness import ok
from tests.oddsmith.commands import Up, oddsmith
from tests.oddsmith.local.test_up import assert_the_trade_stands, make_a_trade


@pytest.fixture
def disk():
    with small_disk.mounted() as mounted:
        if mounted is None:
            pytest.skip("this user may not mount a tmpfs")
        yield mounted
    assert not mounted.path.exists()


def test_a_full_disk_gives_503_and_the_exchange_recovers_by_itself(disk, tmp_path):
    data, statuses = disk.path / "data", []
    with Up(data, log_folder=tmp_path) as up:
        make_a_trade(up.operator)
        ok(up.operator.post("/v1/users", {"userId": "c"}))

        def deposit(number):
            return up.operator.post(
                "/v1/deposits", {"userId": "c", "amount": 1, "txnId": f"c{number}"}
            )

        def is_refused():
            statuses.append(deposit(len(statuses)).status_code)
            return statuses[-1] == 503

        with disk.full():
            wait_for(is_refused, "a deposit to be refused")
            wait_for(lambda: "is full; free some space" in up.output, "up to say why", 10)
            assert is_refused()
        wait_for(lambda: up.http.get("/readyz").is_success, "service")

        assert set(statuses) <= {201, 503, 504}
        for number, status in enumerate(statuses):
            has_run = ok(deposit(number)).get("duplicate", False)
            assert status == 504 or has_run == (status == 201)
        assert_the_trade_stands(up.operator)
        assert up.status()["pids"]["redis"] in [process.pid for process in up.family()]

        with disk.full():
            up.process.terminate()
            assert up.process.wait(60) == 0
            refused = oddsmith("up", "--data-dir", data, "--port", ports.free(3))
    assert refused.stderr == f"Error: the disk that holds {data} is full; free some space on it\n"

    # Flower could not save its tasks as it stopped. Spoil an older copy as well.
    for suffix in ("", ".db", ".dat", ".dir"):
        (data / f"flower-tasks{suffix}").write_bytes(bytes(100))
    with Up(data, log_folder=tmp_path) as again:
        assert_the_trade_stands(again.operator)
