"""Ports and small servers on 127.0.0.1."""

import json
import selectors
import socket
import socketserver
import string
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from http.client import responses
from typing import Any
from urllib.parse import quote

import h11
import httpx

LOOPBACK = "127.0.0.1"
_LONGEST_HEAD = 1_000_000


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


class Call(socketserver.StreamRequestHandler):
    """A connection with its latest request: a `method`, a `path`, `headers` and a `body`.

    It hangs up on a request that is left unanswered.
    """

    server: "_Server"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self._http = h11.Connection(h11.SERVER, max_incomplete_event_size=_LONGEST_HEAD)
        with suppress(ConnectionError):
            while self._read_request():
                self.server.answer(self)
                if self._http.our_state is not h11.DONE:
                    return
                self._http.start_next_cycle()

    def reply(self, status: int, headers: Iterable[tuple[str, str]], body: bytes) -> None:
        """Send a whole reply."""
        if self.may_get_a_body(status):
            self.stream(status, [*headers, ("Content-Length", str(len(body)))], [body])
        else:
            self.stream(status, headers, [])

    def stream(self, status: int, headers: Iterable[tuple[str, str]], pieces: Iterable[bytes]) -> None:
        """Send each piece as it comes."""
        raw = [(name.encode(), value.encode("latin-1").strip()) for name, value in headers]
        self._send(h11.Response(status_code=status, headers=raw, reason=responses.get(status, "")))
        for piece in filter(None, pieces):
            self._send(h11.Data(piece))
        self._send(h11.EndOfMessage())

    def may_get_a_body(self, status: int) -> bool:
        """Whether a reply of this status has one (RFC 9112, 6.3)."""
        return self.method != "HEAD" and status not in (204, 304)

    def is_abandoned(self, patience: float = 0) -> bool:
        """Whether the client has hung up, or does so within these seconds."""
        try:
            with selectors.DefaultSelector() as selector:
                selector.register(self.connection, selectors.EVENT_READ)
                return bool(selector.select(patience)) and not self.connection.recv(1, socket.MSG_PEEK)
        except (OSError, ValueError):
            return True

    def _send(self, event: h11.Event) -> None:
        self.wfile.write(self._http.send(event) or b"")

    def _read_request(self) -> bool:
        try:
            if not isinstance(head := self._next_event(), h11.Request):
                return False
            if self._http.they_are_waiting_for_100_continue:
                self._send(h11.InformationalResponse(status_code=100, headers=[], reason="Continue"))
            body = bytearray()
            while isinstance(event := self._next_event(), h11.Data):
                body += event.data
        except h11.RemoteProtocolError as error:
            self._send(h11.Response(status_code=error.error_status_hint, headers=[("Content-Length", "0")]))
            return False
        self.method, self.path, self.body = head.method.decode(), head.target.decode(), bytes(body)
        self.headers = httpx.Headers(head.headers.raw_items(), encoding="latin-1")
        return True

    def _next_event(self) -> object:
        while (event := self._http.next_event()) is h11.NEED_DATA:
            if self._http.their_state is h11.IDLE and not self._http.trailing_data[0]:
                # curl sends a query as it was typed, accents and all, which h11 would refuse.
                self._http.receive_data(escaped(self.rfile.readline(_LONGEST_HEAD)).encode())
            else:
                self._http.receive_data(self.rfile.read1())
        return event


def escaped(target: bytes) -> str:
    """A request's target with the bytes outside ASCII percent-encoded."""
    return quote(target, safe=string.printable)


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


def serving(answer: Callable[[str, Any], object]) -> AbstractContextManager[str]:
    """Serve JSON to POSTs, and yield the URL. `answer` gets the path and the body, and hangs up with None."""

    def answer_json(call: Call) -> None:
        try:
            body = json.loads(call.body)
        except ValueError:
            return
        if call.method == "POST" and (reply := answer(call.path, body)) is not None:
            call.reply(200, [("Content-Type", "application/json")], json.dumps(reply).encode())

    return listening(answer_json)


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, answer: Callable[[Call], None]) -> None:
        super().__init__((LOOPBACK, 0), Call)
        self.answer = answer
