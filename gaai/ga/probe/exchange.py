"""A request, in the form that hosts, recordings and lessons hand to each other."""

import json
from dataclasses import dataclass
from typing import Any, Protocol, Self

from gaai.ga.reply import Reply
from gaai.services import ServiceFailed

CHAT = "/api/chatbot/chat"
HostFailed = ServiceFailed


@dataclass(frozen=True, order=True)
class Request:
    """All that replay matches within a scenario. `body` is canonical JSON; it and `intent` may be empty."""

    path: str
    method: str
    body: str = ""
    intent: str = ""

    @classmethod
    def of(cls, method: str, path: str, body: object = None, intent: str | None = None) -> Self:
        """The request with this JSON value for its body."""
        return cls(path, method, "" if body is None else json.dumps(body, sort_keys=True), intent or "")

    @classmethod
    def chat(cls, message: str, intent: str | None = None) -> Self:
        """The request that asks a message."""
        return cls.of("POST", CHAT, {"message": message}, intent)

    @property
    def json(self) -> Any:
        """The body as a JSON value."""
        return json.loads(self.body) if self.body else None

    @property
    def message(self) -> str | None:
        """What is asked, if this is a chat request."""
        body = self.json
        message = body.get("message") if self.path == CHAT and isinstance(body, dict) else None
        return message if isinstance(message, str) else None

    def __str__(self) -> str:
        message = self.message
        if message is None:
            text = f"{self.method} {self.path} {self.body}".strip()
        else:
            text = json.dumps(message if len(message) <= 200 else f"{message[:200]}…", ensure_ascii=False)
        return f"{text} steered to {self.intent}" if self.intent else text


class Source(Protocol):
    """What answers one scenario's requests: a host, captures of one, or a recording."""

    def exchange(self, request: Request) -> Reply:
        """Answer a request."""

    def intents(self) -> tuple[str, ...]:
        """The intents that a request can be steered to, in the host's order."""
