"""Ports and small servers on 127.0.0.1."""

import json
import selectors
import socket
import socketserver
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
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


class Call(BaseHTTPRequestHandler):
    """A request of any method: its `command`, `path`, `headers` and `body`. Unanswered, it is hung up on."""

    server: "_Server"
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    body = b""
    _answered = False

    def reply(self, status: int, headers: Iterable[tuple[str, str]], body: bytes) -> None:
        """Send a whole reply."""
        if self.command == "HEAD" or status in (204, 304):
            self._begin(status, headers)
        else:
            self._begin(status, [*headers, ("Content-Length", str(len(body)))])
            self.wfile.write(body)
        self._answered = True

    def stream(self, status: int, headers: Iterable[tuple[str, str]], pieces: Iterable[bytes]) -> None:
        """Send each piece as it comes."""
        self._begin(status, [*headers, ("Transfer-Encoding", "chunked")])
        for piece in filter(None, pieces):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")
        self._answered = True

    def is_abandoned(self, patience: float = 0) -> bool:
        """Whether the client has hung up, or does so within these seconds."""
        try:
            with selectors.DefaultSelector() as selector:
                selector.register(self.connection, selectors.EVENT_READ)
                return bool(selector.select(patience)) and not self.connection.recv(1, socket.MSG_PEEK)
        except (OSError, ValueError):
            return True

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal belongs to the command."""

    def __getattr__(self, name: str) -> Callable[[], None]:
        if not name.startswith("do_"):
            raise AttributeError(name)
        return self._serve

    def _serve(self) -> None:
        self._answered = False
        try:
            self.body = self._read_body()
        except ValueError:
            self.send_error(400)
            return
        self.server.answer(self)
        self.close_connection |= not self._answered

    def _begin(self, status: int, headers: Iterable[tuple[str, str]]) -> None:
        self.send_response_only(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()

    def _read_body(self) -> bytes:
        """A client sends chunks when it serialises as it goes, as .NET does."""
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        while self.rfile.readline().strip():
            pass
        return b"".join(chunks)


@contextmanager
def listening(answer: Callable[[Call], None]) -> Iterator[str]:
    """Serve HTTP/1.1 with keep-alive, and yield the URL. An ASGI server couldn't hang up without a reply."""
    with _Server(answer) as server:
        ended = threading.Event()

        def accept() -> None:
            while not ended.is_set():
                server.handle_request()

        thread = threading.Thread(target=accept, daemon=True)
        thread.start()
        try:
            yield address(port := server.server_address[1])
        finally:
            ended.set()
            accepts(port)  # wakes the thread: with polling, every lesson would wait for its next turn
            thread.join()


def serving(answer: Answer) -> AbstractContextManager[str]:
    """Serve JSON to POSTs, and yield the URL."""

    def answer_json(call: Call) -> None:
        try:
            body = json.loads(call.body)
        except ValueError:
            return
        if call.command == "POST" and (reply := answer(call.path, body)) is not None:
            call.reply(200, [("Content-Type", "application/json")], json.dumps(reply).encode())

    return listening(answer_json)


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, answer: Callable[[Call], None]) -> None:
        super().__init__((LOOPBACK, 0), Call)
        self.answer = answer
