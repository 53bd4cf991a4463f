"""Flask on an event loop, where a view that is a coroutine waits with no thread held."""

from collections.abc import Callable
from inspect import iscoroutine
from typing import Any

from flask import Flask, Request
from werkzeug.routing import MapAdapter

# What the server adds to the WSGI environment. The body is None if it was too large.
BODY = "oddsmith.body"
ARRIVED_AT = "oddsmith.arrived_at"


class FlaskOnLoop(Flask):
    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        return func  # `respond` awaits a view's coroutine, where Flask would start a loop for it.

    def create_url_adapter(self, request: Request | None) -> MapAdapter | None:
        """No route depends on the host, and working it out costs more than matching the path."""
        if request is None:
            return None
        return MapAdapter(self.url_map, "localhost", "/", "", "http", request.path, request.method)

    async def respond(self, environ: dict[str, Any]) -> tuple[int, list[tuple[str, str]], bytes]:
        """The steps of `full_dispatch_request`. Each task has a request context of its own."""
        with self.request_context(environ):
            result: Any
            try:
                result = self.preprocess_request() or self.dispatch_request()
                if iscoroutine(result):
                    result = await result
            except Exception as error:
                result = self.handle_user_exception(error)
            response = self.finalize_request(result)
        if response.is_sequence and environ["REQUEST_METHOD"] != "HEAD" and response.response:
            return response.status_code, response.headers.to_wsgi_list(), response.get_data()
        with response:  # A file, or an answer that has no body.
            body = b"".join(response.get_app_iter(environ))
            return response.status_code, response.get_wsgi_headers(environ).to_wsgi_list(), body
