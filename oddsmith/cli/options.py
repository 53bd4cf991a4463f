"""Options that many commands share."""

from pathlib import Path

import click

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(path_type=Path),
    envvar="ODDSMITH_DATA_DIR",
    help="The exchange's data folder.  [default: ~/.local/share/oddsmith]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
