"""Which addresses a webhook may reach. Otherwise it would be a way into the private network."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network

import httpx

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


def _is_listed(address: IPv4Address | IPv6Address, allowed: Sequence[str]) -> bool:
    for entry in allowed:
        with suppress(ValueError):  # Then it is a name.
            if address in ip_network(entry.strip("[]"), strict=False):
                return True
    return False
