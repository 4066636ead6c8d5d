"""The address that one lesson has for one service: what replaying and passing on share."""

import json
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from gaai.errors import GaaiError, Mistake
from gaai.redaction import Secrets
from gaai.services import OPEN, loopback, protocol
from gaai.services.exchanges import HttpReply, HttpRequest
from gaai.services.hiding import Hider
from gaai.services.matching import RequestForm
from gaai.services.settings import Service


class Endpoint(ABC):
    """It does nothing until it is first called. After a `problem`, it hangs up on every request.

    `gate` is the course's gate for secrets, and `code` is the lesson's.
    """

    def __init__(self, name: str, service: Service, gate: Secrets, code: str) -> None:
        self.name, self.service, self._gate, self._code = name, service, gate, code
        self.problem: GaaiError | None = None
        self.is_used = False
        self.provenance: dict[str, str] = {}  # the arguments of `replayed`, once a recording was read
        self.times: list[float] = []  # when each request came
        self.unfinished: HttpRequest | None = None  # the last request, if its reply had no end
        self._lock = threading.Lock()
        self._opening = threading.Lock()
        self._closed = False

    @contextmanager
    def serving(self) -> Iterator[str]:
        """Yield the address."""
        with loopback.listening(self._serve) as self._address:
            self._hider = Hider(self.name, self._address, self._gate)
            self._form = RequestForm(self._hider, self.service.headers, self._code)
            try:
                yield self._address
            finally:
                self._close()

    def settle(self) -> None:  # noqa: B027
        """Wait for what a lesson that went well has left undone."""

    @abstractmethod
    def _open(self) -> None:
        """Get ready for the first request, and tell the hider which credentials there are."""

    @abstractmethod
    def _answer(self, call: loopback.Call) -> None:
        """Answer a request."""

    def _close(self) -> None:
        self._closed = True

    def _await_open(self) -> None:
        with self._opening:
            if self.problem:
                raise self.problem
            if not self.is_used:
                self.is_used = True
                try:
                    self._open()
                except GaaiError as error:
                    self._fail(error)
                    raise

    def _fail(self, error: GaaiError) -> None:
        if not self._closed:
            self.problem = self.problem or error

    def _serve(self, call: loopback.Call) -> None:
        try:
            if call.path == OPEN:
                self._await_open()
                call.reply(200, [], json.dumps(self.provenance).encode())
                return
            self.times.append(time.time())
            if call.headers.get("Upgrade", "").lower() == "websocket":
                raise Mistake(f"a WebSocket to {self.name} can't be recorded", mend="use plain HTTP requests")
            self._answer(call)
        except GaaiError as error:
            self._fail(error)
        except Exception:
            if not self._closed:  # else the lesson has ended in the middle of this request
                raise

    def _send(self, call: loopback.Call, reply: HttpReply, stream: Iterator[bytes] | None = None) -> None:
        """Send a reply, whole or as a stream. It is packed as the service did, if the client accepts that."""
        applied = protocol.codings(reply.header("content-encoding"))
        is_accepted = set(applied) <= set(protocol.accepted_codings(call.headers))
        if not is_accepted or (stream is not None and reply.is_of_lines):
            applied = []
        headers = []
        for line in reply.headers:
            name, _, value = self._hider.for_lesson(line.encode()).decode().partition(": ")
            if applied or name.lower() != "content-encoding":
                headers.append((name, value))
        if stream is not None:
            stream = map(self._hider.for_lesson, stream)
            for coding in applied:
                stream = protocol.packed_stream(stream, coding)
            call.stream(reply.status, headers, stream)
        else:
            body = self._hider.for_lesson(b"".join(reply.pieces))
            call.reply(reply.status, headers, protocol.packed(body, applied))
