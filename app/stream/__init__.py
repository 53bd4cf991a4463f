"""The WebSocket gateway, at /stream of each web process. docs/streams.md has its protocol."""
