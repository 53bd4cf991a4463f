"""The README's examples, run as written but for the port and the data folder."""

import json
import re
import subprocess
import sys

from tests.harness import ROOT
from tests.oddsmith.commands import Up, environment

README = (ROOT / "README.md").read_text()


def example(heading, language):
    section = README.split(f"## {heading}\n")[1]
    return re.search(rf"```{language}\n(.*?)```", section, re.S)[1]


def test_the_examples_make_the_trades_that_the_text_describes(tmp_path):
    with Up(tmp_path / "demo", "--demo") as up:

        def run(*command, code, **exported):
            code = code.replace("127.0.0.1:8000", f"127.0.0.1:{up.port}")
            code = code.replace(".venv/bin/oddsmith", f"'{sys.executable}' -m oddsmith")
            settings = {"ODDSMITH_DATA_DIR": str(up.data_dir), "NO_PROXY": "127.0.0.1"} | exported
            done = subprocess.run(
                [*command, code],
                env=environment(settings),
                capture_output=True,
                text=True,
                timeout=100,
                check=False,
            )
            assert done.returncode == 0, done.stderr
            return done.stdout

        replies = list(
            map(json.loads, run("sh", "-ec", code=example("Make a trade", "sh")).splitlines())
        )
        assert not any("error" in reply for reply in replies)
        *_, depth, account = replies
        assert depth["bids"] == [["6.0", "6"]]
        assert account["positions"][0]["yes"] == 4

        shown = run("sh", "-ec", code=example("Ask a question with several outcomes", "sh"))
        assert "is filled" in shown

        assert run(
            sys.executable,
            "-c",
            code=example("Write a bot", "python"),
            ODDSMITH_OPERATOR_KEY=up.operator.key,
        ).split() == [
            "filled",
            "6.0",
            "4",
        ]
