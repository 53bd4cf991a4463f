"""Runs the Flask app on the event loop, as an ASGI app. Its views may be coroutines."""

import io
import sys
from collections.abc import Awaitable, Callable
from inspect import iscoroutine
from typing import Any
from urllib.parse import unquote_to_bytes

from flask import Flask, Request, Response
from werkzeug.routing import MapAdapter

from tasks.messages.parsing import MAX_BODY_BYTES

# Keys of the WSGI environment. The body is None if it was too large.
BODY = "oddsmith.body"
ARRIVED_AT = "oddsmith.arrived_at"
# So much of an oversized body is read and dropped, to keep the connection for the refusal.
MAX_SKIPPED_BYTES = 10 * MAX_BODY_BYTES

Receive = Callable[[], Awaitable[Any]]
Send = Callable[[Any], Awaitable[None]]

_BASE_ENVIRON = {
    "SERVER_NAME": "localhost",
    "SERVER_PORT": "80",
    "SERVER_PROTOCOL": "HTTP/1.1",
    "wsgi.url_scheme": "http",
    "wsgi.input": io.BytesIO(),
    "wsgi.errors": sys.stderr,
}


class FlaskOnLoop(Flask):
    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        return func  # `respond` awaits a view's coroutine, where Flask would start a loop for it.

    def create_url_adapter(self, request: Request | None) -> MapAdapter | None:
        """No route depends on the host, and working it out costs more than matching the path."""
        if request is None:
            return None
        return MapAdapter(self.url_map, "localhost", "/", "", "http", request.path, request.method)

    async def respond(self, environ: dict[str, Any]) -> Response:
        """The steps of `full_dispatch_request`. Each task has a request context of its own."""
        with self.request_context(environ):
            result: Any
            try:
                result = self.preprocess_request() or self.dispatch_request()
                if iscoroutine(result):
                    result = await result
            except Exception as error:
                result = self.handle_user_exception(error)
            return self.finalize_request(result)


def asgi_app(flask: FlaskOnLoop) -> Callable[[Any, Receive, Send], Awaitable[None]]:
    async def app(scope: Any, receive: Receive, send: Send) -> None:
        pieces, size, has_more = [], 0, True
        while has_more and size <= MAX_SKIPPED_BYTES:
            event = await receive()
            if event["type"] != "http.request":
                return  # The client has gone, and part of a request must not run.
            size, has_more = size + len(event["body"]), event["more_body"]
            if size <= MAX_BODY_BYTES:
                pieces.append(event["body"])
        environ = _environ(scope)
        environ[BODY] = b"".join(pieces) if size <= MAX_BODY_BYTES else None

        response = await flask.respond(environ)
        body = b"".join(
            response.response if response.is_sequence else response.get_app_iter(environ)
        )
        response.close()
        headers = [(name.encode(), value.encode("latin-1")) for name, value in response.headers]
        if size > MAX_SKIPPED_BYTES:
            headers.append((b"Connection", b"close"))
        await send(
            {"type": "http.response.start", "status": response.status_code, "headers": headers}
        )
        await send({"type": "http.response.body", "body": body})

    return app


def _environ(scope: Any) -> dict[str, Any]:
    environ = {
        **_BASE_ENVIRON,
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "REMOTE_ADDR": scope["client"][0] if scope["client"] else "",
        ARRIVED_AT: scope.get(ARRIVED_AT),
    }
    for name, value in scope["headers"]:
        # WSGI spells X_Forwarded_For like X-Forwarded-For, which only a proxy's word may set.
        if b"_" not in name:
            key, text = "HTTP_" + name.decode().upper().replace("-", "_"), value.decode("latin-1")
            environ[key] = f"{environ[key]},{text}" if key in environ else text
    return environ
