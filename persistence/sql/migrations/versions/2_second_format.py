"""Format 2: suspension in the books, numbering across repairs, kept settings and search."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"

Number = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    connection = op.get_bind()
    op.add_column(
        "balances", sa.Column("suspended", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.alter_column("cursors", "history", new_column_name="lineage")
    op.alter_column("cursors", "last_event_id", new_column_name="last_posting_id")
    op.add_column("cursors", sa.Column("seq_base", Number, nullable=False, server_default="0"))

    exchange = op.create_table(
        "exchange",
        sa.Column("accounts_version", Number, nullable=False),
        sa.Column("members_only", sa.Boolean(), nullable=False),
        sa.Column("demo", sa.Boolean(), nullable=False),
    )
    # In format 1, the deposit that funds its bot is all that marks a demo.
    funding = "SELECT 1 FROM movements WHERE user_id = 'maker-bot' AND txn_id = 'demo maker-bot'"
    is_demo = connection.scalar(sa.text(funding)) is not None
    op.bulk_insert(exchange, [{"accounts_version": 0, "members_only": False, "demo": is_demo}])

    op.create_table(
        "market_words",
        sa.Column("market", sa.Text(), nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("market"),
    )
