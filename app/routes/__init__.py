"""The HTTP API, one module for each group of routes."""

from app.routes import accounts, keys, markets, service, trading, users

GROUPS = (
    trading.routes,
    markets.routes,
    accounts.routes,
    users.routes,
    keys.routes,
    service.routes,
)
