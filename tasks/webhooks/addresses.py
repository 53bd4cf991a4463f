"""Which addresses a webhook may reach. Otherwise it would be a way into the private network."""

import re
import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

import httpx

from engine.errors import invalid

_NAT64 = IPv6Network("64:ff9b::/96")


class Private(Exception):
    pass


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(IPv4Address(int(address) & 0xFFFF_FFFF))
        if inner := address.ipv4_mapped or address.sixtofour:
            return is_public(inner)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def resolve(url: httpx.URL, allowed: Sequence[str]) -> list[str]:
    """The host's addresses. The caller must connect to these, and not look the name up again."""
    host = url.raw_host.decode()
    port = url.port or (443 if url.scheme == "https" else 80)
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(ip_address(info[4][0]) for info in found))
    if host not in allowed and f"{host}:{port}" not in allowed:
        for address in addresses:
            if not (is_public(address) or _is_listed(address, allowed)):
                raise Private(
                    f"{host} has the private address {address}; to allow it, add the host to "
                    "ODDSMITH_WEBHOOK_HOSTS"
                )
    return list(map(str, addresses))


def require_allowed(text: str, allowed: Sequence[str]) -> None:
    """Each delivery checks again, so a name that does not resolve yet is let through."""
    try:
        url = httpx.URL(text)
        urlsplit(text)  # It refuses some that httpx lets through.
        if (
            not re.fullmatch(rb"[\w.:-]+", url.raw_host)
            or not 0 < (1 if url.port is None else url.port) < 65_536
        ):
            raise invalid("url", "must have a host, and a port from 1 to 65535")
        with suppress(OSError):
            resolve(url, allowed)
    except (httpx.InvalidURL, ValueError):
        raise invalid("url", "is not a valid address") from None
    except Private as error:
        raise invalid("url", f"is refused: {error}") from None


def _is_listed(address: IPv4Address | IPv6Address, allowed: Sequence[str]) -> bool:
    for entry in allowed:
        with suppress(ValueError):  # Then it is a name.
            if address in ip_network(entry.strip("[]"), strict=False):
                return True
    return False
