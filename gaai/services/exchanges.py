"""What one lesson asked of one service, and its file."""

import base64
import re
from pathlib import Path
from typing import Self

from pydantic import BaseModel, field_validator

from gaai.services import store

_STREAMED = ("text/event-stream", "application/x-ndjson", "application/jsonl")


class HttpRequest(BaseModel, frozen=True):
    """A request as replay matches it. Each header is a line such as `accept: text/csv`."""

    method: str
    path: str
    headers: tuple[str, ...] = ()
    body: str = ""

    @property
    def may_change_state(self) -> bool:
        return self.method not in ("GET", "HEAD", "OPTIONS")

    def __str__(self) -> str:
        body = self.body if len(self.body) <= 200 else f"{self.body[:200]}…"
        headers = f"({'; '.join(self.headers)})" if self.headers else ""
        return " ".join(filter(None, (self.method, self.path, " ".join(body.split()), headers)))


class HttpReply(BaseModel, frozen=True):
    """A reply, unpacked. Its body is lines of `text`, or else `base64`. A stream may be `unfinished`."""

    status: int
    headers: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    base64: str = ""
    unfinished: bool = False

    @field_validator("base64")
    @classmethod
    def _decodes(cls, value: str) -> str:
        base64.b64decode(value, validate=True)
        return value

    def with_body(self, body: bytes, *, unfinished: bool = False) -> Self:
        """A copy that holds this body."""
        try:
            held: dict[str, object] = {"text": tuple(re.findall(r"[^\n]*\n+|[^\n]+", body.decode()))}
        except UnicodeDecodeError:
            held = {"base64": base64.b64encode(body).decode()}
        return self.model_copy(update=held | {"unfinished": unfinished})

    @property
    def pieces(self) -> list[bytes]:
        """The body, as a stream sends it."""
        return [base64.b64decode(self.base64)] if self.base64 else [each.encode() for each in self.text]

    @property
    def is_stream(self) -> bool:
        return self.status not in (204, 304) and self.header("content-type").startswith(_STREAMED)

    def header(self, name: str) -> str:
        """A header's value, or nothing."""
        return next((value for key, value in map(split_header, self.headers) if key == name), "")


class HttpExchange(BaseModel, frozen=True):
    """There is no `reply` if the lesson stopped waiting for it."""

    request: HttpRequest
    reply: HttpReply | None = None


class ServiceRecording(store.Document):
    """`concurrent`: the lesson sent requests at the same time, so only equal ones have an order."""

    concurrent: bool = False
    exchanges: list[HttpExchange]

    def text(self) -> str:
        """The file's content."""
        content = self.model_dump(mode="json", exclude={"version", "provenance"}, exclude_defaults=True)
        return store.dump(self.provenance, content)


def file_of(service: str, lesson: str) -> Path:
    """Where a recording lies in the folder of recordings."""
    return Path(service, f"{lesson}.json")


def split_header(line: str) -> tuple[str, str]:
    """A header's name, in lower case, and its value."""
    name, _, value = line.partition(": ")
    return name.lower(), value
