"""The WebSocket gateway: `python -m app.stream --port N`. docs/streams.md has its protocol."""
