"""The Flask app: each route's view, and how every answer and error is written."""

import logging
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from flask import Request, Response, request
from redis import RedisError
from sqlalchemy.exc import InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from app import logs
from app.access import Desk
from app.http import pages
from app.http.connection import STREAM_PATH
from app.http.flask_on_loop import BODY, FlaskOnLoop
from app.http.routing import Answer, Call, Route, add_fields
from app.http.statuses import status_of
from app.lookout import NOT_JOINED
from app.routes import GROUPS
from app.sso import views as sso
from engine.errors import Refusal
from engine.public import replies
from persistence.settings import SetupError
from persistence.sql.cursors import NotJoined
from tasks.messages import admission
from tasks.messages.admission import Caller
from tasks.messages.parsing import MAX_BODY_BYTES, parse_json, printable
from tasks.monitoring import measures

# These answer even while the exchange is closed, so that an operator can learn why.
HEALTH_PATHS = ("/healthz", "/v1/status", "/metrics")

log = logging.getLogger(__name__)
_to_json = msgspec.json.Encoder().encode


def create_app(desk: Desk) -> FlaskOnLoop:
    app, repeats = FlaskOnLoop(__name__), logs.Repeats()
    app.url_map.merge_slashes = False
    for group in GROUPS:
        for route in group.all:
            rule = route.path.replace("{", "<").replace("}", ">")
            name = f"{route.method} {route.path}"
            app.add_url_rule(rule, name, _view(desk, route), methods=[route.method])
    app.register_blueprint(pages.blueprint(desk))

    @app.errorhandler(Exception)
    def answer_error(error: Exception) -> Response:
        return _error_response(desk, error, repeats)

    return app


def _view(desk: Desk, route: Route) -> Callable[..., Awaitable[Response]]:
    is_charged = route.schema and route.path.startswith(("/v1/", "/order/", "/readyz"))
    is_for_health = route.path in HEALTH_PATHS
    may_wait = route.schema and not (route.message or is_for_health)

    async def view(**path: str) -> Response:
        current: Request = request._get_current_object()  # type: ignore[attr-defined]
        environ = current.environ
        address = desk.address_of(environ["REMOTE_ADDR"], environ.get("HTTP_X_FORWARDED_FOR"))
        if not is_for_health:
            desk.lookout.require_open()
        caller = await _identify(desk, route, environ.get("HTTP_AUTHORIZATION"), address)
        if is_charged:
            desk.charge(caller, address, (route.message,))
        try:
            desk.require(caller, route.access)
            data = _data(current, path)
        except Refusal:
            if route.schema is None:  # A batch that gets further is charged for its messages.
                desk.charge(caller, address, (None,))
            raise
        call = Call(desk, current, caller, address)
        result = await (desk.if_room(route.run, call, data) if may_wait else route.run(call, data))
        answer = result if isinstance(result, Answer) else Answer(result, route.status)
        request_id = logs.new_request_id()
        if desk.settings.access_log or (caller and caller.is_operator and route.method != "GET"):
            who = caller.name if caller else "-"
            log.info("%s by %s", logs.describe(request_id, current, answer.status), who)
        return _respond(answer, request_id)

    return view


async def _identify(
    desk: Desk, route: Route, authorization: str | None, address: str
) -> Caller | None:
    if authorization is None or route.path == "/healthz":
        return None
    scheme, _, key = authorization.partition(" ")
    try:
        if scheme.lower() != "bearer":
            raise admission.unauthenticated()
        return await desk.identify(key.strip())
    except Refusal as refusal:
        if refusal.code == "UNAVAILABLE":
            raise
        if route.access == "open":  # An expired session must not stand in the way of signing in.
            return None
        desk.charge(None, address, (None,))
        raise


def _data(current: Request, path: dict[str, str]) -> Any:
    """The fields from the body, the query and the path, together."""
    body = current.environ[BODY]
    if body is None:
        raise Refusal("TOO_LARGE", f"a body may have at most {MAX_BODY_BYTES} bytes")
    data = parse_json(body) if body else {}
    if isinstance(data, dict):
        add_fields(data, path.items())
        if current.query_string:
            add_fields(data, current.args.items(multi=True))
    return data


def _respond(answer: Answer, request_id: str) -> Response:
    body = answer.body if isinstance(answer.body, bytes) else _to_json(answer.body)
    headers = [("Content-Type", answer.media_type), ("X-Request-Id", request_id)]
    return Response(body, answer.status, headers)


def _error_response(desk: Desk, error: Exception, repeats: logs.Repeats) -> Response:
    refusal, status = _explain(error)
    request_id = logs.new_request_id()
    if status == 500 or (status > 500 and request.path != "/readyz" and repeats.is_news(status)):
        text = f"{logs.describe(request_id, request, status)} {refusal.message}"
        log.warning("%s", text, exc_info=error if status == 500 else None)
    elif desk.settings.access_log:
        log.info("%s %s", logs.describe(request_id, request, status), refusal.code)
    desk.store.counters.add(measures.of_error("http", refusal.code))
    if request.path.startswith(f"{sso.PREFIX}/") and request.url_rule:  # A person is reading.
        response = sso.failure_page(refusal, status, request_id)
    else:
        response = _respond(Answer({"error": replies.error(refusal).payload}, status), request_id)
    if status in (429, 503):
        response.headers["Retry-After"] = str(getattr(error, "retry_after_s", 1))
    elif status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    elif isinstance(error, MethodNotAllowed):
        response.headers["Allow"] = ", ".join(sorted(error.valid_methods or ()))
    return response


def _explain(error: Exception) -> tuple[Refusal, int]:
    if isinstance(error, Refusal):
        refusal = error
    elif isinstance(error, RedisError):
        refusal = Refusal("UNAVAILABLE", "Redis cannot be reached; try again shortly")
    elif isinstance(error, NotJoined):
        refusal = Refusal("UNAVAILABLE", NOT_JOINED)
    elif isinstance(error, OperationalError | InterfaceError | PoolTimeout | SetupError):
        refusal = Refusal("UNAVAILABLE", "the database cannot be reached; try again shortly")
    elif isinstance(error, HTTPException) and request.path == STREAM_PATH:
        advice = "connect with a WebSocket; a proxy must pass on the Upgrade and Connection headers"
        return Refusal("MALFORMED", advice), 426
    elif isinstance(error, HTTPException) and error.code in (404, 405):
        message = f"there is no route {request.method} {printable(request.path)}; see /docs"
        return Refusal("NOT_FOUND", message), error.code
    elif isinstance(error, HTTPException):
        return Refusal("MALFORMED", "the request could not be read"), error.code or 400
    else:
        return Refusal("OUTCOME_UNKNOWN", "the server hit an error; its log has the details"), 500
    return refusal, status_of(refusal.code)
