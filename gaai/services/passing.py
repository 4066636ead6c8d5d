"""Passing one lesson's requests on to the real service, and keeping what crosses."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

import httpx

from gaai import credentials
from gaai.errors import GaaiError
from gaai.redaction import Secrets
from gaai.services import ServiceFailed, protocol, store, version_1
from gaai.services.comparing import Varying
from gaai.services.endpoint import Endpoint
from gaai.services.exchanges import HttpExchange, HttpReply, HttpRequest, ServiceRecording, lines_of
from gaai.services.fields import holds_secret, whole_pieces
from gaai.services.hiding import Hider
from gaai.services.loopback import Call
from gaai.services.real import RealService

# A client may leave at a stream's last event, an instant before the stream ends.
_SECONDS_FOR_AN_END = 0.5


@dataclass
class _Crossing:
    """An exchange while it goes on."""

    request: HttpRequest
    in_version_1: HttpRequest
    head: HttpReply | None = None
    body: list[bytes] = field(default_factory=list)
    is_whole: bool = False
    done: threading.Event = field(default_factory=threading.Event)

    def reply(self) -> HttpReply | None:
        return self.head and self.head.with_body(self.body.copy(), unfinished=not self.is_whole)


class Passing(Endpoint):
    """The lesson gets each reply just as a replay of `recording()` would give it."""

    def __init__(self, real: RealService, gate: Secrets, code: str) -> None:
        super().__init__(real.name, real.service, gate, code)
        self._real = real
        self._crossings: list[_Crossing] = []
        self._waiting: set[Call] = set()
        self._concurrent = False
        self._crossed: list[tuple[_Crossing, HttpReply | None]] = []  # as the lesson left them
        self._cookie_domains: dict[str, str] = {}  # by stand-in

    def recording(self, version: int = ServiceRecording.newest) -> ServiceRecording:
        """What has crossed, once the lesson has ended. In version 1, it can be compared with such a file."""
        service, matched = self.service, Varying(self.service.varies).request
        where = credentials.hide(credentials.public(service.command or service.url), self._hider.secrets)
        host = f"Started by gaai as `{where}`." if service.command else f"Running at `{where}`."
        if self._concurrent:
            self._crossed.sort(key=lambda each: matched(each[0].request).model_dump_json())
        exchanges = [
            HttpExchange(request=crossing.in_version_1 if version == 1 else crossing.request, reply=reply)
            for crossing, reply in self._crossed
        ]
        provenance = store.Provenance(
            commit="", date=store.today(), host=self._gate.hide(host), note=service.note
        )
        return ServiceRecording(
            version=version, provenance=provenance, concurrent=self._concurrent, exchanges=exchanges
        )

    def settle(self) -> None:
        """A lesson may give up on a slow reply, but a service that never answers has failed."""
        for crossing in self._crossings:
            if crossing.head is None:
                crossing.done.wait()

    def _open(self) -> None:
        self._version_1_hider = Hider(self.name, self._address, self._gate)
        self._hider.secrets = self._version_1_hider.secrets = frozenset(self._real.secrets())
        self._real.start(self._hider)

    def _close(self) -> None:
        if self._opening.locked():
            message = f"the service {self.name} was still starting when the lesson gave up"
            self._fail(ServiceFailed(message, mend=f'call service("{self.name}") first, which waits for it'))
        super()._close()
        try:
            for crossing in self._crossings:
                crossing.done.wait(_SECONDS_FOR_AN_END if crossing.head else 0)
            for crossing in self._crossings.copy():
                if crossing.head and not crossing.is_whole:
                    self._hide_again(crossing, crossing.head)
                self.unfinished = None if crossing.is_whole else crossing.request
                self._crossed.append((crossing, crossing.reply()))
        finally:
            self._real.close()

    def _answer(self, call: Call) -> None:
        with self._lock:
            self._concurrent |= not all(other.is_abandoned() for other in self._waiting)
            self._waiting.add(call)
        self._await_open()
        with self._lock:
            crossing = _Crossing(self._form.of(call), version_1.request_of(call, self._version_1_hider))
            self._crossings.append(crossing)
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
        target = self._hider.target_for_service(call.path)
        sent = call.method, target, self._headers_for(call, target), self._body_for(call)
        with self._real.send(*sent, crossing.request) as (response, chunks):
            head = self._head(call, response, crossing.request)
            if head.is_stream and call.may_get_a_body(head.status):
                crossing.head = head
                self._stop_waiting(call)
                self._send(call, head, self._pieces(call, chunks, crossing, head))
                return
            body = self._hider.reply_body(b"".join(chunks), is_error=response.is_error)
        self._stop_waiting(call)
        if not call.is_abandoned():
            crossing.head, crossing.body, crossing.is_whole = self._rehidden(head), [body], True
            self._send(call, crossing.head.with_body([body]))

    def _headers_for(self, call: Call, target: str) -> httpx.Headers:
        lines = protocol.end_to_end(call.headers)
        if host := self._real.other_host(target):
            # To the client all hosts are one address, so it can't keep its credentials from this one.
            lines = [line for line in lines if line[0].lower() not in ("authorization", "cookie")]
            cookies = protocol.cookies(call.headers)
            if own := [f"{name}={value}" for name, value in cookies if self._goes_to(host, value)]:
                lines.append(("Cookie", "; ".join(own)))
        raw = [
            (name.encode(), self._hider.header_for_service(value).encode("latin-1", "replace"))
            for name, value in lines
            if name.lower() != "content-length"
        ]
        real = httpx.Headers(raw, encoding="latin-1")
        real["Accept-Encoding"] = ", ".join(protocol.accepted_codings(call.headers)) or "identity"
        return real

    def _goes_to(self, host: str, cookie: str) -> bool:
        return cookie in self._cookie_domains and f".{host}".endswith(f".{self._cookie_domains[cookie]}")

    def _body_for(self, call: Call) -> bytes:
        applied = protocol.codings(call.headers.get("content-encoding", ""))
        body = protocol.unpacked(call.body, applied) or b""
        real = self._hider.body_for_service(body)
        return call.body if real == body else protocol.packed(real, applied)

    def _head(self, call: Call, response: httpx.Response, request: HttpRequest) -> HttpReply:
        applied = protocol.codings(response.headers.get("content-encoding", ""))
        if unknown := [name for name in applied if name not in protocol.CODINGS]:
            raise ServiceFailed(
                f"the service {self.name} answered {request} in {unknown[0]}, which was not asked for",
                mend="have it obey Accept-Encoding",
            )
        lines = [
            self._hider.reply_text(f"{name}: {self._header(response, name.lower(), value)}")
            for name, value in protocol.lasting_headers(response.headers)
            if name.lower() != "content-length" or call.method == "HEAD"
        ]
        has_length = "content-length" in response.headers and "transfer-encoding" not in response.headers
        response.headers["content-encoding"] = ", ".join(applied)  # httpx knows no x-gzip
        chunked = call.may_get_a_body(response.status_code) and not has_length
        return HttpReply(status=response.status_code, headers=tuple(lines), chunked=chunked)

    def _header(self, response: httpx.Response, name: str, value: str) -> str:
        if name == "location":
            return self._real.location(response, value)
        if name == "set-cookie":
            cookie = protocol.SetCookie(value)
            stand_in = "" if cookie.deletes else self._hider.stand_in(cookie.value)
            self._cookie_domains[stand_in] = cookie.domain or response.url.host
            return cookie.for_loopback(stand_in, self._real.base_path)
        is_secret = name == "authorization" or holds_secret(name.removeprefix("x-"), value)
        return self._hider.stand_in(value) if is_secret else value

    def _pieces(
        self, call: Call, chunks: Iterator[bytes], crossing: _Crossing, head: HttpReply
    ) -> Iterator[bytes]:
        for text in whole_pieces(chunks, self._hider.known, lines=head.is_of_lines):
            if call.is_abandoned() and text:
                raise ConnectionAbortedError
            hidden = self._hider.reply_text(text, is_error=head.status >= 400)
            for piece in lines_of(protocol.as_bytes(hidden)):
                crossing.body.append(piece)
                yield piece
        self._hide_again(crossing, head)
        crossing.is_whole = True

    def _hide_again(self, crossing: _Crossing, head: HttpReply) -> None:
        """A stream may have shown a credential before the piece that named it."""
        body = b"".join(crossing.body)
        if (hidden := self._hider.reply_body(body, is_error=head.status >= 400)) != body:
            crossing.body = [hidden]
        crossing.head = self._rehidden(head)

    def _rehidden(self, head: HttpReply) -> HttpReply:
        """A header may hold what only the body has named as a credential."""
        return head.model_copy(update={"headers": tuple(map(self._hider.text, head.headers))})
