"""The HTTP API, one module for each group of routes."""

from app.routes import (
    accounts,
    comments,
    events,
    imports,
    invitations,
    keys,
    markets,
    proposals,
    rankings,
    service,
    trading,
    users,
    webhooks,
)

GROUPS = (
    trading.routes,
    markets.routes,
    events.routes,
    accounts.routes,
    users.routes,
    keys.routes,
    invitations.routes,
    imports.routes,
    rankings.routes,
    comments.routes,
    proposals.routes,
    webhooks.routes,
    service.routes,
)
