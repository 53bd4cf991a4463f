"""The HTTP API, one module for each group of routes."""

from app.routes import accounts, events, keys, markets, service, trading, users

GROUPS = (
    trading.routes,
    markets.routes,
    events.routes,
    accounts.routes,
    users.routes,
    keys.routes,
    service.routes,
)
