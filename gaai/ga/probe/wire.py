"""GA's contract over a connection: JSON in and out, and a clear error for what is no chatbot's reply."""

import json
from typing import Any, NoReturn

import httpx

from gaai import credentials
from gaai.errors import Mistake
from gaai.ga.probe.exchange import CHAT, HostFailed, Request
from gaai.ga.probe.normalise import Normaliser
from gaai.ga.probe.settings import PLACE
from gaai.ga.reply import Reply
from gaai.json_layout import depth_of
from gaai.services.connection import Connection, http_url
from gaai.services.settings import Limits

# These come from a proxy, a sign-in page or a wrong address; they say nothing of the chatbot.
_NOT_THE_CHATBOT = {*range(300, 400), 401, 403, 404, 405, 407, 502, 504}
_DEEPEST = 100
_HEADERS = {"Accept": "application/json", "Accept-Encoding": "identity", "User-Agent": "gaai"}
_CHECK_ADDRESS = f"check that this is the chatbot's address, and that it serves {CHAT}"


class Wire:
    """A connection to the host at a URL, which may have a path, a query and a password."""

    def __init__(self, url: str, limits: Limits, normaliser: Normaliser) -> None:
        self._base, self._hide = parse_url(url), normaliser.text
        self.name = credentials.public(url)
        self.servers: set[str] = set()  # the Server header of each reply, refused or not
        who = f"the host at {self.name}"
        self._connection = Connection(limits, who=who, place=PLACE, hide=self._hide)

    def close(self) -> None:
        """Close the connection."""
        self._connection.close()

    def send(self, request: Request, headers: dict[str, str] | None = None) -> Reply:
        """The host's reply as it came, without a log."""
        route = httpx.URL(request.path)
        url = self._base.copy_with(path=self._base.path.rstrip("/") + route.path)
        if route.query:
            url = url.copy_merge_params(route.params)
        headers = _HEADERS | (headers or {}) | ({"Content-Type": "application/json"} if request.body else {})
        sent = httpx.Request(request.method, url, content=request.body or None, headers=headers)
        with self._connection.send(sent, request) as (response, chunks):
            self.servers.add(response.headers.get("server", ""))
            content = b"".join(chunks)
        return Reply(
            response.status_code, self._body(request, response, content), headers=dict(response.headers)
        )

    def _body(self, request: Request, response: httpx.Response, content: bytes) -> Any:
        status, text = response.status_code, content.decode("utf-8-sig", errors="replace")

        def refuse(what: str, mend: str = _CHECK_ADDRESS) -> NoReturn:
            message = f"the host at {self.name} answered {request} with HTTP {status}{what}"
            failure = HostFailed(message, detail=self._hide(text)[:300], mend=mend)
            failure.status = status
            raise failure from None

        # Any other 503 is an answer, such as that a model is missing.
        if status == 429 or (status == 503 and ("busy" in text.lower() or "retry-after" in response.headers)):
            refuse(": it is busy", "try again when nobody else is using the host")
        if text.lstrip().startswith("<"):
            refuse(" and HTML, not JSON")
        if request.path == CHAT and status in _NOT_THE_CHATBOT:
            refuse("")
        try:
            body = json.loads(content, parse_constant=_not_json)
            if depth_of(body) > _DEEPEST:
                raise RecursionError
        except RecursionError:
            refuse(f" and JSON nested over {_DEEPEST} deep")
        except ValueError as error:
            refuse(f" and malformed JSON ({error})" if content else " and an empty body")
        answered = isinstance(body, dict) and isinstance(body.get("naturalLanguageAnswer"), str)
        if request.path == CHAT and status == 200 and not answered:
            refuse(" but no naturalLanguageAnswer")
        return body


def parse_url(text: str) -> httpx.URL:
    """The host's base URL. People also give that of its chat route."""
    if url := http_url(text):
        return url.copy_with(path=url.path.rstrip("/").removesuffix(CHAT) or "/")
    raise Mistake(
        "the host's URL is not an http or https address", mend="write it like http://127.0.0.1:5252"
    )


def _not_json(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON value")
