"""Oddsmith's command line and Python client: `from oddsmith import Client`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oddsmith.client import Client

__all__ = ["Client"]


def __getattr__(name: str) -> object:
    # On first use, so that the command line does not pay for it at every start.
    if name == "Client":
        from oddsmith.client import Client

        return Client
    raise AttributeError(f"module 'oddsmith' has no attribute {name!r}")
