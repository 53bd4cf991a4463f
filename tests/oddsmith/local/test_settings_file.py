import threading

import pytest

from oddsmith.folder import DataFolder
from oddsmith.local.supervisor import Supervisor
from persistence.settings import SetupError
from tests.oddsmith.commands import Up, in_process, printed


def settings(tmp_path, text, **environ):
    (tmp_path / "settings.env").write_bytes(text.encode())
    return Supervisor(DataFolder(tmp_path), environ, threading.Event()).environment


def test_values_are_taken_as_written_and_the_environment_wins(tmp_path):
    text = (
        "\ufeff# Ours\r\n\r\nexport ODDSMITH_OPERATOR_KEY=a${HOME}$b#c  # Secret\r\n"
        "ODDSMITH_SIGN_UP = 'on'\nODDSMITH_RATE_LIMIT=5\nREDIS_URL=\nDATABASE_URL=sqlite:///my.db"
    )
    assert settings(tmp_path, text, ODDSMITH_RATE_LIMIT="7", ODDSMITH_SIGN_UP="") == {
        "ODDSMITH_OPERATOR_KEY": "a${HOME}$b#c",
        "ODDSMITH_SIGN_UP": "on",
        "ODDSMITH_RATE_LIMIT": "7",
        "DATABASE_URL": f"sqlite:///{tmp_path}/my.db",
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ODDSMITH_MEMBER_ONLY=on", "did you mean ODDSMITH_MEMBERS_ONLY?"),
        ("sign_up=on", "did you mean ODDSMITH_SIGN_UP?"),
        ("COLOUR=secret", "COLOUR is not a setting"),
        ("ODDSMITH_PORT=80", "the option --port"),
        ("ODDSMITH_MEMBERS_ONLY", "write it as ODDSMITH_MEMBERS_ONLY=value"),
        ("ODDSMITH_OPERATOR_KEY secret", "write it as ODDSMITH_OPERATOR_KEY=value"),
        ('REDIS_URL="secret\nODDSMITH_MEMBERS_ONLY=on"', "write it as REDIS_URL=value"),
        ("ODDSMITH_LEADERBOARD=off", "is set twice"),
    ],
)
def test_a_bad_line_is_refused_by_name_without_its_value(tmp_path, line, cause):
    with pytest.raises(SetupError, match=r"settings\.env, line 3: ") as refused:
        settings(tmp_path, f"ODDSMITH_LEADERBOARD=on\n\n{line}\n")
    assert cause in str(refused.value)
    assert "secret" not in str(refused.value)


def test_only_members_only_outlasts_its_line(tmp_path):
    last = {"ODDSMITH_MEMBERS_ONLY": "on", "ODDSMITH_SIGN_UP": "on"}
    DataFolder(tmp_path).record_run(given={}, environment=last)
    assert settings(tmp_path, "") == {"ODDSMITH_MEMBERS_ONLY": "on"}
    assert settings(tmp_path, "ODDSMITH_MEMBERS_ONLY=off") == {"ODDSMITH_MEMBERS_ONLY": "off"}


def test_a_demo_takes_settings_from_the_file_but_never_servers(tmp_path):
    found = settings(tmp_path, "ODDSMITH_SIGN_UP=off\nREDIS_URL=redis://x", ODDSMITH_DEMO="on")
    assert (found["ODDSMITH_SIGN_UP"], "REDIS_URL" in found) == ("off", False)


def test_every_command_uses_the_servers_that_the_file_names(new_exchange, tmp_path):
    outside, data = new_exchange(processes=()), tmp_path / "data"
    data.mkdir()
    servers = (f"{name}={outside.environment[name]}\n" for name in ("REDIS_URL", "DATABASE_URL"))
    (data / "settings.env").write_text("".join(servers) + "ODDSMITH_SIGN_UP=on")
    call = in_process({"ODDSMITH_DATA_DIR": str(data)})
    call("migrate")
    with Up(data) as up:
        assert "anyone may sign up" in up.output
        call("users", "create", "ann")
        call("deposit", "ann", 5)
        assert set(up.status()["pids"]) == {"web", "matcher", "persistence", "webhooks", "flower"}
    assert printed(call("audit", "--json"))["users"] == 1
    call("backup", tmp_path / "backup.db")
    assert not {"exchange.db", "redis"} & {file.name for file in data.iterdir()}
    assert DataFolder(data).last_run()["given"] == {}  # So a line that is removed stops applying.
