"""OpenID Connect providers on loopback: a real program, and a stand-in that can misbehave."""

import base64
import hashlib
import json
import os
import secrets
import shlex
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx
from joserfc import jwt
from joserfc.jwk import ECKey, OctKey

from oddsmith.local import ports
from oddsmith.local.process import Process
from oddsmith.local.scratch import wait_for

CLIENT_ID, CLIENT_SECRET = "oddsmith", "a-client-secret"

# oidc-provider-mock 0.3.4 is written for Authlib 1.9. This gives it what 1.10 has renamed.
_RUN_MOCK = """
from authlib.oauth2 import OAuth2Request
from oidc_provider_mock.__main__ import run
from oidc_provider_mock._app import OpenIDCode

OAuth2Request.data = property(lambda request: request.payload.data)
OAuth2Request.redirect_uri = property(lambda request: request.payload.redirect_uri)
OpenIDCode.get_client_claims = lambda self, _: {"iss": self.get_jwt_config(None)["iss"]}
OpenIDCode.resolve_client_private_key = lambda self, _: self.get_jwt_config(None)["key"]
run()
"""


def settings_for(issuer):
    return {
        "ODDSMITH_OIDC_ISSUER": issuer,
        "ODDSMITH_OIDC_CLIENT_ID": CLIENT_ID,
        "ODDSMITH_OIDC_CLIENT_SECRET": CLIENT_SECRET,
    }


@contextmanager
def mock_provider():
    """Runs `oidc-provider-mock`, and gives its issuer."""
    port = ports.free()
    command = [sys.executable, "-c", _RUN_MOCK, f"--port={port}", "--require-nonce=1"]
    program = Process(shlex.join(command), os.environ, Path.cwd(), subprocess.DEVNULL)
    try:
        wait_for(lambda: ports.is_listening("127.0.0.1", port), "the provider")
        yield f"http://127.0.0.1:{port}"
    finally:
        program.end()


def enrol(issuer, **claims):
    """The subject of a new person at `oidc-provider-mock`."""
    subject = claims.pop("sub", None) or secrets.token_hex(8)
    httpx.put(f"{issuer}/users/{subject}", json=claims, trust_env=False).raise_for_status()
    return subject


def new_key(kid):
    return ECKey.generate_key("P-256", {"kid": kid})


class StandIn(ThreadingHTTPServer):
    """Approves everyone. It takes a code any number of times, so only the exchange stops a replay.

    A test changes what it sends through the attributes that `behave` sets.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.key = new_key("first")
        self.shared_key = OctKey.generate_key(256, {"kid": "shared"})
        self.grants = {}
        self.behave()

    def behave(self):
        self.claims = {}
        self.userinfo = {}
        self.metadata = {}
        self.sign = lambda claims: signed(claims, self.key)
        self.instead = {}  # By path, what gives the status and the body in place of the usual.
        self.asked = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A test may make it hang up."""

    def approve(self, url):
        """Where it would send a browser that came to this address."""
        asked, code = dict(parse_qsl(urlsplit(url).query)), secrets.token_hex(8)
        self.grants[code] = asked
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def answer(self, path, form, authorization):
        self.asked.append(path)
        if path in self.instead:
            return self.instead[path]()
        if path == "/token":
            return self._token(form, authorization)
        if path == "/jwks":
            return 200, {"keys": [self.key.as_dict(private=False), self.shared_key.as_dict()]}
        if path == "/userinfo":
            return 200, self.userinfo
        return 200, {
            "issuer": self.issuer,
            "authorization_endpoint": f"{self.issuer}/authorize",
            "token_endpoint": f"{self.issuer}/token",
            "userinfo_endpoint": f"{self.issuer}/userinfo",
            "jwks_uri": f"{self.issuer}/jwks",
            "id_token_signing_alg_values_supported": ["ES256", "HS256", "none"],
        } | self.metadata

    def _token(self, form, authorization):
        grant = self.grants[form["code"]]
        challenge = unpadded(hashlib.sha256(form["code_verifier"].encode()).digest())
        if (challenge, form["redirect_uri"]) != (grant["code_challenge"], grant["redirect_uri"]):
            return 400, {"error": "invalid_grant"}
        if authorization:
            given = base64.b64decode(authorization.split()[1]).decode()
        else:
            given = f"{form['client_id']}:{form['client_secret']}"
        only_post = "token_endpoint_auth_methods_supported" in self.metadata
        if given != f"{CLIENT_ID}:{CLIENT_SECRET}" or only_post == bool(authorization):
            return 401, {"error": "invalid_client"}
        now = int(time.time())
        claims = {
            "iss": self.issuer,
            "sub": form["code"],
            "aud": CLIENT_ID,
            "iat": now,
            "exp": now + 300,
            "nonce": grant["nonce"],
            "email": f"{form['code']}@example.org",
            "email_verified": True,
        } | self.claims
        id_token = self.sign({name: value for name, value in claims.items() if value is not None})
        token = {"access_token": "access", "token_type": "Bearer", "expires_in": 30}
        return 200, token | {"id_token": id_token}


def signed(claims, key, algorithm="ES256"):
    return jwt.encode({"alg": algorithm, "kid": key.kid}, claims, key)


def unsigned(claims, key):
    parts = ({"alg": "none", "kid": key.kid}, claims)
    return "".join(f"{unpadded(json.dumps(part).encode())}." for part in parts)


def unpadded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()))
        status, body = self.server.answer(self.path, form, self.headers["Authorization"])
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass
