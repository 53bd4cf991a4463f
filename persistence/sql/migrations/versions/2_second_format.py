"""Format 2. It adds to format 1, and changes no stored value."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"

Number = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _operations()
    _questions()
    _people()
    _tournaments()
    _risk()
    _records()


def _required(name: str, kind: Any, default: str | None = None) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default=default)


def _add(table: str, *columns: sa.Column[Any]) -> None:
    for column in columns:
        op.add_column(table, column)


def _partial_index(name: str, table: str, *columns: str, where: str) -> None:
    test = sa.text(where)
    op.create_index(name, table, columns, sqlite_where=test, postgresql_where=test)


def _operations() -> None:
    """Suspension in the books, numbering across repairs, kept settings and search."""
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
        sa.Column("tags", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("market"),
    )


def _questions() -> None:
    """Houses, events, revisions and corrections."""
    _add(
        "markets",
        _required("note", sa.Text, ""),
        sa.Column("pay_ms", Number),
        _required("corrections", sa.Text, "[]"),
        _required("revision", Number, "1"),
        _required("tags", sa.Text, ""),
        *(sa.Column(name, sa.Text) for name in ("event", "event_title", "below")),
        sa.Column("opening_chance", Number),
        *(_required(name, Number, "0") for name in ("subsidy", "house_depth", "house_weight")),
    )
    _partial_index("markets_by_event", "markets", "event", where="event IS NOT NULL")
    _add("market_stats", sa.Column("house_chance", Number))
    _add("positions", sa.Column("settled_net", Number), sa.Column("settled_stake", Number))
    _partial_index("positions_settled", "positions", "market", where="settled")
    _add(
        "movements",
        sa.Column("fingerprint", Number),
        *(sa.Column(name, sa.Text) for name in ("event", "side", "converted")),
    )
    op.create_table(
        "events",
        sa.Column("id", sa.Text, primary_key=True),
        _required("number", Number),
        *(_required(name, sa.Text) for name in ("title", "description", "resolution_source")),
        _required("revision", Number),
    )
    op.create_index("events_by_number", "events", ["number"])
    op.create_table(
        "revisions",
        sa.Column("market", sa.Text),
        sa.Column("event", sa.Text),
        _required("revision", Number),
        _required("replaced_ms", Number),
        _required("title", sa.Text),
        sa.Column("event_title", sa.Text),
        _required("description", sa.Text),
        _required("resolution_source", sa.Text),
        sa.Column("closes_ms", Number),
        sa.Column("id", Number, primary_key=True),
    )
    op.create_index("revisions_by_market", "revisions", ["market", "revision"])


def _texts(*names: str) -> list[sa.Column[Any]]:
    return [_required(name, sa.Text) for name in names]


def _listed(name: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        name,
        sa.Column("number", Number, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        _required("created_ms", Number),
        *columns,
    )


def _people() -> None:
    """Names, single sign-on, invitations, comments and proposals."""
    _add(
        "users",
        *(_required(name, sa.Text, "") for name in ("name", "folded_name")),
        sa.Column("email", sa.Text),
        sa.Column("chose_id", sa.Boolean, nullable=False, server_default=sa.true()),
    )
    connection = op.get_bind()
    made = connection.scalars(
        sa.text("SELECT detail FROM operator_actions WHERE type = 'CREATE_USER'")
    )
    if by_operators := [{"id": json.loads(detail)["user_id"]} for detail in made]:
        connection.execute(
            sa.text("UPDATE users SET chose_id = false WHERE id = :id"), by_operators
        )
    op.create_index("users_by_email", "users", ["email"], unique=True)
    key = sa.PrimaryKeyConstraint("issuer", "subject")
    op.create_table("identities", *_texts("issuer", "subject", "user_id"), key)
    op.create_index("identities_by_user", "identities", ["user_id"])
    _listed(
        "invitations",
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        sa.Column("user_id", sa.Text),
        sa.Column("folded_id", sa.Text),
        *_texts("name", "made_by"),
        _required("uses", Number),
        _required("uses_left", Number),
        _required("expires_ms", Number),
        _required("revoked", sa.Boolean),
    )
    op.create_index("invitations_by_user", "invitations", ["folded_id"])
    subject = sa.Column("market", sa.Text), sa.Column("event", sa.Text)
    _listed("comments", *subject, *_texts("user_id"), sa.Column("text", sa.Text))
    op.create_index("comments_by_subject", "comments", ["market", "event", "number"])
    answer = sa.Column("declined_because", sa.Text)
    _listed("proposals", *_texts("user_id"), sa.Column("question", sa.Text), answer)
    op.create_index("proposals_by_user", "proposals", ["user_id", "number"])
    credit = ("proposal", "proposed_by", "proposer_name")
    _add("markets", *(sa.Column(name, sa.Text) for name in credit))
    _partial_index("markets_by_proposal", "markets", "proposal", where="proposal IS NOT NULL")


def _tournaments() -> None:
    """Chances over time, calibration, leaderboards, webhooks and the `markets` stream."""
    _add("cursors", _required("markets_seq", Number, "0"))
    op.create_table(
        "forecasts",
        _required("market", sa.Text),
        _required("time_ms", Number),
        sa.Column("chance", Number),
        _required("is_open", sa.Boolean),
        sa.Column("id", Number, primary_key=True),
    )
    op.create_index("forecasts_by_market", "forecasts", ["market", "time_ms", "id"])
    op.create_table("calibration", *_texts("market", "bands"), sa.PrimaryKeyConstraint("market"))
    op.create_table(
        "standings",
        sa.Column("board", sa.Text, primary_key=True),
        sa.Column("part", Number, primary_key=True, autoincrement=False),
        _required("made_from", sa.Text),
        _required("as_of_ms", Number),
        _required("places", sa.Text),
    )
    _listed("webhooks", *_texts("url", "topics", "format", "secret"))
    _listed(
        "deliveries",
        *_texts("webhook_id", "topic", "payload", "status"),
        _required("attempts", Number),
        _required("due_ms", Number),
        sa.Column("last_error", sa.Text),
    )
    op.create_index("deliveries_by_webhook", "deliveries", ["webhook_id", "status", "number"])
    op.create_table(
        "announced",
        sa.Column("market", sa.Text, primary_key=True),
        sa.Column("chance", Number),
        sa.Column("closes_ms", Number),
    )


def _flag(name: str) -> sa.Column[Any]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


def _key_number(name: str) -> sa.Column[Any]:
    return sa.Column(name, Number, nullable=False, autoincrement=False)


def _risk() -> None:
    """Order groups, limits on exposure, frozen withdrawals and the exchange's pause."""
    _add("orders", sa.Column("group", sa.Text), _flag("cancel_on_pause"))
    _add("markets", sa.Column("max_exposure", Number), _flag("paused_with_exchange"))
    _add("balances", _flag("withdrawals_frozen"))
    op.create_table(
        "order_groups",
        *_texts("user_id", "name"),
        sa.Column("contracts_limit", Number),
        _required("window_ms", Number),
        _required("fills", sa.Text),
        sa.Column("tripped_ms", Number),
        _required("deleted", sa.Boolean),
        sa.PrimaryKeyConstraint("user_id", "name"),
    )
    op.create_table(
        "exchange_pause",
        _key_number("id"),
        sa.Column("since_ms", Number),
        sa.PrimaryKeyConstraint("id"),
    )


def _records() -> None:
    """Past books, memos, and what finds a period or a past balance."""
    _add("movements", sa.Column("memo", sa.Text))
    _add("market_stats", sa.Column("whole_book_seq", Number))
    key = "market", "first_seq"
    op.create_table(
        "past_books",
        *_texts("market"),
        _key_number("first_seq"),
        _required("first_ms", Number),
        sa.Column("whole_book", sa.Text),
        *_texts("messages"),
        sa.PrimaryKeyConstraint(*key),
    )
    op.create_index("past_books_by_time", "past_books", ["market", "first_ms", "first_seq"])
    _partial_index("whole_books", "past_books", *key, where="whole_book IS NOT NULL")
    for name, first, *amounts in (
        ("block_times", "source", "earliest_ms", "latest_ms"),
        ("block_cash", "user_id", "amount"),
    ):
        op.create_table(
            name,
            *_texts(first),
            _key_number("block"),
            *(_required(amount, Number) for amount in amounts),
            sa.PrimaryKeyConstraint(first, "block"),
        )
