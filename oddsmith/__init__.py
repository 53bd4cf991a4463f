"""Oddsmith's command line and Python clients: `from oddsmith import AsyncClient, Client`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oddsmith.client import AsyncClient, Client

__all__ = ["AsyncClient", "Client"]


def __getattr__(name: str) -> object:
    # On first use, so that the command line does not pay for them at every start.
    if name in __all__:
        import oddsmith.client

        return getattr(oddsmith.client, name)
    raise AttributeError(f"module 'oddsmith' has no attribute {name!r}")
