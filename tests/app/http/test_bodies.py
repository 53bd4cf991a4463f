import socket

from tests.harness import ok


def test_a_chunked_cancel_that_breaks_off_cancels_nothing(exchange):
    market, user = exchange.market(), exchange.user()
    ok(user.order(market, "yes", 1, 1))
    with socket.create_connection(("127.0.0.1", exchange.port("web")), timeout=20) as connection:
        head = f"DELETE /v1/orders HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {user.key}\r\n"
        connection.sendall(f"{head}Transfer-Encoding: chunked\r\n\r\nnot a size\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 400")
    assert exchange.depth(market) == ([["1.0", "1"]], [])
