import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from persistence.settings import SetupError
from persistence.sql import schema, tables
from persistence.sql.database import Database


def test_the_migrations_build_the_tables_that_the_code_uses(each_exchange):
    with each_exchange.store.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_a_database_in_a_newer_format_is_refused(tmp_path):
    database = Database(f"sqlite:///{tmp_path}/newer.db")
    schema.migrate(database)
    with database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '99'")
    with pytest.raises(SetupError, match=r"in format 99 .* run the newer version"):
        schema.migrate(database)
    database.engine.dispose()
