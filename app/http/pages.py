"""Pages for people, and the OpenAPI document. Nothing here loads anything from another site."""

import re
from functools import cache
from urllib.parse import urlsplit

from flask import Blueprint, Response, jsonify, render_template, request

from app.access import Desk
from app.http import openapi
from app.routes.service import stream_url
from app.sso import views as sso
from persistence.settings import Settings

# Trusted Types with no policy: the browser itself refuses to turn any string into markup.
POLICY = (
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_PLAIN_ORIGIN = re.compile(r"wss?://([a-z0-9.-]+|\*)(:[0-9]+)?")


def blueprint(desk: Desk) -> Blueprint:
    pages = Blueprint("pages", __name__)
    pages.register_blueprint(sso.blueprint(desk))

    @pages.get("/")
    def home() -> str:
        return render_template("app.html")

    @pages.get("/openapi.json")
    def openapi_document() -> Response:
        return Response(openapi_text(), mimetype="application/json")

    @pages.get("/docs")
    @cache  # These two take many milliseconds to make, in which the event loop would stand still.
    def docs() -> str:
        return render_template("docs.html", api=openapi.document())

    @cache
    def openapi_text() -> bytes:
        return jsonify(openapi.document()).get_data()

    @pages.after_request
    def forbid_outside_content(response: Response) -> Response:
        sources = f"'self' {_stream_origin(desk.settings)}".strip()
        response.headers["Content-Security-Policy"] = f"{POLICY}; connect-src {sources}"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "no-referrer"
        response.headers.setdefault("Cache-Control", "no-cache")
        return response

    return pages


def _stream_origin(settings: Settings) -> str:
    """The gateway as a policy source. It may come from the Host header, so it must be plain."""
    try:
        url = urlsplit(stream_url(settings, request))
        port = f":{url.port}" if url.port else ""
    except ValueError:
        return ""
    # A policy has no way to spell an IPv6 address, so there the port alone is pinned.
    host = "*" if ":" in (url.hostname or "") else url.hostname
    origin = f"{url.scheme}://{host}{port}"
    return origin if _PLAIN_ORIGIN.fullmatch(origin) else ""
