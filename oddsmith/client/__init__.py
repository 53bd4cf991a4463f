"""The Python clients. docs/client.md describes them, and `modes` how they share one body."""

from oddsmith.client import errors, events, messages, models, updates
from oddsmith.client.book import Book
from oddsmith.client.client import AsyncClient, Client
from oddsmith.client.live_books import AsyncLiveBook, AsyncLiveBooks, LiveBook, LiveBooks
from oddsmith.client.stream import AsyncStream, Stream

__all__ = [
    "AsyncClient", "AsyncLiveBook", "AsyncLiveBooks", "AsyncStream", "Book", "Client", "LiveBook",
    "LiveBooks", "Stream", "errors", "events", "messages", "models", "updates",
]  # fmt: skip
