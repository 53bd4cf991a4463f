"""The Python client. docs/client.md describes it."""

from oddsmith.client import errors, events, messages, models, updates
from oddsmith.client.book import LiveBook
from oddsmith.client.client import Client
from oddsmith.client.stream import Stream

__all__ = ["Client", "LiveBook", "Stream", "errors", "events", "messages", "models", "updates"]
