"""What an exchange remembers of its settings when they are left out."""

from oddsmith.local import ports
from tests.harness import ok
from tests.oddsmith.commands import Up, oddsmith


def is_private(up):
    return up.http.get("/v1/markets").status_code == 401


def test_an_exchange_and_its_backup_stay_members_only_until_told_off(tmp_path):
    data, copy, file = tmp_path / "data", tmp_path / "copy", tmp_path / "backup.db"
    with Up(data, env={"ODDSMITH_MEMBERS_ONLY": "on"}) as up:
        assert "Only members may read" in up.output
    with Up(data) as up:
        assert is_private(up)
        assert oddsmith("backup", file, "--data-dir", data).returncode == 0
    assert "Only members" in oddsmith("restore", file, "--data-dir", copy).stdout
    with Up(copy) as up:
        assert is_private(up)
    with Up(copy, env={"ODDSMITH_MEMBERS_ONLY": "off", "ODDSMITH_SIGN_UP": "on"}) as up:
        assert "Anyone may read the markets, and anyone may sign up" in up.output
    with Up(copy) as up:
        assert not is_private(up)


def test_up_refuses_a_near_miss_of_a_setting(tmp_path):
    args = ("up", "--data-dir", tmp_path, "--port", ports.free(3))
    done = oddsmith(*args, env={"ODSMITH_MEMBERS_ONLY": "on"}, timeout=30)
    assert "did you mean ODDSMITH_MEMBERS_ONLY?" in done.stderr


def test_a_demos_backup_stays_a_demo(new_exchange, tmp_path):
    demo, file = new_exchange(DEMO="on"), tmp_path / "backup.db"
    demo.user()
    assert oddsmith("backup", file, env=demo.environment).returncode == 0

    assert oddsmith("restore", file, "--data-dir", tmp_path / "copy").returncode == 0
    as_real = oddsmith("up", "--data-dir", tmp_path / "copy", "--port", ports.free(3), timeout=30)
    assert "holds a demo" in as_real.stderr

    own_servers = new_exchange(processes=())
    assert oddsmith("restore", file, env=own_servers.environment).returncode == 0
    assert ok(own_servers.run("web", "matcher").nobody.get("/v1/exchange"))["demo"]
