"""The client that lessons hold: httpx over a transport that replays, or reaches a host."""

import json

import httpx

from gaai.errors import Mistake
from gaai.probe.exchange import CHAT, Request, Source
from gaai.probe.reply import Reply


class SourceTransport(httpx.BaseTransport):
    """Answers from a source. The intent travels in the request's extensions, the log in the response's."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        body = json.loads(request.content) if request.content else None
        path = request.url.raw_path.decode()
        outcome = self._source.exchange(
            Request.of(request.method, path, body, request.extensions.get("intent"))
        )
        return httpx.Response(
            outcome.status,
            headers={name.encode(): value.encode() for name, value in outcome.headers.items()},
            content=json.dumps(outcome.body),
            extensions={"log": outcome.log},
        )


class Chatbot:
    """A host that speaks GA's HTTP contract, live or replayed.

    reply = chatbot("steered").ask("What is dorian", intent="skill.modes")
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._http = httpx.Client(transport=SourceTransport(source), base_url="http://chatbot")

    def ask(self, message: str, intent: str | None = None) -> Reply:
        """Post a message. With `intent`, the host's router is steered to it."""
        if not isinstance(message, str) or not isinstance(intent, str | None):
            raise Mistake("a message and an intent must be text", mend='write ask("…", intent="…")')
        content = json.dumps({"message": message})
        return _reply(self._http.post(CHAT, content=content, extensions={"intent": intent}))

    def get(self, path: str) -> Reply:
        """Fetch another JSON route, such as /api/chatbot/status."""
        return _reply(self._http.get(path))

    def intents(self) -> tuple[str, ...]:
        """The intents that the router can be steered to, in the host's order."""
        return self._source.intents()


def _reply(response: httpx.Response) -> Reply:
    return Reply(response.status_code, response.json(), response.extensions["log"])
