"""The real service of one lesson: a program that gaai starts for it, or a URL."""

import os
import re
import string
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx

from gaai import credentials
from gaai.errors import Mistake
from gaai.services import ServiceFailed, loopback
from gaai.services.connection import Connection, http_url
from gaai.services.hiding import Hider
from gaai.services.process import ProcessTree
from gaai.services.settings import Service

_VARIABLE = re.compile(r"\$(?:\$|([A-Za-z_]\w*)|\{(\w+)\})")
# A redirect may lead away from the service. Its URL then becomes a path of the lesson's address.
_ELSEWHERE = ("/http://", "/https://")
_SAFE_IN_TARGET = string.punctuation.replace("#", "")


class RealService:
    """A command runs in `folder`, with `environment` and the service's own variables."""

    def __init__(self, name: str, service: Service, folder: Path, environment: Mapping[str, str]) -> None:
        self.name, self.service, self._folder, self._environment = name, service, folder, environment
        self._who, self._place = f"the service {name}", f"plugins > gaai > services > {name}"
        self._redirected_to: set[tuple[str, bytes]] = set()
        self._process: ProcessTree | None = None
        self._stack = ExitStack()
        self._lock = threading.Lock()
        self._closed = False

    def secrets(self) -> set[str]:
        """The credentials that the service is given, or could come upon."""
        service = self.service
        url, given = self._expanded(service.url), self._variables()
        found = credentials.in_text(f"{service.command} {url.partition('?')[0]}")
        found |= credentials.in_headers(self._headers())
        for text in [*service.headers.values(), service.url.partition("?")[2]]:
            found |= credentials.opaque(self._expanded(each[0]) for each in _VARIABLE.finditer(text))
        named = {name: os.environ.get(name, "") for name in re.findall(r"\w+", service.model_dump_json())}
        return found | credentials.within_reach({**named, **given, "URL": url})

    def start(self, hider: Hider) -> None:
        """Return once it is ready. The hider learns its address, and errors go through that."""
        service, self._placeholder = self.service, hider.placeholder
        port = loopback.free_port()
        self._base = self._parsed(self._expanded(service.url) or loopback.address(port))
        self._public = str(self._base.copy_with(userinfo=b"", query=None, fragment=None)).rstrip("/")
        # The part of the service's paths that the lesson's address stands for.
        self.base_path = self._base.raw_path.decode().partition("?")[0].rstrip("/")
        hider.add_address(self._public, started=bool(service.command))
        with self._lock:
            if self._closed:
                raise ServiceFailed("the lesson has ended")
            self._connection = Connection(service.limits, who=self._who, place=self._place, hide=hider.text)
            if service.command:
                command = service.command.replace("{port}", str(port))
                variables = self._variables() | {"PORT": str(port)}
                self._process = ProcessTree(command, variables, self._who, hider.text, self._folder)
                self._stack.callback(self._process.close)
            self._stack.callback(self._connection.close)
        if self._process:
            self._await(self._process, port)
        elif service.ready and not self._is_ready():
            raise ServiceFailed(f"{self._who} is not ready: {self._unready}", mend="try again later")

    def close(self) -> None:
        """Stop the program and all that it started."""
        with self._lock:
            self._closed = True
            self._stack.close()

    @contextmanager
    def send(
        self, method: str, target: str, headers: httpx.Headers, body: bytes, what: object
    ) -> Iterator[tuple[httpx.Response, Iterator[bytes]]]:
        """Send a request with the service's credentials, and yield the reply's head and its body."""
        url = self._url(target)
        if _origin(url) == _origin(self._base):
            headers.update(self._headers())
        try:
            request = httpx.Request(method, url, headers=headers, content=body or None)
            with self._connection.send(request, what) as reply:
                yield reply
        except ServiceFailed:
            if self._process:
                self._process.check_alive(f"when asked {what}")
            raise

    def other_host(self, target: str) -> str:
        """The host that a request goes to, if a redirect has led away from the service."""
        url = self._url(target)
        return "" if _origin(url) == _origin(self._base) else url.host

    def location(self, response: httpx.Response, location: str) -> str:
        """Where a reply sends the client, such that it asks gaai again."""
        try:
            url = response.url.copy_with(userinfo=b"").join(location)
        except httpx.InvalidURL:
            return location
        if re.match(rf"{re.escape(self._public)}([/?#]|$)", str(url)):
            at_root = self._base.path == "/" and _origin(response.url) == _origin(self._base)
            return location if at_root and not location.startswith("//") else str(url)
        if not (response.has_redirect_location and url.scheme in ("http", "https")):
            return location
        self._redirected_to.add(_origin(url))
        return f"{self._placeholder}/{url}"

    def _url(self, target: str) -> httpx.URL:
        if target.startswith(_ELSEWHERE) and _origin(url := self._parsed(target[1:])) in self._redirected_to:
            return url
        path = (self.base_path + target).encode()
        if self._base.query:
            path += (b"&" if "?" in target else b"?") + self._base.query
        try:
            return self._base.copy_with(raw_path=quote(path, safe=_SAFE_IN_TARGET).encode())
        except httpx.InvalidURL:
            raise Mistake(f"{self._who} was asked for no path", mend="start the path with /") from None

    def _await(self, process: ProcessTree, port: int) -> None:
        service = self.service
        seconds, slow = service.limits.start_seconds, f"raise {self._place} > limits > start_seconds"
        mend = f"have it listen on 127.0.0.1 at {{port}} or $PORT; if it is only slow, {slow}"
        process.wait(lambda: loopback.accepts(port), "its port to open", seconds=seconds, mend=mend)
        process.note_descendants()
        if service.ready:
            mend = f"correct {self._place} > ready; if it is only slow, {slow}"
            try:
                process.wait(self._is_ready, f"a success at {service.ready}", seconds=seconds, mend=mend)
            except ServiceFailed as failure:
                failure.message += f" ({self._unready})"
                raise

    def _is_ready(self) -> bool:
        path = self.service.ready
        try:
            with self.send("GET", path, httpx.Headers(), b"", f"GET {path}") as (response, _):
                self._unready = f"it answered {path} with HTTP {response.status_code}"
                return not response.is_error
        except ServiceFailed as failure:
            self._unready = failure.message
            return False

    def _headers(self) -> dict[str, str]:
        headers = {name: self._expanded(value).strip() for name, value in self.service.headers.items()}
        for name, value in headers.items():
            if not (value.isascii() and value.isprintable()):
                message = f"the header {name} of {self._who} holds a line end or a character outside ASCII"
                raise Mistake(message, mend="correct the header, or the variable that it names")
        return headers

    def _variables(self) -> dict[str, str]:
        own = {name: self._expanded(value) for name, value in self.service.env.items()}
        return {**self._environment, **own} if self.service.command else {}

    def _expanded(self, text: str) -> str:
        def value(found: re.Match[str]) -> str:
            if not (name := found[1] or found[2]):
                return "$"
            if given := os.environ.get(name):
                return given
            raise Mistake(f"{self._who} needs ${name}, which is not set", mend=f"set {name}, and try again")

        return _VARIABLE.sub(value, text)

    def _parsed(self, text: str) -> httpx.URL:
        if url := http_url(text):
            return url
        raise Mistake(f"{self._who} has no http or https address", mend=f"correct {self._place} > url")


def _origin(url: httpx.URL) -> tuple[str, bytes]:
    return url.scheme, url.netloc
