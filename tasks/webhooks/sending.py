"""One try at one delivery, signed as the Standard Webhooks specification says."""

import asyncio
import base64
import hmac
import ssl
from functools import cache
from typing import Any

import httpx
import msgspec

from persistence.settings import Settings
from persistence.webhooks.outbox import SECRET_PREFIX, TRY_S
from tasks.messages.parsing import printable
from tasks.webhooks import addresses, slack

CONNECT_TIMEOUT_S = 5


def send(delivery: Any, settings: Settings, now_ms: int) -> str | None:
    """Why it failed, or None. The reason leaves out the address's path, which may be secret."""
    body = delivery.payload.encode()
    if delivery.format == "slack":
        body = msgspec.json.encode({"text": slack.text_of(delivery, settings.public_url, now_ms)})
    url, headers = httpx.URL(delivery.url), _headers(delivery, body, now_ms // 1000)
    try:
        checked = addresses.resolve(url, settings.webhook_hosts)
        status = asyncio.run(_post(url, checked, headers, body))
    except addresses.Private as error:
        return str(error)
    except TimeoutError:
        return f"no answer within {TRY_S} s"
    except (OSError, httpx.HTTPError) as error:
        return f"{type(error).__name__}: {printable(str(error))}"
    if 200 <= status < 300:
        return None
    return f"status {status}{', and redirects are not followed' if status // 100 == 3 else ''}"


def _headers(delivery: Any, body: bytes, now_s: int) -> dict[str, str]:
    key = base64.b64decode(delivery.secret.removeprefix(SECRET_PREFIX))
    digest = hmac.digest(key, f"{delivery.id}.{now_s}.".encode() + body, "sha256")
    return {
        "Content-Type": "application/json",
        "User-Agent": "Oddsmith",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(now_s),
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }


async def _post(url: httpx.URL, checked: list[str], headers: dict[str, str], body: bytes) -> int:
    """On a loop, because only there can one time limit cover a reply that trickles in."""
    timeout = httpx.Timeout(None, connect=CONNECT_TIMEOUT_S)
    # The name still goes in the request, and is the one that the certificate must have.
    headers = headers | {"Host": url.netloc.decode()}
    named = {"sni_hostname": url.raw_host.decode()}
    async with (
        asyncio.timeout(TRY_S),
        httpx.AsyncClient(verify=_tls(), trust_env=False, timeout=timeout) as http,
    ):
        for address in checked:
            at = url.copy_with(host=address)
            try:
                async with http.stream(
                    "POST", at, content=body, headers=headers, extensions=named
                ) as reply:
                    return reply.status_code
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if address == checked[-1]:
                    raise
    raise OSError("the host has no address")


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
