"""Fetching on a lesson's behalf. Its process is sealed, so git runs in gaai's, with the credentials."""

import os
import pickle
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from socketserver import StreamRequestHandler, ThreadingTCPServer

from gaai.errors import CannotRun, GaaiError


@dataclass(frozen=True)
class Relay:
    """Gives the contents of blobs, in any process. The key keeps the machine's other users out."""

    port: int
    key: bytes

    def __call__(self, ids: Sequence[str]) -> list[bytes]:
        with socket.create_connection(("127.0.0.1", self.port), timeout=None) as connection:
            connection.sendall(self.key + " ".join(ids).encode() + b"\n")
            with connection.makefile("rb") as stream:
                reply: list[bytes] | GaaiError = pickle.load(stream)
        if isinstance(reply, GaaiError):
            raise reply
        return reply


@contextmanager
def relayed(blobs: Callable[[Sequence[str]], list[bytes]]) -> Iterator[Relay]:
    """Serve `blobs` on loopback, one call at a time."""
    key, turn = os.urandom(16), threading.Lock()

    def answer(ids: list[str]) -> list[bytes] | GaaiError:
        try:
            with turn:
                return blobs(ids)
        except GaaiError as error:
            return error
        except OSError as error:
            return CannotRun(error.strerror or str(error), mend="check the permissions and the free space")

    class Handler(StreamRequestHandler):
        def handle(self) -> None:
            with suppress(ConnectionError):  # the lesson may have been stopped meanwhile
                if self.rfile.read(len(key)) == key:
                    self.wfile.write(pickle.dumps(answer(self.rfile.readline().decode().split())))

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield Relay(server.server_address[1], key)
        finally:
            server.shutdown()
