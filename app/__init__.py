"""What users connect to: the HTTP API, the web app and the WebSocket gateway."""
