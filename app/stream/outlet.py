"""The sending side of a connection. It never waits, so one slow reader cannot hold up others."""

import asyncio

import msgspec
from websockets.asyncio.server import ServerConnection
from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import State

MAX_UNREAD_BYTES = 2_000_000

to_json = msgspec.json.Encoder().encode


def frame(text: bytes) -> bytes:
    """An answer or an update, as it goes on the wire, made once however many connections get it."""
    return Frame(Opcode.TEXT, text).serialize(mask=False)


class Outlet:
    def __init__(self, connection: ServerConnection) -> None:
        self._connection = connection
        self._largest_write = 0
        self.closing: asyncio.Future[tuple[int, str]] = asyncio.get_running_loop().create_future()

    def send(self, message: object) -> None:
        self.write(frame(to_json(message)))

    def write(self, frames: bytes) -> None:
        if self.closing.done() or self._connection.state is not State.OPEN:
            return
        transport = self._connection.transport
        # One snapshot or reply can be larger than the limit; it is not the reader's fault.
        if transport.get_write_buffer_size() > MAX_UNREAD_BYTES + self._largest_write:
            self.close("you are reading too slowly; connect again", CloseCode.TRY_AGAIN_LATER)
        elif not transport.is_closing():
            self._largest_write = max(self._largest_write, len(frames))
            transport.write(frames)

    def close(self, reason: str, code: int = CloseCode.POLICY_VIOLATION) -> None:
        """Send nothing more. The connection's handler sees `closing` and ends it."""
        if not self.closing.done():
            self.closing.set_result((code, reason))
