"""A proxy on loopback that adds TLS and, like the plainest of tunnels, no header."""

import asyncio
import ssl
import threading
from concurrent.futures import Future
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

HOST = "127.0.0.1"


class TlsProxy:
    def __init__(self, exchange):
        self._port_behind = exchange.port("web")
        self._context = _self_signed(exchange.path / "proxy.pem")
        self._started = Future()
        self._transports = []
        # In a thread, since Playwright has this one's event loop.
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def __enter__(self):
        self._thread.start()
        self._port, self._stop = self._started.result(timeout=30)
        return self

    def __exit__(self, *_):
        self._stop()
        self._thread.join(30)

    def url(self):
        return f"https://{HOST}:{self._port}"

    async def _serve(self):
        loop, stopping = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._forward, HOST, 0, ssl=self._context)
        port = server.sockets[0].getsockname()[1]
        self._started.set_result((port, lambda: loop.call_soon_threadsafe(stopping.set)))
        await stopping.wait()
        server.close()
        for transport in self._transports:
            transport.abort()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

    async def _forward(self, from_browser, to_browser):
        from_exchange, to_exchange = await asyncio.open_connection(HOST, self._port_behind)
        self._transports += [to_browser.transport, to_exchange.transport]
        await asyncio.gather(_copy(from_browser, to_exchange), _copy(from_exchange, to_browser))


async def _copy(reader, writer):
    with suppress(OSError), closing(writer):
        while data := await reader.read(65_536):
            writer.write(data)
            await writer.drain()


def _self_signed(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={HOST}")
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), now, now + timedelta(days=1)
    ).sign(key, hashes.SHA256())
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    path.write_bytes(secret + certificate.public_bytes(Encoding.PEM))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context
