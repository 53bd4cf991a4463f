"""Pages for people, and the OpenAPI document. Nothing here loads anything from another site."""

import re
from functools import cache
from importlib.resources import files
from urllib.parse import urlsplit

from flask import Blueprint, Response, jsonify, render_template, request, send_from_directory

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
_OWN_CODE_ONLY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; base-uri 'none'; form-action 'none'"
)
# Swagger UI is others' code, and this origin's storage holds the web app's session key. So it runs
# in a sandbox, which has no origin and can connect to nothing. /docs sends its requests for it.
DOCS_POLICY = (
    f"{_OWN_CODE_ONLY}; img-src 'self'; connect-src 'self'; frame-src 'self'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
VIEWER_POLICY = (
    f"{_OWN_CODE_ONLY}; img-src data:; frame-ancestors 'self'; sandbox allow-scripts allow-forms"
)
_POLICY_HEADER = "Content-Security-Policy"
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
    def docs() -> Response:
        return Response(render_template("docs.html"), headers={_POLICY_HEADER: DOCS_POLICY})

    @pages.get("/docs/viewer")
    def viewer() -> Response:
        page = render_template("docs_viewer.html")
        return Response(page, headers={_POLICY_HEADER: VIEWER_POLICY})

    # Not the package's own blueprint, whose page needs inline code and calls an online validator.
    @pages.get("/docs/<any('swagger-ui-bundle.js', 'swagger-ui.css'):name>")
    def viewer_file(name: str) -> Response:
        return send_from_directory(str(files("flask_swagger_ui") / "dist"), name)

    @cache  # It takes many milliseconds to make, in which the event loop would stand still.
    def openapi_text() -> bytes:
        return jsonify(openapi.document()).get_data()

    @pages.after_request
    def forbid_outside_content(response: Response) -> Response:
        sources = f"'self' {_stream_origin(desk.settings)}".strip()
        response.headers.setdefault(_POLICY_HEADER, f"{POLICY}; connect-src {sources}")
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
