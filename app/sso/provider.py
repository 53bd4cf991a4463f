"""The OpenID Connect provider. Authlib speaks the protocol and checks the tokens."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.common.security import is_secure_transport
from authlib.integrations.base_client import (
    BaseApp,
    FrameworkIntegration,
    InvalidIDTokenError,
    MismatchingIssuerError,
    OAuth2Mixin,
    OpenIDMixin,
)
from authlib.integrations.requests_client import OAuth2Session
from joserfc.errors import JoseError

from app.pools import Pool
from app.sso.claims import Attempt, quoted
from engine.errors import Refusal
from persistence.settings import Settings, SetupError

T = TypeVar("T")

TIMEOUT_S = 5
CLOCK_LEEWAY_S = 60
# How long its endpoints and keys are kept, and so how long a key that it withdraws still works.
CACHE_S = 3600
MAX_WAITING = 500
# None with a shared secret, with which whoever can check a token could also make one.
ALGORITHMS = (
    *(f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)),
    "EdDSA",
    "Ed25519",
)

log = logging.getLogger(__name__)


class _Session(OAuth2Session):
    def request(self, method: str, url: str, *args: Any, **options: Any) -> requests.Response:  # type: ignore[override]
        _require_secure(url)
        self.trust_env = url.startswith("https:")  # A proxy would carry loopback's plain text away.
        options |= {"timeout": TIMEOUT_S, "allow_redirects": False}
        return super().request(method, url, *args, **options)


class _Client(OAuth2Mixin[requests.Response], OpenIDMixin, BaseApp[requests.Response]):
    client_cls = _Session


class Provider:
    """Owns one process's calls to the provider, and its copy of the endpoints and keys."""

    def __init__(self, settings: Settings) -> None:
        if not is_secure_transport(settings.oidc_issuer):
            raise SetupError("ODDSMITH_OIDC_ISSUER must start with https://, except on loopback")
        self._settings = settings
        # Its own threads: strangers start this work, and a slow provider can keep them all.
        self._pool = Pool(4, 15, "the sign-on provider does not answer")
        self._room = asyncio.Semaphore(MAX_WAITING)
        self._client: _Client | None = None
        self._stale_at = 0.0

    async def begin(self, redirect_uri: str) -> tuple[str, str, Attempt]:
        """Where to send the browser, the state that it will bring back, and what to keep."""
        client = self._cached() or await self._call(self._discover)
        made = client.create_authorization_url(redirect_uri)  # No I/O, once it is discovered.
        return made["url"], made["state"], Attempt(made["nonce"], made["code_verifier"])

    async def finish(self, redirect_uri: str, code: str, attempt: Attempt) -> dict[str, Any]:
        """Trade the code for the provider's checked claims about the person."""
        return await self._call(lambda: self._claims(redirect_uri, code, attempt))

    async def _call(self, work: Callable[[], T]) -> T:
        if self._room.locked():
            raise Refusal("UNAVAILABLE", "too many are waiting for the sign-on provider")
        try:
            async with self._room:
                return await self._pool.run(work)
        except _FAILURES as error:
            refusal = _explain(error)
            if refusal.code == "FORBIDDEN":  # The web process logs an outage itself.
                log.warning("A sign-on failed: %s", refusal.message)
            raise refusal from None

    def _cached(self) -> _Client | None:
        return self._client if time.monotonic() < self._stale_at else None

    def _discover(self) -> _Client:
        if cached := self._cached():
            return cached
        settings = self._settings
        issuer = settings.oidc_issuer.rstrip("/")
        client = _Client(
            FrameworkIntegration("sso"),
            client_id=settings.oidc_client_id,
            client_secret=settings.oidc_client_secret,
            server_metadata_url=f"{issuer}/.well-known/openid-configuration",
            # With Authlib's own leeway, an access token that lasts a minute is never used.
            client_kwargs={
                "scope": "openid email profile",
                "code_challenge_method": "S256",
                "leeway": 0,
            },
        )
        metadata = client.load_server_metadata()
        for name in ("issuer", "authorization_endpoint", "token_endpoint", "jwks_uri"):
            _require_secure(metadata[name])
        for signed in ("id_token", "userinfo"):
            metadata[f"{signed}_signing_alg_values_supported"] = list(ALGORITHMS)
        methods = metadata.get("token_endpoint_auth_methods_supported") or ()
        if "client_secret_post" in methods and "client_secret_basic" not in methods:
            client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
        self._client, self._stale_at = client, time.monotonic() + CACHE_S
        return client

    def _claims(self, redirect_uri: str, code: str, attempt: Attempt) -> dict[str, Any]:
        client = self._discover()
        token = client.fetch_access_token(
            redirect_uri, code=code, code_verifier=attempt.code_verifier
        )
        try:
            claims = client.parse_id_token(token, attempt.nonce, leeway=CLOCK_LEEWAY_S)
        except InvalidIDTokenError as error:
            # Authlib fetches the keys again only for a new key id, and only once a minute.
            if error.error not in ("bad_signature", "invalid_key_id"):
                raise
            client.fetch_jwk_set(force=True)
            claims = client.parse_id_token(token, attempt.nonce, leeway=CLOCK_LEEWAY_S)
        if claims is None:
            raise Refusal("FORBIDDEN", "the provider sent no ID token")
        if claims.get("email") or "userinfo_endpoint" not in client.server_metadata:
            return dict(claims)
        more = client.userinfo(token={**token, "userinfo": claims})  # So that it compares `sub`.
        # Whether an address is verified is believed only from where the address came.
        address = {name: more.get(name) for name in ("email", "email_verified")}
        return {"name": more.get("name"), **claims, **address}


def _require_secure(url: str) -> None:
    if not is_secure_transport(url):
        raise Refusal("UNAVAILABLE", f"the sign-on provider's address {quoted(url)} is not https")


# Authlib does not check the shape of what it is sent, so a wrong one raises any of the last four.
_FAILURES = (
    *(AuthlibBaseError, JoseError, requests.RequestException),
    *(ValueError, LookupError, TypeError, AttributeError),
)


def _explain(error: Exception) -> Refusal:
    if isinstance(error, MismatchingIssuerError):
        problem = f"is not the issuer that is set: {quoted(error.description)}"
    elif isinstance(error, InvalidIDTokenError):
        reason = quoted(error.error, error.description)
        return Refusal("FORBIDDEN", f"the provider's ID token is not valid: {reason}")
    elif isinstance(error, AuthlibBaseError):
        reason = quoted(error.error, error.description)
        return Refusal("FORBIDDEN", f"the provider did not confirm who you are: {reason}")
    elif isinstance(error, requests.Timeout):
        problem = "does not answer; try again shortly"
    elif isinstance(error, requests.exceptions.SSLError):
        problem = "has a certificate that the exchange does not trust"
    elif isinstance(error, requests.ConnectionError):
        problem = "cannot be reached; try again shortly"
    elif isinstance(error, requests.HTTPError) and error.response is not None:
        problem = f"answered with the status {error.response.status_code}"
    else:
        problem = f"sent an answer that is not OpenID Connect ({type(error).__name__})"
    return Refusal("UNAVAILABLE", f"the sign-on provider {problem}")
