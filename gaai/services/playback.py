"""Answering one lesson from its recording of a service."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator

from gaai import credentials
from gaai.errors import CannotRun
from gaai.redaction import Secrets
from gaai.services import store, version_1
from gaai.services.comparing import Varying
from gaai.services.endpoint import Endpoint
from gaai.services.exchanges import HttpReply, HttpRequest, ServiceRecording
from gaai.services.loopback import Call
from gaai.services.settings import Service


class Playback(Endpoint):
    """A reply is given once, and only after the same requests that may change state as when it was recorded.

    `read` gives the recording, which lies at `file`, and which the command `mend` would make again.
    """

    def __init__(
        self,
        name: str,
        service: Service,
        gate: Secrets,
        code: str,
        read: Callable[[], ServiceRecording],
        file: str,
        mend: str,
    ) -> None:
        super().__init__(name, service, gate, code)
        self._read, self._file, self._mend = read, file, mend
        # The replies that are left for a request, once so many changes of state have been made.
        self._waiting: defaultdict[tuple[HttpRequest, int], deque[HttpReply | None]] = defaultdict(deque)
        self._variants: defaultdict[HttpRequest, set[HttpRequest]] = defaultdict(set)
        self._changes: list[HttpRequest] = []
        self._changes_made = 0

    def _open(self) -> None:
        self._hider.secrets |= credentials.within_reach({})
        recording = self._read()
        made, self._version = recording.provenance, recording.version
        self.provenance = {"file": self._file, "commit": made.commit, "date": made.date, "note": made.note}
        for exchange in recording.exchanges:
            request = Varying(self.service.varies).request(exchange.request)
            self._waiting[request, len(self._changes)].append(exchange.reply)
            self._variants[request.without_literals()].add(request)
            if request.may_change_state and not recording.concurrent:
                self._changes.append(request)

    def _answer(self, call: Call) -> None:
        self._await_open()
        with self._lock:
            request = self._as_recorded(call)
            reply = self._next(request)
        self.unfinished = request if reply is None or reply.unfinished else None
        if reply is None:
            call.is_abandoned(self.service.limits.reply_seconds)
        elif reply.is_stream and call.may_get_a_body(reply.status):
            self._send(call, reply, self._pieces(call, reply))
        else:
            self._send(call, reply)

    def _pieces(self, call: Call, reply: HttpReply) -> Iterator[bytes]:
        yield from reply.pieces
        if reply.unfinished:
            call.is_abandoned(self.service.limits.reply_seconds)
            raise ConnectionAbortedError  # to end the stream would be to make up its end

    def _as_recorded(self, call: Call) -> HttpRequest:
        sent = version_1.request_of(call, self._hider) if self._version == 1 else self._form.of(call)
        request = Varying(self.service.varies).request(sent)
        # A lesson may send a dummy from its code, where it had a real key when it was recorded.
        variants = self._variants.get(request.without_literals(), ())
        fitting = (each for each in variants if set(each.literals) <= set(request.literals))
        return max(fitting, key=lambda each: (len(each.literals), each.literals), default=request)

    def _next(self, request: HttpRequest) -> HttpReply | None:
        if not (replies := self._waiting.get((request, self._changes_made))):
            raise CannotRun(f"{self.name}: {request} {self._why_not(request)}", mend=self._mend)
        if self._changes and request.may_change_state:
            self._changes_made += 1
        return replies.popleft()

    def _why_not(self, request: HttpRequest) -> str:
        recorded = dict.fromkeys(each for each, _ in self._waiting)
        if request not in recorded:
            if request.without_literals() in self._variants:
                return "was recorded only with another credential"
            return "was never recorded" + store.nearest(
                request, recorded, lambda each: (each.path, each.method, each.body, " ".join(each.headers))
            )
        points = [point for (each, point), replies in self._waiting.items() if each == request and replies]
        if not points:
            return "is sent more often than it was recorded"
        if later := [point for point in points if point > self._changes_made]:
            return f"was recorded only after {self._changes[min(later) - 1]}"
        return f"was recorded only before {self._changes[max(points)]}"
