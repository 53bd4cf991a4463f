"""The two addresses that a browser passes through: to the provider, and back with a code."""

import re
import secrets
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlencode

import msgspec
from flask import Blueprint, Response, render_template, request

from app import browsers
from app.access import Desk
from app.http.routing import Call, origin_of
from app.limits import Throttle
from app.sso.claims import Attempt, person_of, quoted
from engine.errors import Refusal
from persistence.accounts import identities
from persistence.accounts.cache import digest_of

if TYPE_CHECKING:
    from app.sso.provider import Provider

PREFIX = "/sso"
ATTEMPT_LIFE_S = 600
HANDOVER_LIFE_S = 60
# In one throttle window. It bounds what one address can make Redis hold.
MAX_STARTS_BY_ADDRESS = 5000

BROWSER_COOKIE = "oddsmith.sso"
HANDOVER_COOKIE = "oddsmith.handover"  # static/js/data/key.js reads it once, and deletes it.

_BROWSER_SECRET = re.compile(r"[A-Za-z0-9_-]{43}")
_APP_PAGE = re.compile(r"#/[!-~]{0,300}")


class _Started(NamedTuple):
    attempt: Attempt
    next_page: str


def blueprint(desk: Desk) -> Blueprint:
    views, redis = Blueprint("sso", __name__, url_prefix=PREFIX), desk.store.redis
    configured = None
    if desk.settings.oidc_issuer:
        from app.sso.provider import Provider  # Slow to load, and most exchanges do without it.

        configured = Provider(desk.settings)

    def admit() -> "tuple[Call, Provider]":
        address = desk.address_of(
            request.environ["REMOTE_ADDR"], request.headers.get("X-Forwarded-For")
        )
        desk.lookout.require_open()
        desk.charge(None, address, (None,))
        if configured is None:
            raise Refusal("NOT_FOUND", "single sign-on is not set up on this exchange")
        return Call(desk, request, None, address), configured

    @views.get("/start")
    async def start() -> Response:
        call, provider = admit()
        next_page = _matching(_APP_PAGE, request.args.get("next")) or "#/"
        # The cookie must be set at the host to which the provider will send the browser back.
        # Only once, since behind some proxies the host never looks right.
        if call.public_url != "://".join(origin_of(request)) and "moved" not in request.args:
            query = urlencode({"next": next_page, "moved": 1})
            return _redirect(f"{call.public_url}{PREFIX}/start?{query}")
        if desk.settings.rate_limit:
            limits = {f"sso:starts:{call.address}": MAX_STARTS_BY_ADDRESS}
            await desk.pools.redis.run(Throttle(desk.store, "sign-ons", limits).count)
        url, state, attempt = await provider.begin(_redirect_uri(call))
        # A browser keeps its secret, so that sign-ons in two of its tabs both work.
        browser = _browser_secret(call) or secrets.token_urlsafe(32)
        started = msgspec.json.encode(_Started(attempt, next_page))
        await desk.pools.redis.run(
            lambda: redis.set(_redis_key(browser, state), started, ex=ATTEMPT_LIFE_S)
        )
        response = _redirect(url)
        _set_cookie(call, response, BROWSER_COOKIE, browser, ATTEMPT_LIFE_S, http_only=True)
        return response

    @views.get("/callback")
    async def callback() -> Response:
        call, provider = admit()
        query = request.args
        # First, so that nobody can put words on the failure page by sending someone a link.
        started = await _take_started(call, query.get("state", ""))
        if "error" in query:
            reason = quoted(query["error"], query.get("error_description"))
            raise Refusal("FORBIDDEN", f"the provider did not sign you in: {reason}")
        if not query.get("code"):
            raise Refusal("MALFORMED", "the provider sent you back without a code")
        claims = await provider.finish(_redirect_uri(call), query["code"], started.attempt)
        person = person_of(claims, desk.settings.oidc_domains)
        label = browsers.label_of(request)
        key, _ = await call.edit(
            None, lambda edit: edit.open_session(identities.account_for(edit, person), label)
        )
        response = _redirect(f"/{started.next_page}")
        _set_cookie(call, response, HANDOVER_COOKIE, key, HANDOVER_LIFE_S, http_only=False)
        return response

    return views


def failure_page(refusal: Refusal, status: int, request_id: str) -> Response:
    cause = refusal.message[:1].upper() + refusal.message[1:]
    page = render_template("sso_failed.html", cause=cause)
    return Response(page, status, {"X-Request-Id": request_id, "Cache-Control": "no-store"})


async def _take_started(call: Call, state: str) -> _Started:
    """What this browser's start left in Redis under this state. It can be taken once."""
    browser = _browser_secret(call)
    if browser is None:
        advice = "it was begun elsewhere or too long ago, or cookies are blocked"
        raise Refusal("FORBIDDEN", f"this browser has no sign-on under way: {advice}")
    desk = call.desk
    stored = await desk.pools.redis.run(desk.store.redis.getdel, _redis_key(browser, state))
    if not isinstance(stored, bytes):
        raise Refusal("FORBIDDEN", "this sign-on has expired, was used, or was begun elsewhere")
    return msgspec.json.decode(stored, type=_Started)


def _redis_key(browser: str, state: str) -> str:
    return "sso:" + digest_of(f"{browser} {state}")


def _redirect_uri(call: Call) -> str:
    return f"{call.public_url}{PREFIX}/callback"


def _redirect(url: str) -> Response:
    return Response(status=303, headers={"Location": url, "Cache-Control": "no-store"})


def _matching(pattern: re.Pattern[str], text: str | None) -> str | None:
    return text if text and pattern.fullmatch(text) else None


def _browser_secret(call: Call) -> str | None:
    return _matching(_BROWSER_SECRET, call.request.cookies.get(_cookie_name(call, BROWSER_COOKIE)))


def _is_https(call: Call) -> bool:
    return call.public_url.lower().startswith("https:")


def _cookie_name(call: Call, name: str) -> str:
    """A browser lets no other host, not even one in the same domain, set a `__Host-` cookie."""
    return f"__Host-{name}" if _is_https(call) else name


def _set_cookie(
    call: Call, response: Response, name: str, value: str, life_s: int, *, http_only: bool
) -> None:
    response.set_cookie(
        _cookie_name(call, name),
        value,
        max_age=life_s,
        secure=_is_https(call),
        httponly=http_only,
        samesite="Lax",
    )
