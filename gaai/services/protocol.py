"""What HTTP's headers mean: whom they concern, and what they say of media types, codings and cookies."""

import gzip
import re
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from email.message import Message
from email.utils import parsedate

import httpx

# These describe one connection, and not the message that crosses it.
_HOP = re.compile("host|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect")
_TRACING = r"date|trace(parent|state)|baggage|sentry-trace|.*(request|correlation|trace)-?id"
_OF_THE_CLIENT = re.compile(
    rf"{_TRACING}|user-agent|accept-encoding|content-length|.*idempotency.*|(sec|x-stainless|amz-sdk)-.*"
    r"|x-amz-(date|content-sha256|security-token|user-agent|checksum-.*)"
)
_OF_THE_MOMENT = re.compile(rf"{_TRACING}|age|expires|alt-svc|server-timing|x-runtime|cf-.*")
_ANYTHING = {("accept", "*/*"), ("accept-language", "*")}
# zlib's `wbits` for each coding that gaai can apply and undo.
CODINGS = {"gzip": 31, "deflate": 15}
# A cookie's longer life is left out: it outlasts a lesson, and may be another number in each run.
_SHORT_LIFE_SECONDS = 60


def as_text(data: bytes) -> str:
    """Any bytes as text that gives the same bytes back."""
    return data.decode(errors="surrogateescape")


def as_bytes(text: str) -> bytes:
    """The bytes that `as_text` was given."""
    return text.encode(errors="surrogateescape")


def end_to_end(headers: httpx.Headers) -> list[tuple[str, str]]:
    """The lines that a proxy passes on, as they were spelled (RFC 9110, 7.6.1)."""
    named = {name.lower() for name in headers.get_list("connection", split_commas=True)}
    lines = ((name.decode(), value.decode("latin-1")) for name, value in headers.raw)
    return [
        (name, value) for name, value in lines if not (_HOP.fullmatch(name.lower()) or name.lower() in named)
    ]


def chosen_headers(headers: httpx.Headers) -> dict[str, str]:
    """Those that the lesson chose, in lower case. A repeated one is a list in order (RFC 9110, 5.3)."""
    names = sorted({name.lower() for name, _ in end_to_end(headers)})
    return {
        name: headers[name]
        for name in names
        if not _OF_THE_CLIENT.fullmatch(name) and (name, headers[name]) not in _ANYTHING
    }


def lasting_headers(headers: httpx.Headers) -> list[tuple[str, str]]:
    """The lines of a reply that are the same on another day."""
    lines = end_to_end(headers)
    return [(name, value) for name, value in lines if not _OF_THE_MOMENT.fullmatch(name.lower())]


def parameters(value: str) -> tuple[str, dict[str, str]]:
    """A value such as `Text/Plain; Charset="utf-8"` as its name and its parameters, named in lower case."""
    message = Message()
    message["content-type"] = value
    (name, _), *rest = message.get_params() or [("", "")]
    return name.lower(), {key.lower(): str(each) for key, each in rest if key}


def normal_media_type(value: str) -> str:
    """One spelling for all that mean the same. Each client makes up its own boundary, so that is left out."""
    name, given = parameters(value)
    given.pop("boundary", None)
    if "charset" in given:
        given["charset"] = given["charset"].lower()
    return "; ".join([name, *(f"{key}={each}" for key, each in sorted(given.items()))])


def codings(content_encoding: str) -> list[str]:
    """The codings that were applied to a body, in that order (RFC 9110, 8.4)."""
    names = map(_coding, content_encoding.split(","))
    return [name for name in names if name not in ("", "identity")]


def accepted_codings(headers: httpx.Headers) -> list[str]:
    """The codings that a request asks for, of those that gaai knows (RFC 9110, 12.5.3)."""
    offers = map(parameters, headers.get_list("accept-encoding", split_commas=True))
    is_wanted = {_coding(name): bool(given.get("q", "1").strip("0.")) for name, given in offers}
    return [name for name in CODINGS if is_wanted.get(name, is_wanted.get("*"))]


def unpacked(body: bytes, applied: Sequence[str]) -> bytes | None:
    """The body without these codings, or None if gaai can't undo them."""
    if set(applied) <= CODINGS.keys():
        with suppress(OSError, EOFError, zlib.error):
            for name in reversed(applied):
                body = gzip.decompress(body) if name == "gzip" else zlib.decompress(body)
            return body
    return None


def packed(body: bytes, applied: Sequence[str]) -> bytes:
    """The body in these codings."""
    for name in applied:
        body = zlib.compress(body, wbits=CODINGS[name])
    return body


def packed_stream(pieces: Iterable[bytes], coding: str) -> Iterator[bytes]:
    """A stream in this coding, such that each piece can be unpacked as soon as it arrives."""
    packer = zlib.compressobj(wbits=CODINGS[coding])
    for piece in pieces:
        yield packer.compress(piece) + packer.flush(zlib.Z_SYNC_FLUSH)
    yield packer.flush()


def cookies(headers: httpx.Headers) -> list[tuple[str, str]]:
    """The name and the value of each cookie in a request."""
    pairs = (_pair(each) for line in headers.get_list("cookie") for each in line.split(";"))
    return [(name, value) for name, value in pairs if name or value]


class SetCookie:
    """A reply's header, as RFC 6265 reads it. `http.cookies` drops all for one value that it dislikes."""

    def __init__(self, header: str) -> None:
        pair, *self._attributes = map(str.strip, header.split(";"))
        self._name, self.value = _pair(pair)
        self.domain = "".join(self._values("domain")[-1:]).lstrip(".").lower()
        # Max-Age goes before Expires, and of each the last that can be read counts (RFC 6265, 5.3).
        self._ages = [int(each) for each in self._values("max-age") if re.fullmatch("-?[0-9]{1,30}", each)]
        if self._ages:
            self.deletes = self._ages[-1] <= 0
        else:
            dates = list(filter(None, map(parsedate, self._values("expires"))))
            # A cookie's date is in UTC whatever it says, and may have a year that `datetime` refuses.
            self.deletes = bool(dates) and dates[-1][:6] <= time.gmtime()[:6]

    def for_loopback(self, value: str, base_path: str) -> str:
        """The header with another value, for a client that has the service's `base_path` at its root.

        With its domain, Secure or a date, a client wouldn't send it to loopback, or not next year.
        """
        parts = [f"{self._name}={value}"]
        if self.deletes:
            parts.append("Max-Age=0")
        elif self._ages and self._ages[-1] < _SHORT_LIFE_SECONDS:
            parts.append(f"Max-Age={self._ages[-1]}")
        for attribute in self._attributes:
            name, given = _pair(attribute)
            if name.lower() == "path":
                parts.append(f"{name}={_below(given, base_path)}")
            elif name.lower() in ("samesite", "httponly"):
                parts.append(attribute)
        return "; ".join(parts)

    def _values(self, attribute: str) -> list[str]:
        return [value for name, value in map(_pair, self._attributes) if name.lower() == attribute]


def _coding(name: str) -> str:
    return name.strip().lower().replace("x-gzip", "gzip")


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    return name.strip(), value.strip()


def _below(path: str, base: str) -> str:
    """A cookie's path as the lesson sees it."""
    if path.startswith("/") and f"{base}/".startswith(path.rstrip("/") + "/"):
        return "/"
    return path.removeprefix(base) if path.startswith(f"{base}/") else path
