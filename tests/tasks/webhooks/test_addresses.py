"""The guard on private addresses. Nothing here connects to anything but its own receiver."""

import socket
import ssl
import subprocess
from ipaddress import ip_address
from types import SimpleNamespace

import pytest

from persistence.settings import Settings
from tasks.webhooks import addresses, sending
from tests.tasks.webhooks.receiver import Receiver, receiving

PRIVATE = [
    "127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1",
    "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1", "fec0::1", "fd00::1", "ff02::1",
    "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::",
]  # fmt: skip


def test_only_public_addresses_count_as_public():
    assert [text for text in PRIVATE if addresses.is_public(ip_address(text))] == []
    for text in ("11.1.2.3", "::ffff:11.1.2.3", "64:ff9b::11.1.2.3", "2a00::1"):
        assert addresses.is_public(ip_address(text))


def send(url, hosts):
    delivery = SimpleNamespace(
        id="1", url=url, payload="{}", format="standard", secret="whsec_AA=="
    )
    return sending.send(delivery, Settings.read({"ODDSMITH_WEBHOOK_HOSTS": hosts}), 0)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_a_delivery_is_checked_however_its_address_is_spelt(host):
    with receiving() as receiver:
        url = f"http://{host}:{receiver.server_port}/"
        for hosts in ("", "127.0.0.2, other.test", "127.0.0.1:1"):
            assert "private address" in send(url, hosts)
        assert receiver.posts == []


def test_the_connection_goes_to_the_address_that_was_checked(monkeypatch):
    real, asked = socket.getaddrinfo, []

    def answer_only_once(host, *args, **kwargs):
        if host in ("hooks.test", b"hooks.test"):
            asked.append(host)
            assert len(asked) == 1, "a second look could get another address"
        return real("127.0.0.1", *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", answer_only_once)
    with receiving() as receiver:
        assert send(f"http://hooks.test:{receiver.server_port}/", "127.0.0.0/8") is None
    assert receiver.posts[0].headers["host"] == f"hooks.test:{receiver.server_port}"


def test_the_certificate_must_be_for_the_name_and_not_the_address(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    make += ["-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate]
    subprocess.run(make, check=True, capture_output=True)
    monkeypatch.setattr(sending, "_tls", lambda: ssl.create_default_context(cafile=certificate))
    server, tls = Receiver(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    with receiving(server):
        assert send(f"https://localhost:{server.server_port}/", "localhost") is None
        assert "CERTIFICATE" in send(f"https://127.0.0.1:{server.server_port}/", "127.0.0.1")
    assert len(server.posts) == 1
