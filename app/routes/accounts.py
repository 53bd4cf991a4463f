"""Cash and positions."""

from typing import Any

from app.http.routing import Call, Paged, PagedPeriod, Routes
from engine.public import replies
from persistence.reads import cash, history
from persistence.reads.paging import Page, Window
from tasks.messages import schemas
from tasks.messages.fields import MarketId, Moment, Token, UserId
from tasks.messages.parsing import Schema

routes = Routes("Money")

routes.message("GET /v1/account", "GET_ACCOUNT", "Your cash, and unsettled positions.")


class PositionFilter(schemas.ForUser):
    limit = schemas.page_size()
    cursor = MarketId(about="The `next` of the page before.")


@routes.add("GET /v1/positions", "user", Page[replies.Position], PositionFilter)
async def list_positions(
    call: Call, user_id: str | None = None, **paging: Any
) -> Page[replies.Position]:
    """Every position that you have had, settled ones too, in order of market id."""
    owner = await call.acting_for(user_id)
    return await call.read_fresh(lambda sql: history.positions(sql, owner, **paging))


class StatementFilter(PagedPeriod, schemas.ForUser):
    pass


@routes.add("GET /v1/statement", "user", Page[cash.StatementLine], StatementFilter)
async def statement(
    call: Call, window: Window, user_id: str | None = None
) -> Page[cash.StatementLine]:
    """Every movement of your cash, newest first. The amounts sum to available + locked."""
    owner = await call.acting_for(user_id)
    return await call.read_fresh(lambda sql: cash.lines(sql, window, owner))


@routes.add("GET /v1/ledger", "operator", Page[cash.StatementLine], PagedPeriod)
async def ledger(call: Call, window: Window) -> Page[cash.StatementLine]:
    """Every movement of cash in the exchange, newest first."""
    return await call.read_fresh(lambda sql: cash.lines(sql, window))


class BalanceFilter(Schema):
    at_ms = Moment(data_key="at", about="Count only what moved before this; all unless given.")
    limit = schemas.page_size()
    cursor = Token(about="The `next` of the page before.")


@routes.add("GET /v1/balances", "operator", Page[cash.AccountBalance], BalanceFilter)
async def list_balances(call: Call, **filters: Any) -> Page[cash.AccountBalance]:
    """Each account's available and locked cash together, in order of id."""
    return await call.read_fresh(lambda sql: cash.balances(sql, **filters))


routes.message("POST /v1/deposits", "ON_RAMP", "Add to a user's cash.", 201)
routes.message("POST /v1/withdrawals", "OFF_RAMP", "Take from a user's cash.", 201)
routes.message(
    "PUT /v1/users/{userId}/withdrawals", "FREEZE_WITHDRAWALS", "Freeze them, or allow them again."
)
routes.message(
    "GET /v1/fees", "GET_FEES", "The exchange's own cash: fees, and what houses had left."
)
routes.message("POST /v1/fees/withdrawals", "WITHDRAW_FEES", "Withdraw fees.", 201)


@routes.add("GET /v1/fees/withdrawals", "operator", Page[cash.StatementLine], Paged)
async def list_fee_withdrawals(call: Call, window: Window) -> Page[cash.StatementLine]:
    """Withdrawals of fees, newest first."""
    return await call.read_fresh(lambda sql: cash.fee_withdrawals(sql, window))


class DebtFilter(Schema):
    limit = schemas.page_size()
    cursor = UserId(about="The `next` of the page before.")


@routes.add("GET /v1/overdrawn", "operator", Page[cash.Debt], DebtFilter)
async def list_overdrawn(call: Call, **paging: Any) -> Page[cash.Debt]:
    """Users whom a refund or a correction has left below zero, in order of user id."""
    return await call.read_fresh(lambda sql: cash.debts(sql, **paging))
