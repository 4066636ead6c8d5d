"""HTTP to a running program, with a clear error for each way in which it can misbehave."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import httpx

from gaai.services import ServiceFailed
from gaai.services.settings import Limits


def http_url(text: str) -> httpx.URL | None:
    """The URL, if it is that of an HTTP server."""
    try:
        url = httpx.URL(text.strip())
    except httpx.InvalidURL:
        return None
    return url if url.scheme in ("http", "https") and url.host and (url.port or 0) < 65536 else None


class Connection:
    """To a program, and to those that it redirects to. Errors call it `who`, and its settings `place`."""

    def __init__(self, limits: Limits, *, who: str, place: str, hide: Callable[[str], str]) -> None:
        self._limits, self._who, self._place, self._hide = limits, who, place, hide
        self._clients: dict[tuple[str, str], httpx.Client] = {}
        self._lock = threading.Lock()
        self._closed = False

    def close(self) -> None:
        """Close the connection."""
        with self._lock:
            self._closed = True
            for client in self._clients.values():
                client.close()

    @contextmanager
    def send(self, request: httpx.Request, what: object) -> Iterator[tuple[httpx.Response, Iterator[bytes]]]:
        """Yield the reply's head, and its body as it comes, unpacked. No header or cookie is added."""
        deadline = time.monotonic() + self._limits.reply_seconds
        try:
            with closing(self._client(request.url).send(request, stream=True)) as response:
                yield response, self._chunks(response, deadline, what)
        except httpx.TimeoutException:
            raise ServiceFailed(
                f"{self._who} did not answer {what} within {self._limits.reply_seconds:g} s",
                mend=f"find out why it hangs, or raise {self._place} > limits > reply_seconds",
            ) from None
        except httpx.RequestError as error:
            raise ServiceFailed(
                f"{self._who} gave no reply to {what}: {self._hide(str(error)) or 'it hung up'}",
                mend="check that it runs, and listens there",
            ) from None

    def _client(self, url: httpx.URL) -> httpx.Client:
        with self._lock:
            if self._closed:
                raise ServiceFailed("the lesson has ended")
            if (url.scheme, url.host) not in self._clients:
                self._clients[url.scheme, url.host] = httpx.Client(
                    timeout=self._limits.reply_seconds,
                    # Servers drop idle connections after some seconds, and a request may cross with that.
                    limits=httpx.Limits(keepalive_expiry=2),
                    # Loading the certificates takes longer than most replies.
                    verify=url.scheme == "https",
                    trust_env=url.host not in ("127.0.0.1", "localhost", "::1"),
                )
            return self._clients[url.scheme, url.host]

    def _chunks(self, response: httpx.Response, deadline: float, what: object) -> Iterator[bytes]:
        size = 0
        for chunk in response.iter_bytes():
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("the reply never ends")
            if (size := size + len(chunk)) > self._limits.reply_bytes:
                raise ServiceFailed(
                    f"the reply of {self._who} to {what} is over {self._limits.reply_bytes:,} bytes",
                    mend=f"if that is as it should be, raise {self._place} > limits > reply_bytes",
                )
            yield chunk
