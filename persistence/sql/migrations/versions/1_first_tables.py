"""Format 1: the first tables."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

Number = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "balances",
        sa.Column("user_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("available", Number, autoincrement=False, nullable=False),
        sa.Column("locked", Number, autoincrement=False, nullable=False),
        sa.Column("seq", Number, autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("user_id"),
    )
    op.create_table(
        "candles",
        sa.Column("market", sa.Text(), nullable=False),
        sa.Column("length_ms", Number, nullable=False),
        sa.Column("start_ms", Number, nullable=False),
        sa.Column("open", Number, nullable=False),
        sa.Column("high", Number, nullable=False),
        sa.Column("low", Number, nullable=False),
        sa.Column("close", Number, nullable=False),
        sa.Column("volume", Number, nullable=False),
        sa.PrimaryKeyConstraint("market", "length_ms", "start_ms"),
    )
    cursors = op.create_table(
        "cursors",
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("history", sa.Text(), nullable=True),
        sa.Column("seq", Number, nullable=False),
        sa.Column("time_ms", Number, autoincrement=False, nullable=False),
        sa.Column("last_order_id", Number, autoincrement=False, nullable=False),
        sa.Column("last_event_id", Number, autoincrement=False, nullable=False),
        sa.Column("deposited", Number, autoincrement=False, nullable=False),
        sa.Column("withdrawn", Number, autoincrement=False, nullable=False),
        sa.Column("rows", Number, autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("step"),
    )
    op.create_table(
        "keys",
        sa.Column("id", Number, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("created_ms", Number, nullable=False),
        sa.Column("expires_ms", Number, nullable=True),
        sa.Column("revoked", sa.Boolean(), nullable=False),
        sa.Column("version", Number, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("digest"),
    )
    op.create_index("keys_by_user", "keys", ["user_id", "id"])
    op.create_table(
        "market_stats",
        sa.Column("market", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("best_bid", Number, autoincrement=False, nullable=True),
        sa.Column("best_ask", Number, autoincrement=False, nullable=True),
        sa.Column("last_price", Number, autoincrement=False, nullable=True),
        sa.Column("volume", Number, autoincrement=False, nullable=False),
        sa.Column("open_interest", Number, autoincrement=False, nullable=False),
        sa.Column("order_count", Number, autoincrement=False, nullable=False),
        sa.Column("trade_count", Number, autoincrement=False, nullable=False),
        sa.Column("fees", Number, autoincrement=False, nullable=False),
        sa.Column("depth_seq", Number, autoincrement=False, nullable=False),
        sa.Column("ticker_seq", Number, autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("market"),
    )
    op.create_table(
        "markets",
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("number", Number, autoincrement=False, nullable=False),
        sa.Column("title", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("description", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("resolution_source", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("payout", Number, autoincrement=False, nullable=False),
        sa.Column("tick", Number, autoincrement=False, nullable=False),
        sa.Column("fee_rate", Number, autoincrement=False, nullable=False),
        sa.Column("opens_ms", Number, autoincrement=False, nullable=True),
        sa.Column("closes_ms", Number, autoincrement=False, nullable=True),
        sa.Column("created_ms", Number, autoincrement=False, nullable=False),
        sa.Column("status", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("outcome", sa.Text(), autoincrement=False, nullable=True),
        sa.Column("yes_value", Number, autoincrement=False, nullable=True),
        sa.Column("settled_ms", Number, autoincrement=False, nullable=True),
        sa.Column("seq", Number, autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("markets_by_number", "markets", ["number"])
    op.create_table(
        "movements",
        sa.Column("id", Number, autoincrement=False, nullable=False),
        sa.Column("time_ms", Number, autoincrement=False, nullable=False),
        sa.Column("user_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("amount", Number, autoincrement=False, nullable=False),
        sa.Column("available_after", Number, autoincrement=False, nullable=False),
        sa.Column("market", sa.Text(), autoincrement=False, nullable=True),
        sa.Column("quantity", Number, autoincrement=False, nullable=True),
        sa.Column("txn_id", sa.Text(), autoincrement=False, nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("movements_by_user", "movements", ["user_id", "id"])
    op.create_table(
        "operator_actions",
        sa.Column("time_ms", Number, autoincrement=False, nullable=False),
        sa.Column("operator", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("type", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("detail", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("id", Number, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("operator_actions_by_time", "operator_actions", ["time_ms", "id"])
    op.create_table(
        "orders",
        sa.Column("id", Number, autoincrement=False, nullable=False),
        sa.Column("user_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("market", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("side", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("action", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("type", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("time_in_force", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("price", Number, autoincrement=False, nullable=False),
        sa.Column("quantity", Number, autoincrement=False, nullable=False),
        sa.Column("post_only", sa.Boolean(), autoincrement=False, nullable=False),
        sa.Column("self_trade", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("expires_ms", Number, autoincrement=False, nullable=True),
        sa.Column("client_order_id", sa.Text(), autoincrement=False, nullable=True),
        sa.Column("fingerprint", Number, autoincrement=False, nullable=True),
        sa.Column("priority", Number, autoincrement=False, nullable=False),
        sa.Column("created_ms", Number, autoincrement=False, nullable=False),
        sa.Column("updated_ms", Number, autoincrement=False, nullable=False),
        sa.Column("filled", Number, autoincrement=False, nullable=False),
        sa.Column("status", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("reason", sa.Text(), autoincrement=False, nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        "orders_by_client_id",
        "orders",
        ["user_id", "client_order_id"],
        sqlite_where=sa.text("client_order_id IS NOT NULL"),
        postgresql_where=sa.text("client_order_id IS NOT NULL"),
    )
    op.create_index("orders_by_user_and_market", "orders", ["user_id", "market", "id"])
    op.create_index("orders_by_user", "orders", ["user_id", "id"])
    op.create_index(
        "orders_open",
        "orders",
        ["id"],
        sqlite_where=sa.text("status = 'open'"),
        postgresql_where=sa.text("status = 'open'"),
    )
    op.create_table(
        "positions",
        sa.Column("user_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("market", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("yes", Number, autoincrement=False, nullable=False),
        sa.Column("no", Number, autoincrement=False, nullable=False),
        sa.Column("yes_locked", Number, autoincrement=False, nullable=False),
        sa.Column("no_locked", Number, autoincrement=False, nullable=False),
        sa.Column("yes_cost", Number, autoincrement=False, nullable=False),
        sa.Column("no_cost", Number, autoincrement=False, nullable=False),
        sa.Column("realized_pnl", Number, autoincrement=False, nullable=False),
        sa.Column("fees_paid", Number, autoincrement=False, nullable=False),
        sa.Column("settled", sa.Boolean(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("user_id", "market"),
    )
    op.create_index(
        "positions_unsettled",
        "positions",
        ["market"],
        sqlite_where=sa.text("NOT settled"),
        postgresql_where=sa.text("NOT settled"),
    )
    op.create_table(
        "trades",
        sa.Column("id", Number, autoincrement=False, nullable=False),
        sa.Column("market", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("time_ms", Number, autoincrement=False, nullable=False),
        sa.Column("price", Number, autoincrement=False, nullable=False),
        sa.Column("quantity", Number, autoincrement=False, nullable=False),
        sa.Column("maker_order_id", Number, autoincrement=False, nullable=False),
        sa.Column("maker_user_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("maker_side", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("maker_action", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("maker_price", Number, autoincrement=False, nullable=False),
        sa.Column("taker_order_id", Number, autoincrement=False, nullable=False),
        sa.Column("taker_user_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("taker_side", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("taker_action", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("taker_price", Number, autoincrement=False, nullable=False),
        sa.Column("fee", Number, autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("trades_by_maker_and_market", "trades", ["maker_user_id", "market", "id"])
    op.create_index("trades_by_taker_and_market", "trades", ["taker_user_id", "market", "id"])
    op.create_index("trades_by_maker", "trades", ["maker_user_id", "id"])
    op.create_index("trades_by_maker_order", "trades", ["maker_order_id"])
    op.create_index("trades_by_market", "trades", ["market", "id"])
    op.create_index("trades_by_taker", "trades", ["taker_user_id", "id"])
    op.create_index("trades_by_taker_order", "trades", ["taker_order_id"])
    op.create_table(
        "users",
        sa.Column("number", Number, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("folded_id", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=True),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("suspended", sa.Boolean(), nullable=False),
        sa.Column("created_ms", Number, nullable=False),
        sa.Column("version", Number, nullable=False),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("folded_id"),
        sa.UniqueConstraint("id"),
    )
    start = {column.name: 0 for column in cursors.c} | {"history": None}
    op.bulk_insert(cursors, [start | {"step": step} for step in ("trades", "candles", "orders")])
