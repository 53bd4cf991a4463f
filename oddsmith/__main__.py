import os
import sys

# `python -m` looks for modules in the current folder first, where an app.py would hide our `app`.
if not sys.flags.safe_path and sys.path[0] != os.path.dirname(os.path.dirname(__file__)):
    del sys.path[0]

from oddsmith.cli import main

main(prog_name="oddsmith")
