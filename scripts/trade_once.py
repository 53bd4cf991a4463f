"""Starts an installed `oddsmith up`, and uses each part that needs a packaged file."""

import re
import subprocess
import sys
from pathlib import Path

import httpx

from oddsmith import Client
from oddsmith.local import ports

port = ports.free(3)
url, program = f"http://127.0.0.1:{port}", Path(sys.executable).with_name("oddsmith")
command = [str(program), "up", "--data-dir", "data", "--port", str(port)]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as up:
    try:
        assert up.stdout
        assert "Oddsmith is running" in up.stdout.readline()
        with Client(url, Path("data/operator-key").read_text().strip()) as operator:
            operator.create_market("rain", "Will it rain?")
            for user in ("ann", "bob"):
                operator.create_user(user)
                operator.deposit(user, 100)
            operator.as_user("ann").buy("rain", "yes", 6, 10)
            operator.as_user("bob").buy("rain", "no", 4, 4)
            assert [trade.quantity for trade in operator.trades("rain")] == [4]
            with operator.live_book("rain") as book:
                assert book.read().bids == operator.depth("rain").bids
        with httpx.Client(base_url=url, trust_env=False) as http:
            for page in ("/", "/docs"):
                files = re.findall(r'"(/static/[^"]+)"', http.get(page).raise_for_status().text)
                assert files
                for file in files:
                    http.get(file).raise_for_status()
        subprocess.run([program, "audit", "--data-dir", "data"], check=True)
    finally:
        up.terminate()
print("The installed package runs and trades.")
