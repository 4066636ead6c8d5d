"""What one lesson asked of one service, and its file."""

import base64
import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import ClassVar, Self

from pydantic import BaseModel, field_validator

from gaai.services import store
from gaai.services.loopback import escaped

_OF_LINES = ("text/event-stream", "application/x-ndjson", "application/jsonl")


class HttpRequest(BaseModel, frozen=True):
    """A request as replay matches it. Each header is a line such as `accept: text/csv`.

    `literals` are digests of its hidden credentials that stand in the lesson's own code.
    """

    method: str
    path: str
    headers: tuple[str, ...] = ()
    body: str = ""
    literals: tuple[str, ...] = ()

    @field_validator("path")
    @classmethod
    def _as_it_arrives(cls, path: str) -> str:
        """Version 1 has the bytes outside ASCII as a client sent them."""
        return escaped(path.encode("latin-1", "replace"))

    def without_literals(self) -> Self:
        """The request whatever its credentials are."""
        return self.model_copy(update={"literals": ()})

    @property
    def may_change_state(self) -> bool:
        return self.method not in ("GET", "HEAD", "OPTIONS")

    def __str__(self) -> str:
        body = self.body if len(self.body) <= 200 else f"{self.body[:200]}…"
        headers = f"({'; '.join(self.headers)})" if self.headers else ""
        return " ".join(filter(None, (self.method, self.path, " ".join(body.split()), headers)))


class HttpReply(BaseModel, frozen=True):
    """A reply, unpacked. Its body is lines of `text`, or else `base64` in pieces of these `sizes`.

    It is `chunked` if it came without a length, and may then be `unfinished`.
    """

    status: int
    headers: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    base64: str = ""
    sizes: tuple[int, ...] = ()
    chunked: bool = False
    unfinished: bool = False

    @field_validator("base64")
    @classmethod
    def _decodes(cls, value: str) -> str:
        base64.b64decode(value, validate=True)
        return value

    def with_body(self, pieces: Sequence[bytes], *, unfinished: bool = False) -> Self:
        """A copy that holds this body."""
        held: dict[str, object]
        try:
            held = {"text": tuple(line.decode() for piece in pieces for line in lines_of(piece))}
        except UnicodeDecodeError:
            held = {
                "base64": base64.b64encode(b"".join(pieces)).decode(),
                "sizes": tuple(map(len, pieces[:-1])),
            }
        return self.model_copy(update=held | {"unfinished": unfinished})

    @property
    def pieces(self) -> list[bytes]:
        """The body, as a stream sends it."""
        if not self.base64:
            return [each.encode() for each in self.text]
        body = base64.b64decode(self.base64)
        return [body[start:end] for start, end in pairwise([0, *accumulate(self.sizes), len(body)])]

    @property
    def is_of_lines(self) -> bool:
        return self.header("content-type").lower().startswith(_OF_LINES)

    @property
    def is_stream(self) -> bool:
        return self.chunked or self.is_of_lines

    def header(self, name: str) -> str:
        """A header's values as one list, or nothing."""
        return ", ".join(value for key, value in map(split_header, self.headers) if key == name)


class HttpExchange(BaseModel, frozen=True):
    """There is no `reply` if the lesson stopped waiting for it."""

    request: HttpRequest
    reply: HttpReply | None = None


class Program(BaseModel, frozen=True):
    """The digest of each of a service's `settings`, and of each of its `files`, by its path in the course."""

    settings: dict[str, str]
    files: dict[str, str] = {}


class ServiceRecording(store.Document):
    """`concurrent`: the lesson sent requests at the same time, so only equal ones have an order.

    Version 1 has no `program`, and its requests have the form that version_1.py gives.
    """

    newest: ClassVar[int] = 2
    program: Program | None = None
    concurrent: bool = False
    exchanges: list[HttpExchange]

    def text(self) -> str:
        """The file's content."""
        content = self.model_dump(mode="json", exclude={"version", "provenance"}, exclude_defaults=True)
        return store.dump(self.provenance, content, version=self.version)


def lines_of(piece: bytes) -> list[bytes]:
    """Each line with the empty ones after it, which end an event. A binary piece stays whole."""
    try:
        return [line.encode() for line in re.findall(r"[^\n]*\n+|[^\n]+", piece.decode())]
    except UnicodeDecodeError:
        return [piece]


def split_header(line: str) -> tuple[str, str]:
    """A header's name, in lower case, and its value."""
    name, _, value = line.partition(": ")
    return name.lower(), value
