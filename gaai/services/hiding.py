"""Keeping credentials, cookies, ports and what differs between clients out of a recording.

What the service hands out, such as a session's cookie, reaches the lesson and the recording as a stand-in.
When the lesson sends that back, the service gets the real one.
"""

import hashlib
import itertools
import json
import re
from collections.abc import Iterable
from contextlib import suppress

from gaai import credentials
from gaai.services.exchanges import HttpRequest
from gaai.services.loopback import Call

# These describe one connection, and not the request or the reply that crosses it.
HOP = re.compile("host|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect")
_TRACING = r"date|trace(parent|state)|baggage|sentry-trace|.*(request|correlation|trace)-?id"
_OF_THE_CLIENT = re.compile(
    rf"{HOP.pattern}|{_TRACING}|user-agent|accept-encoding|content-(length|type)|origin|referer"
    r"|.*idempotency.*|(sec|x-stainless|x-amz|amz-sdk)-.*"
)
_OF_THE_MOMENT = re.compile(rf"{HOP.pattern}|{_TRACING}|age|expires|alt-svc|server-timing|x-runtime|cf-.*")
_FIELD = re.compile(r'"([\w-]{1,40})"\s*:\s*"([^"\\]+)"|(?:^|[?&#])([\w-]{1,40})=([^&\s"\'<>\\]+)')
_STAND_IN = re.compile(r"gaai-stand-in-\d+")
_DELETES = re.compile(r"max-age=(0|-\d+)\b|expires=[^;]*1970", re.IGNORECASE)
_COOKIE_SCOPE = re.compile(r"(path|samesite)=.*|httponly", re.IGNORECASE)
_LONGEST_REQUEST = 100_000


def as_text(data: bytes) -> str:
    """Any bytes as text that gives the same bytes back."""
    return data.decode(errors="surrogateescape")


def as_bytes(text: str) -> bytes:
    """The bytes that `as_text` was given."""
    return text.encode(errors="surrogateescape")


class Hider:
    """For one lesson's use of one service. A recording writes the service's address as `placeholder`."""

    def __init__(self, name: str, address: str, secrets: Iterable[str]) -> None:
        self.placeholder = f"http://{name}.invalid"
        self.secrets = frozenset(secrets)
        self._host, self._own = self.placeholder.removeprefix("http://"), address.removeprefix("http://")
        self._addresses = {self._own: self._host, self._own.replace(":", "%3A"): f"encoded.{self._host}"}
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

    def request(self, call: Call) -> HttpRequest:
        """A request as a recording keeps it."""
        headers = {name.lower(): value for name, value in call.headers.items()}
        own = {name: value for name, value in headers.items() if not _OF_THE_CLIENT.fullmatch(name)}
        self.secrets |= {each for each in credentials.in_headers(own) if not _STAND_IN.search(each)}
        kept = [
            f"{name}: {self.text(value)}"
            for name, value in sorted(own.items())
            if value not in ("*/*", "*") and not credentials.is_secret(name, value)
        ]
        path, mark, query = call.path.partition("?")
        query = "&".join(sorted(query.split("&"), key=lambda pair: pair.partition("=")[0]))
        return HttpRequest(
            method=call.command,
            path=self._asked(path + mark + query),
            headers=tuple(kept),
            body=self._request_body(call),
        )

    def reply_headers(self, headers: Iterable[tuple[str, str]]) -> tuple[str, ...]:
        """A reply's headers as a recording keeps them."""
        kept = [(name, value) for name, value in headers if not _OF_THE_MOMENT.fullmatch(name.lower())]
        kept = [(name, self._handed_out(name.lower(), value)) for name, value in kept]
        return tuple(f"{name}: {self.reply_text(value)}" for name, value in kept)

    def reply_text(self, text: str) -> str:
        """A part of a reply as a recording keeps it."""
        for _, value in _secret_fields(text := self.text(text)):
            if value not in self._real.values():
                self._stand_in(value)
        return self.text(text)

    def text(self, text: str) -> str:
        """Any text without the credentials and the addresses that are known so far."""
        for real, placeholder in self._addresses.items():
            if real in text:
                text = re.sub(rf"{re.escape(real)}(?![\w-]|[.:]\w)", placeholder.replace("\\", r"\\"), text)
        text = credentials.hide(text, self.secrets)
        latest = {real: stand_in for stand_in, real in self._real.copy().items()}
        for real in sorted(latest, key=len, reverse=True):
            if real in text and not credentials.is_plain(real):
                text = text.replace(real, latest[real])
        return text

    def for_service(self, text: str) -> str:
        """What the lesson sends, with the real thing in the place of each stand-in."""
        return _STAND_IN.sub(lambda found: self._real.get(found[0], found[0]), text)

    def for_lesson(self, data: bytes) -> bytes:
        """A part of a recorded reply, with this run's address."""
        encoded = as_text(data).replace(f"encoded.{self._host}", self._own.replace(":", "%3A"))
        return as_bytes(encoded.replace(self._host, self._own))

    def headers_for_lesson(self, lines: Iterable[str]) -> list[tuple[str, str]]:
        """Recorded headers, with this run's address."""
        parts = (self.for_lesson(line.encode()).decode().partition(": ") for line in lines)
        return [(name, value) for name, _, value in parts]

    def _asked(self, text: str) -> str:
        for found, value in reversed(_secret_fields(text)):
            self.secrets |= credentials.opaque([value])
            text = text[: found.start()] + "<secret>".join(found[0].rsplit(value, 1)) + text[found.end() :]
        return self.text(text)

    def _request_body(self, call: Call) -> str:
        text = as_text(call.body)
        if boundary := call.headers.get_boundary():  # each client makes up its own
            text = text.replace(boundary, "boundary")
        with suppress(ValueError, RecursionError):
            text = json.dumps(json.loads(text), sort_keys=True, ensure_ascii=False)
        text = self._asked(text)
        if len(text) <= _LONGEST_REQUEST and not re.search("[\ud800-\udfff]", text):
            return text
        return f"<sha256 {hashlib.sha256(text.encode(errors='backslashreplace')).hexdigest()}>"

    def _handed_out(self, name: str, value: str) -> str:
        if name != "set-cookie":
            is_secret = name == "authorization" or credentials.is_secret_field(name.removeprefix("x-"), value)
            return self._stand_in(value) if is_secret else value
        pair, *attributes = map(str.strip, value.split(";"))
        cookie, _, real = pair.partition("=")
        # With its domain, Secure or a date, a client wouldn't send it to loopback, or not next year.
        scope = list(filter(_COOKIE_SCOPE.fullmatch, attributes))
        ending = ["", "Max-Age=0"] if _DELETES.search(value) else [self._stand_in(real)]
        return "; ".join([f"{cookie}={ending[0]}", *ending[1:], *scope])

    def _stand_in(self, real: str) -> str:
        self._real[stand_in := f"gaai-stand-in-{next(self._numbers)}"] = real
        return stand_in


def _secret_fields(text: str) -> list[tuple[re.Match[str], str]]:
    """The credentials that stand under their names in JSON, a form or a query."""
    fields = ((found, found[1] or found[3], found[2] or found[4]) for found in _FIELD.finditer(text))
    return [
        (found, value)
        for found, name, value in fields
        if credentials.is_secret_field(name, value)
        and "<secret>" not in value
        and not _STAND_IN.search(value)
    ]
