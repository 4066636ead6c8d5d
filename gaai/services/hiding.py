"""Keeping credentials, cookies and ports out of a recording.

What the service hands out, such as a session's cookie, reaches the lesson and the recording as a stand-in.
When the lesson sends that back, the service gets the real one.
"""

import html
import itertools
import json
import re
from urllib.parse import quote

from gaai import credentials
from gaai.redaction import HIDDEN, Secrets
from gaai.services.fields import FieldRewriter
from gaai.services.protocol import as_bytes, as_text, packed, unpacked

STAND_IN = re.compile(r"gaai-stand-in-\d+")
_SENTENCE = re.compile(r"[A-Z]\D* \D*[.?]")


class Hider:
    """For one lesson's use of one service. A recording writes the service's address as `placeholder`.

    `asked` rewrites a request's fields, whose credentials are from then on hidden wherever they appear.
    The course's `gate` finds those that no field names.
    """

    def __init__(self, name: str, address: str, gate: Secrets) -> None:
        self.placeholder = f"http://{name}.invalid"
        self.secrets: frozenset[str] = frozenset()
        self.asked = FieldRewriter(self._as_secret, self._without_credentials, in_request=True)
        self._host, self._own = self.placeholder.removeprefix("http://"), address.removeprefix("http://")
        self._addresses = {self._own: self._host, self._own.replace(":", "%3A"): f"encoded.{self._host}"}
        self._gate = gate
        self._sent: set[str] = set()
        self.just_hidden: set[str] = set()  # of the request at hand
        self._real: dict[str, str] = {}
        self._numbers = itertools.count(1)

    def add_address(self, base: str, *, started: bool) -> None:
        """Links to the real service are to lead through gaai."""
        escaped = {base.replace("/", r"\/"): self.placeholder.replace("/", r"\/")}
        self._addresses |= {base: self.placeholder} | escaped
        if started:
            port = base.rpartition(":")[2]
            self._addresses |= {f"{host}:{port}": self._host for host in ("127.0.0.1", "localhost")}
            self._addresses[f"127.0.0.1%3A{port}"] = f"encoded.{self._host}"

    def stand_in(self, real: str) -> str:
        """A new stand-in for something that the service hands out."""
        self._real[stand_in := f"gaai-stand-in-{next(self._numbers)}"] = real
        return stand_in

    def is_example(self, value: str) -> bool:
        """Whether the author has said that this is no secret."""
        return value in self._gate.examples

    def add_headers(self, headers: dict[str, str]) -> None:
        """From now on, hide the credentials in these headers of a request."""
        self.secrets |= {each for each in credentials.in_headers(headers) if not self._is_public(each)}

    def request_text(self, text: str) -> str:
        """A part of a request as a recording keeps it, once its fields have gone through `asked`."""
        return self._gate.rewrite(self.text(text), self._as_secret)

    def reply_text(self, text: str, *, is_error: bool = False) -> str:
        """A part of a reply as a recording keeps it."""

        def field(value: str) -> str:
            if value in self._sent:
                return HIDDEN
            # A service tells what is wrong with a field under that field's name.
            if _SENTENCE.fullmatch(value) or (is_error and (" " in value or credentials.is_plain(value))):
                return value
            return self._handed_out(value)

        def hidden(text: str) -> str:
            text = FieldRewriter(field, self._without_credentials).text(self.text(text))
            return self._gate.rewrite(text, self._handed_out)

        before = len(self._real)
        text = hidden(text)
        # A credential may also stand earlier, without its name.
        return hidden(text) if len(self._real) > before else text

    def reply_body(self, body: bytes, *, is_error: bool) -> bytes:
        """A whole body as a recording keeps it. It may be a compressed file."""
        if inner := unpacked(body, ["gzip"]):
            hidden = self.reply_body(inner, is_error=is_error)
            return body if hidden == inner else packed(hidden, ["gzip"])
        return as_bytes(self.reply_text(as_text(body), is_error=is_error))

    def text(self, text: str) -> str:
        """Any text without the credentials and the addresses that are known so far."""
        for real, placeholder in self._addresses.items():
            if real in text:
                text = re.sub(rf"{re.escape(real)}(?![\w-]|[.:]\w)", placeholder.replace("\\", r"\\"), text)
        return self._without_credentials(text)

    def known(self) -> list[str]:
        """All that `text` replaces."""
        handed_out = (real for real in self._stand_ins() if not credentials.is_plain(real))
        return [*self._addresses, *self.secrets, *self._gate.known, *handed_out]

    def header_for_service(self, value: str) -> str:
        """What the lesson sends, with the real thing in the place of each stand-in."""
        return STAND_IN.sub(lambda found: self._real.get(found[0], found[0]), value)

    def target_for_service(self, target: str) -> str:
        """The same for a path and a query."""
        return STAND_IN.sub(lambda found: quote(as_bytes(self.header_for_service(found[0])), safe=""), target)

    def body_for_service(self, body: bytes) -> bytes:
        """The same for a body. The character before a stand-in tells whether it is in a form or in JSON."""

        def real(found: re.Match[str]) -> str:
            match found.string[: found.start()][-1:]:
                case "=":
                    return self.target_for_service(found[0])
                case '"':
                    return json.dumps(self.header_for_service(found[0]))[1:-1]
            return self.header_for_service(found[0])

        return as_bytes(STAND_IN.sub(real, as_text(body)))

    def for_lesson(self, data: bytes) -> bytes:
        """A part of a recorded reply, with this run's address."""
        encoded = as_text(data).replace(f"encoded.{self._host}", self._own.replace(":", "%3A"))
        return as_bytes(encoded.replace(self._host, self._own))

    def _without_credentials(self, text: str) -> str:
        text = credentials.hide(text, self.secrets)
        stand_ins = self._stand_ins()
        for real in sorted(stand_ins, key=len, reverse=True):
            if real in text and not credentials.is_plain(real):
                text = text.replace(real, stand_ins[real])
        return text

    def _is_public(self, value: str) -> bool:
        return bool(STAND_IN.search(value)) or self.is_example(value)

    def _as_secret(self, value: str) -> str:
        if value == HIDDEN or self._is_public(value):
            return value
        self._sent.add(value)
        self.just_hidden.add(value)
        readable = value.encode(errors="replace").decode()
        if forms := credentials.opaque([readable, html.escape(readable)]):
            self.secrets |= {value, *forms}
        return HIDDEN

    def _handed_out(self, value: str) -> str:
        if HIDDEN in value or self._is_public(value):
            return value
        if self._gate.find_known(value) or self.text(value) == HIDDEN:
            return HIDDEN
        return self._stand_ins().get(value) or self.stand_in(value)

    def _stand_ins(self) -> dict[str, str]:
        """The latest stand-in of each real value."""
        return {real: stand_in for stand_in, real in self._real.copy().items()}
