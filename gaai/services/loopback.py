"""Ports and small JSON servers on 127.0.0.1."""

import json
import socket
import socketserver
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from typing import Any

LOOPBACK = "127.0.0.1"

# Given a POST's path and body, the reply's body; None closes the connection without a reply.
Answer = Callable[[str, Any], object]


def address(port: int) -> str:
    """The URL of a port."""
    return f"http://{LOOPBACK}:{port}"


def free_port() -> int:
    """A port that nothing uses now."""
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


def accepts(port: int) -> bool:
    """Whether something listens on the port."""
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((LOOPBACK, port)) == 0


@contextmanager
def refusing_port() -> Iterator[int]:
    """A port that refuses connections, held so that no server takes it."""
    with socket.socket() as held:
        held.bind((LOOPBACK, 0))
        port = held.getsockname()[1]
        if sys.platform == "darwin":
            held.close()  # There, a call to a bound port is left waiting, not refused.
        yield port


@contextmanager
def serving(answer: Answer) -> Iterator[str]:
    """Serve HTTP/1.1 with keep-alive, and yield the URL. An ASGI server couldn't hang up without a reply."""
    with _Server(answer) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True)
        thread.start()
        try:
            yield address(server.server_address[1])
        finally:
            server.shutdown()
            thread.join()


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, answer: Answer) -> None:
        super().__init__((LOOPBACK, 0), _Handler)
        self.answer = answer


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        try:
            body = json.loads(self._body())
        except ValueError:
            return self._hang_up()
        reply = self.server.answer(self.path, body)
        if reply is None:
            return self._hang_up()
        content = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)
        return None

    def _hang_up(self) -> None:
        self.close_connection = True

    do_GET = do_HEAD = do_PUT = do_DELETE = _hang_up

    def _body(self) -> bytes:
        """.NET sends JSON in chunks when it serialises as it goes."""
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        while self.rfile.readline().strip():
            pass
        return b"".join(chunks)

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal belongs to the command."""
