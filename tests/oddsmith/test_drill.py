import shutil
from pathlib import Path

from tests.oddsmith.commands import oddsmith

PACKAGES = ("app", "engine", "oddsmith", "persistence", "tasks")


def test_a_short_drill_loses_and_doubles_nothing(database):
    result = oddsmith("drill", "--faults", 8, "--seed", 2, "--database", database, timeout=400)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Passed" in result.stdout


def test_the_drill_fails_when_ids_are_forgotten(tmp_path):
    for package in PACKAGES:
        shutil.copytree(Path(__file__).parents[2] / package, tmp_path / package)
    commit = tmp_path / "tasks" / "matcher.py"
    commit.write_text(
        commit.read_text().replace("receipt_writes(result.receipts)", "receipt_writes({})")
    )
    env = {"PYTHONPATH": str(tmp_path)}
    result = oddsmith("drill", "--faults", 2, "--seed", 2, env=env, cwd=tmp_path, timeout=400)
    assert result.returncode == 1
    assert "FAILED" in result.stdout
    assert "Sent again" in result.stdout or "moved money twice" in result.stdout
