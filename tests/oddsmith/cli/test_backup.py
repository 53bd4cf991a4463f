import re
import sqlite3
import subprocess
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from shutil import which

import pytest

from oddsmith.cli import safety
from persistence.operations.audit.report import Report
from tests.harness import ROOT
from tests.oddsmith.commands import SCRIPT, in_process, printed
from tests.persistence.test_formats import write_database


def test_a_folder_keeps_its_last_backups_and_every_other_file(call, tmp_path, monkeypatch):
    folder = tmp_path / "backups"
    call("backup", folder, "--keep", 2, code=2)
    call("backup", f"{folder}/")
    (first,) = folder.iterdir()
    old, ahead = (folder / f"oddsmith-{year}-01-01T000000.000000Z.db" for year in (2001, 2199))
    others = {folder / name for name in ("notes.db", "oddsmith-old.db", f"{old.name}.gpg")}
    for file in (old, ahead, *others):
        file.touch()

    with monkeypatch.context() as patch:
        patch.setattr(safety, "audit_backup", lambda _: Report(faults=["wrong"]))
        assert "no older backup was removed" in call("backup", folder, "--keep", 1, code=1).stderr
    assert old.exists()
    assert call("backup", folder, "--keep", 2).stdout.count("Removed") == 3
    (newest,) = set(folder.iterdir()) - {ahead, *others}
    assert newest > first
    assert all(map(Path.exists, (ahead, *others)))


@pytest.mark.parametrize(
    ("damage", "code", "said"),
    [
        ("", 0, "The books balance"),
        ("UPDATE balances SET available = available + 1", 1, "a difference of 0.0001"),
        ("DELETE FROM markets", 1, "DIFFERENCES"),
        ("DROP TABLE trades", 1, "trades"),
        (None, 1, "is damaged"),
    ],
)
def test_a_backup_in_format_1_is_checked_with_no_server(tmp_path, damage, code, said):
    write_database(file := tmp_path / "backup.db")
    if damage is None:
        file.write_bytes(file.read_bytes()[:20_000])
    else:
        with closing(sqlite3.connect(file)) as connection:
            connection.executescript(damage)
    before = file.read_bytes()
    assert said in in_process()("backup", "--check", file, code=code).output
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (before, [file])


def test_the_audit_and_the_check_of_a_backup_print_the_totals(call, new_trader, tmp_path):
    new_trader()
    totals = printed(call("audit", "--json"))["totals"]
    assert max(map(Decimal, totals.values())) >= 1000
    call("backup", file := tmp_path / "backup.db")
    for done in (call("audit"), call("backup", "--check", file)):
        for label in totals:
            assert re.search(rf"{re.escape(label)} +-?\d+\.\d{{4}}\n", done.stdout)


@pytest.mark.skipif(not which("systemd-analyze"), reason="needs systemd's tools")
def test_the_units_in_the_docs_are_valid(tmp_path):
    page = (ROOT / "docs" / "deployment.md").read_text()
    units = re.findall(r"```ini\n# /etc/systemd/system/(\S+)\n(.*?)```", page, re.S)
    assert len(units) == 3
    for name, text in units:
        (tmp_path / name).write_text(text.replace("/opt/oddsmith/bin/oddsmith", *SCRIPT))
    command = ["systemd-analyze", "verify", *tmp_path.iterdir()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, "oddsmith" in done.stderr) == (0, False), done.stderr
