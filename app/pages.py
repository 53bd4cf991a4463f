"""Pages for people, and the OpenAPI document. Nothing here loads anything from another site."""

from flask import Blueprint, Response, jsonify, redirect, render_template
from werkzeug.wrappers import Response as AnyResponse

from app import openapi
from app.desk import Desk


def blueprint(desk: Desk) -> Blueprint:
    pages = Blueprint("pages", __name__)

    @pages.get("/")
    def home() -> AnyResponse:
        return redirect("/docs")

    @pages.get("/openapi.json")
    def openapi_document() -> Response:
        return jsonify(openapi.document())

    @pages.get("/docs")
    def docs() -> str:
        return render_template("docs.html", api=openapi.document())

    @pages.after_request
    def forbid_outside_content(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = "default-src 'self'; frame-ancestors 'none'"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    return pages
