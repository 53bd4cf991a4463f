"""What the tests of trading pages do at a browser."""

from tests.app.browser.visitor import button


def bet(visitor, amount, side="YES"):
    """Type an amount, and return the button that sends it."""
    visitor.ticket.get_by_label("Amount").fill(amount)
    return button(visitor.ticket, f"Buy {side}")


class Stream:
    """The page's WebSocket, which a test can cut. It reloads the page to get hold of it."""

    def __init__(self, visitor):
        self._sockets, self._is_cut = [], False
        visitor.page.route_web_socket("**/stream", self._connect)
        visitor.page.reload()

    def _connect(self, socket):
        if self._is_cut:
            socket.on_message(lambda _: socket.close())
        else:
            socket.connect_to_server()
            self._sockets.append(socket)

    def cut(self):
        self._is_cut = True
        while self._sockets:
            self._sockets.pop().close()

    def mend(self):
        self._is_cut = False
