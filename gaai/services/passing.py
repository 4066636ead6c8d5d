"""Passing one lesson's requests on to the real service, and keeping what crosses."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

import httpx

from gaai import credentials
from gaai.errors import GaaiError
from gaai.services import ServiceFailed, store
from gaai.services.endpoint import Endpoint, accepted_encodings
from gaai.services.exchanges import HttpExchange, HttpReply, HttpRequest, ServiceRecording
from gaai.services.hiding import HOP, as_bytes, as_text
from gaai.services.loopback import Call
from gaai.services.real import RealService
from gaai.services.settings import Service
from gaai.services.varying import Varying

# A client may leave at a stream's last event, an instant before the stream ends.
_SECONDS_FOR_AN_END = 0.5


@dataclass
class _Crossing:
    """An exchange while it goes on."""

    request: HttpRequest
    head: HttpReply | None = None
    body: list[bytes] = field(default_factory=list)
    is_whole: bool = False
    done: threading.Event = field(default_factory=threading.Event)

    def exchange(self) -> HttpExchange:
        reply = self.head and self.head.with_body(b"".join(self.body), unfinished=not self.is_whole)
        return HttpExchange(request=self.request, reply=reply)


class Passing(Endpoint):
    """The lesson gets each reply just as a replay of `recording()` would give it."""

    def __init__(self, name: str, service: Service, real: RealService) -> None:
        super().__init__(name, service)
        self._real = real
        self._crossings: list[_Crossing] = []
        self._waiting: set[Call] = set()
        self._concurrent = False
        self._exchanges: list[HttpExchange] = []

    def recording(self) -> ServiceRecording:
        """What has crossed, once the lesson has ended."""
        service, exchanges = self.service, self._exchanges
        where = credentials.hide(credentials.public(service.command or service.url), self._hider.secrets)
        host = f"Started by gaai as `{where}`." if service.command else f"Running at `{where}`."
        if self._concurrent:
            matched = Varying(service.varies).request
            exchanges = sorted(exchanges, key=lambda each: matched(each.request).model_dump_json())
        provenance = store.Provenance(commit="", date=store.today(), host=host, note=service.note)
        return ServiceRecording(
            version=1, provenance=provenance, concurrent=self._concurrent, exchanges=exchanges
        )

    def settle(self) -> None:
        """A lesson may give up on a slow reply, but a service that never answers has failed."""
        for crossing in self._crossings:
            if crossing.head is None:
                crossing.done.wait()

    def _secrets(self) -> set[str]:
        return self._real.secrets()

    def _open(self) -> None:
        started = bool(self.service.command)
        self._real.start(self._hider.text, lambda base: self._hider.add_address(base, started=started))

    def _close(self) -> None:
        if self._opening.locked():
            message = f"the service {self.name} was still starting when the lesson gave up"
            self._fail(ServiceFailed(message, mend=f'call service("{self.name}") first, which waits for it'))
        super()._close()
        try:
            for crossing in self._crossings:
                crossing.done.wait(_SECONDS_FOR_AN_END if crossing.head else 0)
            self._exchanges = [crossing.exchange() for crossing in self._crossings]
            if self._crossings and not self._crossings[-1].is_whole:
                self.unfinished = self._crossings[-1].request
        finally:
            self._real.close()

    def _answer(self, call: Call) -> None:
        with self._lock:
            self._concurrent |= not all(other.is_abandoned() for other in self._waiting)
            self._waiting.add(call)
        self._await_open()
        with self._lock:
            self._crossings.append(crossing := _Crossing(self._hider.request(call)))
        try:
            self._pass_on(call, crossing)
        except GaaiError as error:
            if not (crossing.head and call.is_abandoned()):  # a stream that nobody reads may do as it likes
                self._fail(error)
        finally:
            crossing.done.set()

    def _stop_waiting(self, call: Call) -> None:
        with self._lock:
            self._waiting.discard(call)

    def _pass_on(self, call: Call, crossing: _Crossing) -> None:
        real = self._hider.for_service
        headers = httpx.Headers(
            [
                (name, real(value))
                for name, value in call.headers.items()
                if not HOP.fullmatch(name.lower()) and name.lower() != "content-length"
            ],
            encoding="latin-1",
        )
        headers["Accept-Encoding"] = ", ".join(accepted_encodings(call)) or "identity"
        sent = call.command, real(call.path), headers, as_bytes(real(as_text(call.body)))
        with self._real.send(*sent, crossing.request) as (response, chunks):
            head = self._head(response, crossing.request)
            if head.is_stream and call.command != "HEAD":
                crossing.head = head
                self._stop_waiting(call)
                self._stream(call, head, self._lines(call, chunks, crossing))
                return
            body = self._hidden(b"".join(chunks))
        self._stop_waiting(call)
        if not call.is_abandoned():
            crossing.head, crossing.body, crossing.is_whole = head, [body], True
            self._send(call, head.with_body(body))

    def _head(self, response: httpx.Response, request: HttpRequest) -> HttpReply:
        if (packing := response.headers.get("content-encoding", "gzip")) not in (
            "gzip",
            "deflate",
            "identity",
        ):
            raise ServiceFailed(
                f"the service {self.name} answered {request} in {packing}, which was not asked for",
                mend="have it obey Accept-Encoding",
            )
        headers = []
        for name, value in ((name.decode(), value.decode("latin-1")) for name, value in response.headers.raw):
            if name.lower() == "location":
                value = self._real.location(response, self._hider.placeholder)
            if name.lower() != "content-length" or request.method == "HEAD":
                headers.append((name, value))
        return HttpReply(status=response.status_code, headers=self._hider.reply_headers(headers))

    def _lines(self, call: Call, chunks: Iterator[bytes], crossing: _Crossing) -> Iterator[bytes]:
        """Whole lines alone, since a chunk may end in the middle of a credential."""
        rest = b""
        for chunk in chunks:
            if call.is_abandoned():
                raise ConnectionAbortedError
            lines, end, rest = (rest + chunk).rpartition(b"\n")
            crossing.body.append(piece := self._hidden(lines + end))
            yield piece
        crossing.body.append(piece := self._hidden(rest))
        crossing.is_whole = True
        yield piece

    def _hidden(self, data: bytes) -> bytes:
        return as_bytes(self._hider.reply_text(as_text(data)))
