"""Bringing the SQL schema up to date, and refusing to run on any other."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from persistence.settings import SetupError
from persistence.sql import blocks, cursors, projections
from persistence.sql.database import Database

MIGRATIONS = Path(__file__).parent / "migrations"


def migrate(database: Database) -> None:
    database.require_fit()
    database.create_file()
    with database.writing() as connection:
        if not _is_current(connection):
            upgrade(connection, "head")
        projections.fill_new(connection)
        blocks.summarize(connection, cursors.read(connection)["orders"].totals)


def upgrade(connection: Connection, revision: str) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


def require_current(database: Database) -> None:
    database.require_fit()
    with database.reading() as connection:
        if not _is_current(connection):
            raise SetupError("the database's schema is not up to date; run `oddsmith migrate`")


def _is_current(connection: Connection) -> bool:
    """A revision's id is the number of its format."""
    found = int(MigrationContext.configure(connection).get_current_revision() or 0)
    latest = int(ScriptDirectory(str(MIGRATIONS)).get_current_head() or 0)
    if found > latest:
        raise SetupError(
            f"the database is in format {found} and this version of Oddsmith reads up to "
            f"format {latest}; run the newer version"
        )
    return found == latest
